// Lets a test see this thread's launches, and make the device really refuse one.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "runtime/launch.hpp"

namespace regraft::kernels::testing {

struct SeenLaunch {
  std::string operation;
  LaunchShape shape;
};

class LaunchProbe final : public LaunchObserver {
 public:
  LaunchProbe() : previous_(exchange_launch_observer(this)) {}
  ~LaunchProbe() { exchange_launch_observer(previous_); }
  LaunchProbe(const LaunchProbe&) = delete;
  LaunchProbe& operator=(const LaunchProbe&) = delete;

  // Lets `skipped` launches pass, then gives the next a block that no device accepts.
  void break_launch(std::size_t skipped = 0) { broken_ = launches_.size() + skipped; }

  // Each with the shape that the library asked for.
  [[nodiscard]] const std::vector<SeenLaunch>& launches() const { return launches_; }

  void before_launch(const char* operation, LaunchShape& shape) override {
    const bool is_broken = launches_.size() == broken_;
    launches_.push_back({operation, shape});
    if (is_broken) shape.block = {2048, 1, 1};
  }

 private:
  LaunchObserver* previous_;
  std::vector<SeenLaunch> launches_;
  std::size_t broken_ = SIZE_MAX;
};

}  // namespace regraft::kernels::testing
