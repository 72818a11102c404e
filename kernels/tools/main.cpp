// regraft-kernels: shows what the kernel library makes of a device.
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "tools/check.hpp"
#include "tools/config_table.hpp"
#include "tools/csv.hpp"
#include "tools/device_report.hpp"

namespace regraft::kernels::tools {
namespace {

constexpr const char* kUsage =
    R"(Usage: regraft-kernels [device | check | configs | --help | --version]

  device    Prints the current device, its properties and its launch configs. The default.
  check     Holds each of the device's attention paths against an fp64 reference, and times it.
  configs   Reads a CSV of requests on standard input, and prints it with xblock, rblock and
            num_warps filled in. It needs no device. The columns:

              kind                 pointwise or reduction
              backend              cuda or hip
              warp_size            32 or 64
              x_hint, x            the problem's size, and the block size asked for
              min_elem_per_thread  pointwise only; 0 is no minimum
              r_hint, r            reduction only: the same along the reduced axis
              register_intensive   reduction only; 0 or 1
              inner                reduction only; 0 or 1

Example:
  printf '%s\n' kind,backend,warp_size,x_hint,x,min_elem_per_thread \
    pointwise,hip,64,1048576,2048,0 | regraft-kernels configs

Exit status: 0 fine, 1 a check failed, 2 bad usage or input, 4 no usable device, or output that
cannot be written.
)";

// Stops just past the limit, which is enough for the reader to refuse the table.
Result<std::string> configs_for_standard_input() {
  std::string csv(kMaxCsvBytes + 1, '\0');
  csv.resize(std::fread(csv.data(), 1, csv.size(), stdin));
  if (std::ferror(stdin) == 0) return fill_config_table(csv);
  return Status(StatusCode::kInvalidArgument, "cannot read standard input");
}

// Prints each line as it comes, so that a path that crashes the runtime can be told.
Result<std::string> check_device(bool& failed) {
  const Result<bool> right = check_attention_paths([](const std::string& text) {
    std::fputs(text.c_str(), stdout);  // main() sees an error in the stream.
    std::fflush(stdout);
  });
  if (!right.ok()) return right.status();
  failed = !*right;
  return std::string(failed ? "FAILED\n" : "Every path is right.\n");
}

Result<std::string> run_command(const std::vector<std::string_view>& words, bool& failed) {
  const std::string_view command = words.empty() ? "device" : words.front();
  if (!words.empty() && (words.back() == "--help" || words.back() == "-h")) {
    return std::string(kUsage);
  }
  if (words.size() <= 1) {
    if (command == "--version") return std::string("regraft-kernels " REGRAFT_KERNELS_VERSION "\n");
    if (command == "check") return check_device(failed);
    if (command == "configs") return configs_for_standard_input();
    if (command == "device") {
      const Result<const DeviceProperties*> device = current_device();
      return device.ok() ? describe_device(**device) : device.status();
    }
  }
  return Status(
      StatusCode::kInvalidArgument,
      "unexpected argument '" + std::string(words[words.size() > 1 ? 1 : 0]) + "'" +
          (command == "configs" ? "; the table comes on standard input" : "; see --help"));
}

}  // namespace
}  // namespace regraft::kernels::tools

int main(int argc, char** argv) {
  bool failed = false;
  const auto output = regraft::kernels::tools::run_command({argv + 1, argv + argc}, failed);
  if (!output.ok()) {
    std::fprintf(stderr, "regraft-kernels: %s\n", output.status().message().c_str());
    return output.status().code() == regraft::kernels::StatusCode::kInvalidArgument ? 2 : 4;
  }
  if (std::fputs(output->c_str(), stdout) != EOF && std::fflush(stdout) == 0 &&
      std::ferror(stdout) == 0)
    return failed ? 1 : 0;
  std::perror("regraft-kernels: cannot write the output");
  return 4;
}
