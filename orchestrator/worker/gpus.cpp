#include "worker/gpus.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/error.hpp"
#include "base/text.hpp"
#include "runner/file_name.hpp"
#include "runner/labels.hpp"

namespace regraft::worker {
namespace {

// Not open where somebody else holds it. The file is only ever opened to read, so that every user
// can lock it; /dev/shm is shared even with services that have a private /tmp.
Descriptor try_lock_gpu(const Device& device) {
  const std::string path =
      fmt::format("{}/regraft-{}-{}.lock", access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp",
                  device.vendor, runner::file_name_for(device.id));
  constexpr int kFlags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
  Descriptor file(::open(path.c_str(), kFlags | O_CREAT | O_EXCL, 0444));
  if (file.is_open()) {
    if (fchmod(file.get(), 0444) != 0) throw os_error("cannot share " + path, errno);
  } else {
    file = Descriptor(::open(path.c_str(), kFlags));
  }
  if (!file.is_open()) throw os_error("cannot open " + path, errno);
  return flock(file.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(file) : Descriptor();
}

std::vector<std::string> ids_of(const std::vector<Device>& devices, std::string_view vendor) {
  std::vector<std::string> ids;
  for (const Device& device : devices) {
    if (device.vendor == vendor) ids.push_back(device.id);
  }
  return ids;
}

}  // namespace

GpuHold::GpuHold(const runner::GpuClaim& claim, const std::vector<Device>& all,
                 const Cancel& cancel, const std::function<void()>& on_wait)
    : all_(all), allocated_(claim.allocated && claim.wanted) {
  if (!claim.wanted || all.empty()) return;
  std::vector<Device> candidates = all;
  std::erase_if(candidates,
                [&](const Device& device) { return !runner::matches(device, claim.needs); });
  const std::size_t needed = runner::gpus_needed(claim.needs);
  if (candidates.size() < needed) {
    throw external_error("the work needs {} of {}, and it has {}", count_of(needed, "GPU"),
                         join(claim.needs, ", "), describe(all));
  }
  const auto shares = static_cast<std::size_t>(claim.allocated ? 1 : std::max(claim.shared_by, 1));
  // Most drivers show a process only one MIG instance, and then no whole card.
  const bool has_instances =
      !claim.allocated && std::ranges::any_of(candidates, [](const Device& device) {
        return device.id.starts_with("MIG-");
      });
  const std::size_t count = has_instances ? needed : std::max(needed, candidates.size() / shares);
  if (try_take(candidates, count)) return;
  on_wait();
  while (!try_take(candidates, count)) {
    if (!cancel.sleep(Duration(100))) cancel.check();
  }
}

// All or none: two sessions that each kept a part could wait for each other for ever.
bool GpuHold::try_take(const std::vector<Device>& candidates, std::size_t count) {
  for (const Device& device : candidates) {
    // Within a scheduler's allocations, different AMD devices may have one index, or one UUID.
    if (Descriptor lock = try_lock_gpu(device);
        lock.is_open() || (allocated_ && device.vendor == "amd")) {
      locks_.push_back(std::move(lock));
      held_.push_back(device);
      if (held_.size() == count) return true;
    }
  }
  locks_.clear();
  held_.clear();
  return false;
}

void GpuHold::confine(Environment& environment) const {
  // We read indices as nvidia-smi and Slurm mean them.
  if (!ids_of(all_, "nvidia").empty()) environment["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID";
  if (allocated_) return;
  if (!ids_of(all_, "amd").empty()) {
    // HIP picks by position among what ROCr shows, and falls back on CUDA's variable.
    const std::vector<std::string> ids = ids_of(held_, "amd");
    std::vector<std::string> positions;
    while (positions.size() < ids.size()) positions.push_back(std::to_string(positions.size()));
    environment["ROCR_VISIBLE_DEVICES"] = join(ids, ",");
    environment["HIP_VISIBLE_DEVICES"] = ids.empty() ? "-1" : join(positions, ",");
    environment.erase("CUDA_VISIBLE_DEVICES");
    environment.erase("GPU_DEVICE_ORDINAL");
  }
  if (!ids_of(all_, "nvidia").empty())
    environment["CUDA_VISIBLE_DEVICES"] = join(ids_of(held_, "nvidia"), ",");
}

}  // namespace regraft::worker
