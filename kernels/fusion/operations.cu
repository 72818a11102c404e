#include "fusion/operations.hpp"

#include <algorithm>

#include "portability/any_element.hpp"
#include "portability/device.hpp"
#include "regraft/launch_config.hpp"
#include "runtime/launch.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels::fusion {
namespace {

struct Place {
  std::int64_t at[4];
};

// A tensor as a kernel takes it.
struct Strided {
  explicit Strided(const InputTensor<4>& view)
      : data(const_cast<void*>(view.data)),
        dtype(view.dtype),
        strides{view.strides[0], view.strides[1], view.strides[2], view.strides[3]} {}

  [[nodiscard]] REGRAFT_DEVICE std::int64_t index(const Place& place) const {
    const auto& at = place.at;
    return at[0] * strides[0] + at[1] * strides[1] + at[2] * strides[2] + at[3] * strides[3];
  }

  [[nodiscard]] REGRAFT_DEVICE float load(const Place& place) const {
    return load_as_float(dtype, data, index(place));
  }

  REGRAFT_DEVICE void store(const Place& place, float value) const {
    store_from_float(dtype, data, index(place), value);
  }

  void* data;
  DType dtype;
  std::int64_t strides[4];
};

REGRAFT_DEVICE Place moved(Place place, int axis, std::int64_t to) {
  place.at[axis] = to;
  return place;
}

struct Multiply {
  Strided left, right, out;
  std::int64_t depth;

  REGRAFT_DEVICE void operator()(const Place& place) const {
    float sum = 0;
    for (std::int64_t i = 0; i < depth; ++i) {
      sum += left.load(moved(place, 3, i)) * right.load(moved(place, 2, i));
    }
    out.store(place, sum);
  }
};

struct Rescale {
  Strided x, out;
  float factor;

  REGRAFT_DEVICE void operator()(const Place& place) const {
    out.store(place, x.load(place) * factor);
  }
};

struct ApplyMask {
  Strided x, mask, out;

  [[nodiscard]] REGRAFT_DEVICE float bias(const Place& place) const {
    if (mask.dtype != DType::kBool) return mask.load(place);
    return static_cast<const std::uint8_t*>(mask.data)[mask.index(place)] != 0 ? 0 : -INFINITY;
  }

  REGRAFT_DEVICE void operator()(const Place& place) const {
    const float added = bias(place);
    out.store(place, added == -INFINITY ? added : x.load(place) + added);
  }
};

// Unlike the library's softmax, this takes any strides and turns a fully masked line into zeros.
struct NormaliseLine {
  Strided x, out;
  std::int64_t length;

  REGRAFT_DEVICE void operator()(const Place& line) const {
    float top = -INFINITY;
    for (std::int64_t i = 0; i < length; ++i) top = fmaxf(top, x.load(moved(line, 3, i)));
    if (top == -INFINITY) top = 0;
    float sum = 0;
    for (std::int64_t i = 0; i < length; ++i) sum += expf(x.load(moved(line, 3, i)) - top);
    const float factor = sum == 0 ? 0 : 1 / sum;
    for (std::int64_t i = 0; i < length; ++i) {
      out.store(moved(line, 3, i), expf(x.load(moved(line, 3, i)) - top) * factor);
    }
  }
};

template <class Body>
__global__ void for_each_place(const Body body, const Place sizes, const std::int64_t count) {
  const std::int64_t threads = std::int64_t{blockDim.x} * blockDim.y;
  const std::int64_t first = blockIdx.x * threads + threadIdx.y * blockDim.x + threadIdx.x;
  for (std::int64_t i = first; i < count; i += gridDim.x * threads) {
    Place place{};
    std::int64_t rest = i;
    for (int axis = 3; axis >= 0; --axis) {
      place.at[axis] = rest % sizes.at[axis];
      rest /= sizes.at[axis];
    }
    body(place);
  }
}

template <class Body>
Status launch_places(const char* operation, const Body& body, const Sizes4& sizes, Stream stream) {
  const Result<const DeviceProperties*> device = current_device();
  if (!device.ok()) return in_operation(operation, device.status());
  const std::int64_t count = sizes[0] * sizes[1] * sizes[2] * sizes[3];
  const Result<PointwiseConfig> config = pointwise_config(**device, {{count, 1, 1}, {512, 1, 1}});
  if (!config.ok()) return in_operation(operation, config.status());
  const Result<Sizes3> block = block_dimensions(**device, config->warps);
  if (!block.ok()) return in_operation(operation, block.status());
  const auto [lanes, warps, depth] = *block;
  const std::int64_t blocks =
      std::min((count - 1) / config->block[0] + 1, (*device)->max_grid[0] / (lanes * warps));
  return launch(operation, for_each_place<Body>, {{blocks}, {lanes, warps, depth}}, stream, body,
                {{sizes[0], sizes[1], sizes[2], sizes[3]}}, count);
}

}  // namespace

Status run_matmul(const InputTensor<4>& left, const InputTensor<4>& right,
                  const OutputTensor<4>& out, Stream stream) {
  const Multiply body{Strided(left), Strided(right), Strided(out), left.sizes[3]};
  return launch_places("graph matmul", body, out.sizes, stream);
}

Status run_scale(const InputTensor<4>& x, float factor, const OutputTensor<4>& out, Stream stream) {
  return launch_places("graph scale", Rescale{Strided(x), Strided(out), factor}, out.sizes, stream);
}

Status run_mask(const InputTensor<4>& x, const InputTensor<4>& mask, const OutputTensor<4>& out,
                Stream stream) {
  const ApplyMask body{Strided(x), Strided(mask), Strided(out)};
  return launch_places("graph mask", body, out.sizes, stream);
}

Status run_softmax(const InputTensor<4>& x, const OutputTensor<4>& out, Stream stream) {
  const NormaliseLine body{Strided(x), Strided(out), x.sizes[3]};
  return launch_places("graph softmax", body, {x.sizes[0], x.sizes[1], x.sizes[2], 1}, stream);
}

}  // namespace regraft::kernels::fusion
