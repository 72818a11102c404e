#include "probe_kernels.hpp"

#include "portability/matrix.hpp"
#include "portability/vector.hpp"
#include "portability/warp.hpp"

namespace regraft::kernels::testing {
namespace {

__global__ void __launch_bounds__(128) number_threads_kernel(int* out) {
  enforce_launch_bounds(128);
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned number =
      ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[number] = static_cast<int>(number);
}

__global__ void sum_over_warps_kernel(int* out) {
  out[threadIdx.x] = reduce_lanes(static_cast<int>(threadIdx.x), warp_size(), Sum{});
}

__global__ void read_element_kernel(const double* from, std::int64_t index, double* out) {
  *out = from[index];
}

__global__ void read_vector_kernel(const float* from, float* out) {
  const auto vector = load_vector<4>(from);
  *out = vector.at[0] + vector.at[1] + vector.at[2] + vector.at[3];
}

__global__ void read_shared_kernel(int index, float* out) { *out = dynamic_shared<float>()[index]; }

__global__ void broadcast_kernel(bool with_barrier, float* out) {
  float* shared = dynamic_shared<float>();
  if (threadIdx.x == 0) *shared = 1;
  if (with_barrier) __syncthreads();
  out[threadIdx.x] = *shared;
}

__global__ void wait_divergently_kernel() {
  if (threadIdx.x % 2 == 1) sync_warp();
  __syncthreads();
}

#ifdef REGRAFT_EMULATED
__global__ void multiply_ones_kernel(OddLane odd, float* out) {
  if (threadIdx.x == 20 && odd == OddLane::kReturns) return;
  Pairs<8> ones{};
  for (std::uint32_t& pair : ones.pair) pair = narrow_pair<Float16>(1, 1);
  if (threadIdx.x == 20 && odd == OddLane::kDiffers) ones.pair[7] = 0;
  float sums[8] = {};
  wmma_16x16x16<Float16>(sums, ones, ones);
  out[threadIdx.x] = sums[7];
}

__global__ void copy_through_shared_kernel(const float* from, bool waits, float* out) {
  float* const shared = dynamic_shared<float>();
  *shared = 0;
  start_async_copy(shared_address(shared), from, sizeof(float));
  if (waits) finish_async_copies();
  *out = *shared;
}
#endif

}  // namespace

#ifdef REGRAFT_EMULATED
Status multiply_ones(int threads, OddLane odd, float* out) {
  return launch("multiply_ones", multiply_ones_kernel, {.block = {threads}}, {}, odd, out);
}

Status copy_through_shared(const float* from, bool waits, float* out) {
  return launch("copy_through_shared", copy_through_shared_kernel, {.shared_bytes = 16}, {}, from,
                waits, out);
}
#endif

Status number_threads(const LaunchShape& shape, int* out) {
  return launch("number_threads", number_threads_kernel, shape, {}, out);
}

Status sum_over_warps(int threads, int* out) {
  return launch("sum_over_warps", sum_over_warps_kernel, {.block = {threads}}, {}, out);
}

Status read_element(const double* from, std::int64_t index, double* out) {
  return launch("read_element", read_element_kernel, {}, {}, from, index, out);
}

Status read_vector(const float* from, float* out) {
  return launch("read_vector", read_vector_kernel, {}, {}, from, out);
}

Status read_shared(std::size_t shared_bytes, int index, float* out) {
  return launch("read_shared", read_shared_kernel, {.shared_bytes = shared_bytes}, {}, index, out);
}

Status broadcast(bool with_barrier, float* out) {
  return launch("broadcast", broadcast_kernel, {.block = {256}, .shared_bytes = sizeof(float)}, {},
                with_barrier, out);
}

Status wait_divergently() {
  return launch("wait_divergently", wait_divergently_kernel, {.block = {32}}, {});
}

}  // namespace regraft::kernels::testing
