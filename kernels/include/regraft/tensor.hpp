// Views of strided arrays in device memory. A view owns nothing, and its sizes and strides live on
// the host, which is what lets a call check its arguments before it launches anything.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "regraft/dtype.hpp"

namespace regraft::kernels {

// `Void` is `const void` for a tensor that a call reads, `void` for one that it writes.
template <typename Void, std::size_t Rank>
struct TensorView {
  using Extents = std::array<std::int64_t, Rank>;

  Void* data = nullptr;
  DType dtype = DType::kFloat32;
  Extents sizes{};
  Extents strides{};  // In elements.

  TensorView() = default;

  TensorView(Void* first, DType type, const Extents& extents, const Extents& steps)
      : data(first), dtype(type), sizes(extents), strides(steps) {}

  // A contiguous tensor, its last axis innermost.
  TensorView(Void* first, DType type, const Extents& extents)
      : data(first), dtype(type), sizes(extents) {
    std::uint64_t step = 1;  // Unsigned: absurd sizes wrap here, and the call then refuses them.
    for (std::size_t axis = Rank; axis-- > 0;) {
      strides[axis] = static_cast<std::int64_t>(step);
      step *= static_cast<std::uint64_t>(sizes[axis]);
    }
  }

  // What one call wrote, another may read.
  template <typename Writable>
    requires(std::is_const_v<Void> && !std::is_const_v<Writable>)
  TensorView(const TensorView<Writable, Rank>& other)  // NOLINT(google-explicit-constructor)
      : TensorView(other.data, other.dtype, other.sizes, other.strides) {}
};

template <std::size_t Rank>
using InputTensor = TensorView<const void, Rank>;

template <std::size_t Rank>
using OutputTensor = TensorView<void, Rank>;

// Scratch device memory, aligned to 16 bytes. Its contents mean nothing before or after a call, and
// the call owns it until the stream has done the call's work.
struct Workspace {
  void* data = nullptr;
  std::size_t bytes = 0;
};

}  // namespace regraft::kernels
