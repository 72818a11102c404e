#include "attention/dispatch.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "attention/fast_path.hpp"
#include "attention/portable.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels::attention {
namespace {

thread_local const DeviceProperties* assumed_device = nullptr;

// The portable kernels write the zeros that an empty side calls for.
bool has_scores(const Problem& problem) {
  return problem.batch > 0 && problem.queries.max_length > 0 && problem.keys.max_length > 0;
}

const std::string& forced_path() {
  static const std::string name = [] {
    const char* const value = std::getenv("REGRAFT_ATTENTION_PATH");
    return std::string(value != nullptr ? value : "");
  }();
  return name;
}

// As with current_device(), the pointer stays valid.
Result<const DeviceProperties*> on_forced_path(const DeviceProperties* device) {
  static std::mutex mutex;
  static std::map<const DeviceProperties*, DeviceProperties> known;
  const std::lock_guard lock(mutex);
  if (!known.contains(device)) {
    const Result<AttentionPath> path = find_path(*device, forced_path());
    if (!path.ok()) return path.status();
    known.emplace(device, path->device);
  }
  return &known.at(device);
}

}  // namespace

std::vector<AttentionPath> paths_of(const DeviceProperties& device) {
  std::vector<AttentionPath> paths = fast::paths_of(device);
  DeviceProperties plain = device;
  plain.architecture.clear();
  plain.compute_capability = 0;
  paths.push_back({"portable", plain});
  return paths;
}

Result<AttentionPath> find_path(const DeviceProperties& device, std::string_view name) {
  std::string names;
  for (const AttentionPath& path : paths_of(device)) {
    if (path.name == name) return path;
    names += (names.empty() ? "" : ", ") + path.name;
  }
  return Status(StatusCode::kInvalidArgument, "REGRAFT_ATTENTION_PATH is '" + std::string(name) +
                                                  "'; the paths of " + device.architecture +
                                                  " are " + names);
}

Result<const DeviceProperties*> target_device() {
  if (assumed_device != nullptr) return assumed_device;
  Result<const DeviceProperties*> device = current_device();
  if (!device.ok() || forced_path().empty()) return device;
  return on_forced_path(*device);
}

Status run_forward(const char* operation, const Problem& problem, const DeviceProperties& device,
                   Stream stream) {
  if (has_scores(problem) && fast::accepts_forward(problem, device)) {
    const Result<bool> loadable = fast::is_loadable();
    if (!loadable.ok()) return in_operation(operation, loadable.status());
    if (*loadable) return fast::forward(operation, problem, device, stream);
  }
  return portable::forward(operation, problem, device, stream);
}

std::size_t workspace_needed(const BackwardProblem& problem, const DeviceProperties& device) {
  return std::max(portable::workspace_bytes(problem),
                  has_scores(problem) ? fast::workspace_bytes(problem, device) : 0);
}

Status run_backward(const char* operation, const BackwardProblem& problem,
                    const DeviceProperties& device, Stream stream) {
  if (has_scores(problem) && fast::accepts_backward(problem, device)) {
    const Result<bool> loadable = fast::is_loadable();
    if (!loadable.ok()) return in_operation(operation, loadable.status());
    if (*loadable) return fast::backward(operation, problem, device, stream);
  }
  return portable::backward(operation, problem, device, stream);
}

AssumedDevice::AssumedDevice(DeviceProperties device)
    : device_(std::move(device)), previous_(std::exchange(assumed_device, &device_)) {}

AssumedDevice::~AssumedDevice() { assumed_device = previous_; }

}  // namespace regraft::kernels::attention
