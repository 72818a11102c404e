// Device buffers that expose stray accesses. One end lies against unmapped memory, so an access
// past it faults. The other has a margin of NaNs, which spoils a result if read and is seen to
// change if written. Every function throws if the device fails.
#pragma once

#include <cstddef>
#include <vector>

#include "regraft/dtype.hpp"
#include "testing/guarded_region.hpp"

namespace regraft::kernels::testing {

enum class Guard { kAfter, kBefore };

struct Placement {
  Guard guard = Guard::kAfter;
  std::size_t gap_bytes = 0;  // NaNs between the buffer and the guard.

  // Starts `bytes` past an aligned address.
  static Placement offset_by(std::size_t bytes) { return {Guard::kBefore, bytes}; }
};

class GuardedBuffer {
 public:
  // The contents are unspecified, and on the emulator cost nothing until they are touched.
  explicit GuardedBuffer(std::size_t bytes, Placement placement = {});

  template <class T>
  explicit GuardedBuffer(const std::vector<T>& values, Placement placement = {})
      : GuardedBuffer(values.size() * sizeof(T), placement) {
    write_bytes(0, values.data(), bytes_);
  }

  template <class T = void>
  [[nodiscard]] T* data() const {
    return reinterpret_cast<T*>(data_);
  }

  template <class T>
  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> values(bytes_ / sizeof(T));
    read_bytes(0, values.data(), values.size() * sizeof(T));
    return values;
  }

  void write_bytes(std::size_t offset, const void* from, std::size_t bytes);
  void read_bytes(std::size_t offset, void* to, std::size_t bytes) const;
  [[nodiscard]] bool margins_intact() const;

 private:
  GuardedRegion region_;
  std::byte* data_ = nullptr;
  std::size_t bytes_ = 0;
  std::size_t margin_before_ = 0;
  std::size_t margin_after_ = 0;
};

// A guarded buffer of any floating-point type, written and read as doubles.
class GuardedArray {
 public:
  // Rounds `values` to `dtype`.
  GuardedArray(DType dtype, const std::vector<double>& values, Placement placement = {});
  // For an output: an element that the kernel leaves out stays NaN.
  static GuardedArray of_nans(DType dtype, std::size_t size, Placement placement = {});
  // For sizes too large to fill.
  static GuardedArray untouched(DType dtype, std::size_t size, Placement placement = {});

  template <class T = void>
  [[nodiscard]] T* data() const {
    return buffer_.data<T>();
  }

  void write(std::size_t first, const std::vector<double>& values);
  [[nodiscard]] std::vector<double> read(std::size_t first, std::size_t count) const;
  [[nodiscard]] std::vector<double> read() const { return read(0, size_); }
  [[nodiscard]] bool margins_intact() const { return buffer_.margins_intact(); }

 private:
  GuardedArray(std::size_t size, DType dtype, Placement placement);

  DType dtype_;
  std::size_t size_;
  GuardedBuffer buffer_;
};

}  // namespace regraft::kernels::testing
