#include "testing/guarded_buffer.hpp"

#include <algorithm>

#include "portability/element.hpp"
#include "runtime/memory.hpp"
#include "testing/require.hpp"

namespace regraft::kernels::testing {
namespace {

constexpr const char* kOperation = "guarded buffer";
constexpr unsigned char kNanByte = 0xff;  // All ones is a NaN in every format.
constexpr std::size_t kMarginBytes = 16384;
#ifdef REGRAFT_HIP
constexpr std::size_t kGuardSubstituteBytes = kMarginBytes;
#else
constexpr std::size_t kGuardSubstituteBytes = 0;
#endif

bool holds_only_nans(const std::byte* device, std::size_t bytes) {
  std::vector<unsigned char> host(bytes);
  require(copy_bytes(kOperation, host.data(), device, bytes));
  return host == std::vector<unsigned char>(bytes, kNanByte);
}

}  // namespace

GuardedBuffer::GuardedBuffer(std::size_t bytes, Placement placement) : bytes_(bytes) {
  const std::size_t gap = placement.gap_bytes + kGuardSubstituteBytes;
  const bool guard_after = placement.guard == Guard::kAfter;
  margin_before_ = guard_after ? kMarginBytes : gap;
  margin_after_ = guard_after ? gap : kMarginBytes;
  region_ = map_guarded_region(margin_before_ + bytes + margin_after_);
  data_ = region_.begin.get() + (guard_after ? region_.bytes - gap - bytes : gap);
  require(fill_bytes(kOperation, data_ - margin_before_, kNanByte, margin_before_));
  require(fill_bytes(kOperation, data_ + bytes, kNanByte, margin_after_));
}

void GuardedBuffer::write_bytes(std::size_t offset, const void* from, std::size_t bytes) {
  if (offset + bytes > bytes_) throw std::out_of_range("write outside a guarded buffer");
  require(copy_bytes(kOperation, data_ + offset, from, bytes));
}

void GuardedBuffer::read_bytes(std::size_t offset, void* to, std::size_t bytes) const {
  if (offset + bytes > bytes_) throw std::out_of_range("read outside a guarded buffer");
  require(copy_bytes(kOperation, to, data_ + offset, bytes));
}

bool GuardedBuffer::margins_intact() const {
  return holds_only_nans(data_ - margin_before_, margin_before_) &&
         holds_only_nans(data_ + bytes_, margin_after_);
}

GuardedArray::GuardedArray(std::size_t size, DType dtype, Placement placement)
    : dtype_(dtype), size_(size), buffer_(size * size_of(dtype), placement) {}

GuardedArray::GuardedArray(DType dtype, const std::vector<double>& values, Placement placement)
    : GuardedArray(values.size(), dtype, placement) {
  write(0, values);
}

GuardedArray GuardedArray::of_nans(DType dtype, std::size_t size, Placement placement) {
  GuardedArray array(size, dtype, placement);
  require(fill_bytes(kOperation, array.data(), kNanByte, size * size_of(dtype)));
  require(synchronize());  // The kernel may run on another stream.
  return array;
}

GuardedArray GuardedArray::untouched(DType dtype, std::size_t size, Placement placement) {
  return {size, dtype, placement};
}

void GuardedArray::write(std::size_t first, const std::vector<double>& values) {
  with_element_type(dtype_, [&]<class T>(T) {
    std::vector<T> elements(values.size());
    std::ranges::transform(values, elements.begin(),
                           [](double x) { return narrow<T>(static_cast<Wide<T>>(x)); });
    buffer_.write_bytes(first * sizeof(T), elements.data(), elements.size() * sizeof(T));
  });
}

std::vector<double> GuardedArray::read(std::size_t first, std::size_t count) const {
  std::vector<double> values(count);
  with_element_type(dtype_, [&]<class T>(T) {
    std::vector<T> elements(count);
    buffer_.read_bytes(first * sizeof(T), elements.data(), count * sizeof(T));
    std::ranges::transform(elements, values.begin(), [](T x) -> double { return widen(x); });
  });
  return values;
}

}  // namespace regraft::kernels::testing
