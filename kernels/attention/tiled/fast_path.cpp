// The fast path of HIP and the emulator: the tiled kernels on the device's matrix step.
#include "attention/fast_path.hpp"

#include "attention/tiled/choice.hpp"

namespace regraft::kernels::attention::fast {
namespace {

const TiledKernels& kernels_for(const DeviceProperties& device) {
#ifdef REGRAFT_EMULATED
  if (step_of(device) == StepKind::kMma) return mma_kernels();
#endif
  return step_of(device) == StepKind::kMfma ? mfma_kernels() : wmma_kernels();
}

}  // namespace

std::vector<AttentionPath> paths_of(const DeviceProperties& device) {
  if (const Result<bool> loadable = is_loadable(); loadable.ok() && !*loadable) return {};
  std::vector<AttentionPath> paths;
  if (step_of(device) == StepKind::kMfma) paths.push_back({"mfma", device});
  if (step_of(device) == StepKind::kWmma) paths.push_back({"wmma", device});
  if (device.backend == Backend::kEmulated && device.warp_size == 32) {
    DeviceProperties ampere = device;
    ampere.compute_capability = 80;
    ampere.max_shared_bytes_per_block = kLargeSharedBytes;
    paths.push_back({"mma", ampere});
  }
  return paths;
}

bool accepts_forward(const Problem& problem, const DeviceProperties& device) {
  return tiles_forward(problem, device);
}

bool accepts_backward(const BackwardProblem& problem, const DeviceProperties& device) {
  return tiles_backward(problem, device);
}

Result<bool> is_loadable() {
#ifdef REGRAFT_HIP
  const Result<const DeviceProperties*> device = current_device();
  if (!device.ok()) return device.status();
  return is_built_for((*device)->architecture, REGRAFT_HIP_TARGETS);
#else
  return true;
#endif
}

std::size_t workspace_bytes(const BackwardProblem& problem, const DeviceProperties& device) {
  return tiled_workspace_bytes(problem, device);
}

Status forward(const char* operation, const Problem& problem, const DeviceProperties& device,
               Stream stream) {
  return kernels_for(device).forward({operation, device, stream}, problem);
}

Status backward(const char* operation, const BackwardProblem& problem,
                const DeviceProperties& device, Stream stream) {
  return run_tiled_backward(kernels_for(device), {operation, device, stream}, problem);
}

}  // namespace regraft::kernels::attention::fast
