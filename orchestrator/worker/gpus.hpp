// The GPUs that a session has to itself. Each is locked for the whole machine, so workers of other
// runners, repositories and users keep off it too.
#pragma once

#include <functional>
#include <vector>

#include "base/descriptor.hpp"
#include "base/process.hpp"
#include "runner/messages.hpp"

namespace regraft::worker {

class GpuHold {
 public:
  // Waits until enough are free, calling `on_wait` once if it must. A machine that has GPUs, but
  // too few that match, is an Error.
  GpuHold(const runner::GpuClaim& claim, const std::vector<Device>& all, const Cancel& cancel,
          const std::function<void()>& on_wait);

  [[nodiscard]] const std::vector<Device>& devices() const { return held_; }
  // Makes a job see the held GPUs and no others.
  void confine(Environment& environment) const;

 private:
  [[nodiscard]] bool try_take(const std::vector<Device>& candidates, std::size_t count);

  std::vector<Device> all_;
  bool allocated_;
  std::vector<Device> held_;
  std::vector<Descriptor> locks_;
};

}  // namespace regraft::worker
