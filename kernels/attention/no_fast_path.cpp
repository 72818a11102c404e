// For builds that have only the portable kernels.
#include "attention/fast_path.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels::attention::fast {
namespace {

Status absent(const char* operation) {
  return in_operation(operation, {StatusCode::kUnsupported, "this backend has no tuned kernels"});
}

}  // namespace

std::vector<AttentionPath> paths_of(const DeviceProperties& /*device*/) { return {}; }

bool accepts_forward(const Problem& /*problem*/, const DeviceProperties& /*device*/) {
  return false;
}

bool accepts_backward(const BackwardProblem& /*problem*/, const DeviceProperties& /*device*/) {
  return false;
}

Result<bool> is_loadable() { return false; }

std::size_t workspace_bytes(const BackwardProblem& /*problem*/,
                            const DeviceProperties& /*device*/) {
  return 0;
}

Status forward(const char* operation, const Problem& /*problem*/,
               const DeviceProperties& /*device*/, Stream /*stream*/) {
  return absent(operation);
}

Status backward(const char* operation, const BackwardProblem& /*problem*/,
                const DeviceProperties& /*device*/, Stream /*stream*/) {
  return absent(operation);
}

}  // namespace regraft::kernels::attention::fast
