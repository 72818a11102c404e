#include "attention/cuda/tensor_map.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <string>

namespace regraft::kernels::attention::fast {
namespace {

constexpr std::uint64_t kElementBytes = 2;
constexpr cuuint32_t kBoxColumns = 64;
constexpr std::uint64_t kWrapStride = std::uint64_t{1} << 34;  // Times kRowWindow, 2^64.
constexpr std::uint64_t kStrideLimit = std::uint64_t{1} << 40;

using Encoder = decltype(&cuTensorMapEncodeTiled);

// Found through the runtime, so that the library loads on a machine with no driver.
Encoder tensor_map_encoder() {
  static const Encoder encoder = [] {
    void* function = nullptr;
    constexpr const char* kName = "cuTensorMapEncodeTiled";
#if CUDART_VERSION >= 12050
    const cudaError_t error =
        cudaGetDriverEntryPointByVersion(kName, &function, 12000, cudaEnableDefault);
#else
    const cudaError_t error = cudaGetDriverEntryPoint(kName, &function, cudaEnableDefault);
#endif
    return error == cudaSuccess ? reinterpret_cast<Encoder>(function) : nullptr;
  }();
  return encoder;
}

// A new thread has no driver context until the runtime is made to bind one.
bool bind_context() {
  int device = 0;
  return cudaGetDevice(&device) == cudaSuccess && cudaSetDevice(device) == cudaSuccess;
}

// An axis of size 1 has a stride of 0, and any other serves as well.
std::uint64_t stride_bytes(std::int64_t stride) {
  return stride == 0 ? 16 : static_cast<std::uint64_t>(stride) * kElementBytes;
}

bool is_mappable_axis(int size, std::int64_t stride, std::uint64_t limit) {
  return (stride != 0 || size == 1) && stride_bytes(stride) < limit;
}

}  // namespace

bool can_map_tensors() { return tensor_map_encoder() != nullptr; }

bool is_mappable(const Problem& problem, const Side& side, const Operand& operand) {
  return is_mappable_axis(side.rows, operand.row_stride, kWrapStride) &&
         is_mappable_axis(side.heads, operand.head_stride, kStrideLimit) &&
         (problem.packed || is_mappable_axis(problem.batch, operand.batch_stride, kStrideLimit));
}

CUtensorMap TensorMapper::queries(const Operand& operand, int columns, int box_rows) {
  return map(problem_.queries, operand, columns, problem_.queries.rows, box_rows);
}

CUtensorMap TensorMapper::keys(const Operand& operand, int columns, int box_rows) {
  return map(problem_.keys, operand, columns, problem_.keys.rows, box_rows);
}

CUtensorMap TensorMapper::seen_keys(const Operand& operand, int columns, int box_rows) {
  const int queries = problem_.queries.max_length;
  const int keys = problem_.keys.max_length;
  return map(problem_.keys, operand, columns,
             std::min(keys, queries + problem_.diagonal(queries, keys)), box_rows);
}

Status TensorMapper::status() const {
  if (failure_ == CUDA_SUCCESS) return {};
  return {StatusCode::kLaunchFailed, std::string(operation_) +
                                         ": the driver refused a tensor map with error " +
                                         std::to_string(failure_)};
}

CUtensorMap TensorMapper::map(const Side& side, const Operand& operand, int columns, int dense_rows,
                              int box_rows) {
  const auto extent = [](std::int64_t count) { return static_cast<cuuint64_t>(count); };
  const bool packed = problem_.packed;
  const std::array<cuuint64_t, 5> sizes{
      extent(columns), extent(packed ? kRowWindow : dense_rows), extent(side.heads),
      extent(packed ? std::int64_t{side.rows} + 1 : problem_.batch),
      extent(packed ? kRowWindow + 1 : 1)};
  const std::uint64_t row_bytes = stride_bytes(operand.row_stride);
  const std::array<cuuint64_t, 4> strides{row_bytes, stride_bytes(operand.head_stride),
                                          packed ? row_bytes : stride_bytes(operand.batch_stride),
                                          kWrapStride - row_bytes};
  const std::array<cuuint32_t, 5> box{kBoxColumns, static_cast<cuuint32_t>(box_rows), 1, 1, 1};
  const std::array<cuuint32_t, 5> steps{1, 1, 1, 1, 1};

  CUtensorMap result{};
  const auto encode = [&] {
    return tensor_map_encoder()(&result, CU_TENSOR_MAP_DATA_TYPE_UINT16, sizes.size(), operand.data,
                                sizes.data(), strides.data(), box.data(), steps.data(),
                                CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                                CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                                CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  };
  CUresult outcome = encode();
  if (outcome == CUDA_ERROR_INVALID_CONTEXT && bind_context()) outcome = encode();
  if (failure_ == CUDA_SUCCESS) failure_ = outcome;
  return result;
}

}  // namespace regraft::kernels::attention::fast
