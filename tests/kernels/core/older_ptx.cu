#include "older_ptx.hpp"

namespace regraft::kernels::testing {
namespace {

__global__ void report_capability([[maybe_unused]] int* out) {
#ifdef __CUDA_ARCH__
  *out = __CUDA_ARCH__ / 10;
#endif
}

}  // namespace

ReportingKernel capability_reporter() { return report_capability; }

}  // namespace regraft::kernels::testing
