// Times single calls in the shapes of the largest tests, at sizes of the caller's choice. Run under
// compute-sanitizer, it tells a tool that is slow from a kernel that hangs.
#include <charconv>
#include <chrono>
#include <cstdio>
#include <functional>
#include <span>
#include <string_view>

#include "regraft/attention.hpp"
#include "regraft/softmax.hpp"
#include "runtime/memory.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels {
namespace {

constexpr std::int64_t kMaxSize = std::int64_t{1} << 32;

Status report_time(const char* name, const std::function<Status()>& call) {
  const auto start = std::chrono::steady_clock::now();
  REGRAFT_RETURN_IF_FAILED(call());
  REGRAFT_RETURN_IF_FAILED(synchronize());
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::printf(" %s %.2f s", name, taken.count());
  return {};
}

Result<DeviceMemory> zeros(std::size_t bytes) {
  Result<DeviceMemory> memory = allocate_device_memory("scaling", bytes);
  if (memory.ok()) REGRAFT_RETURN_IF_FAILED(fill_bytes("scaling", memory->get(), 0, bytes));
  return memory;
}

Status time_softmax(DType dtype, std::int64_t rows, std::int64_t columns) {
  const Result<DeviceMemory> memory = zeros(rows * columns * size_of(dtype));
  if (!memory.ok()) return memory.status();
  const OutputTensor<2> all(memory->get(), dtype, {rows, columns});
  REGRAFT_RETURN_IF_FAILED(report_time("forward", [&] { return softmax_forward(all, all); }));
  return report_time("backward", [&] { return softmax_backward(all, all, all); });
}

Status time_attention(std::int64_t sequences) {
  const std::size_t bytes = sequences * 2 * 8 * size_of(DType::kFloat16);
  const Result<DeviceMemory> memory = zeros(6 * bytes);
  if (!memory.ok()) return memory.status();
  char* const first = static_cast<char*>(memory->get());
  const auto tensor = [&](int slot) {
    return OutputTensor<4>(first + slot * bytes, DType::kFloat16, {sequences, 1, 2, 8});
  };
  const auto in = tensor(0);
  const OutputTensor<3> lse(first + 5 * bytes, DType::kFloat32, {sequences, 1, 2});
  const AttentionBackwardTensors<4> all{in, in,        in,        tensor(1), lse,
                                        in, tensor(2), tensor(3), tensor(4)};
  const Result<std::size_t> needed = attention_workspace_bytes(all);
  if (!needed.ok()) return needed.status();
  const Result<DeviceMemory> workspace = zeros(*needed);
  if (!workspace.ok()) return workspace.status();
  REGRAFT_RETURN_IF_FAILED(
      report_time("forward", [&] { return attention_forward({in, in, in, tensor(1), lse}); }));
  return report_time("backward",
                     [&] { return attention_backward(all, {workspace->get(), *needed}); });
}

Status time_one(std::string_view what, std::string_view count) {
  std::int64_t size = 0;
  const auto [end, error] = std::from_chars(count.begin(), count.end(), size);
  if (error != std::errc{} || end != count.end() || size < 1 || size > kMaxSize) {
    return {StatusCode::kInvalidArgument, "a size is a whole number from 1 to 2^32"};
  }
  if (what == "columns") return time_softmax(DType::kFloat32, 2, size);
  if (what == "rows") return time_softmax(DType::kFloat16, size, 2);
  if (what == "sequences") return time_attention(size);
  return {StatusCode::kInvalidArgument, "what grows is columns, rows or sequences"};
}

}  // namespace
}  // namespace regraft::kernels

int main(int count, char** words) {
  const std::span arguments(words, count);
  if (count < 3) {
    std::fputs("usage: kernel_scaling columns|rows|sequences SIZE...\n", stderr);
    return 2;
  }
  for (const char* size : arguments.subspan(2)) {
    std::printf("%s %s:", size, arguments[1]);
    const regraft::kernels::Status status = regraft::kernels::time_one(arguments[1], size);
    std::printf(" %s\n", status.message().c_str());
    if (std::fflush(stdout) != 0 || !status.ok()) return 1;
  }
  return 0;
}
