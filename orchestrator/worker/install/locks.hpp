// Keeping the jobs of one user from using one place outside their trees at the same time.
#pragma once

#include <functional>
#include <set>
#include <string>

#include "base/cancel.hpp"
#include "base/files.hpp"

namespace regraft::worker {

// Holds places, by name, until it is destroyed.
class PlaceLocks {
 public:
  // `on_wait` is told of each place that another job has.
  PlaceLocks(Path file, Cancel cancel, std::function<void(const std::string&)> on_wait);

  // Waits until it has them all, and holds none of them meanwhile. Two jobs that each wait for
  // what the other holds cannot go on: one gets an Error. Returns whether it had to wait.
  bool take(const std::set<std::string>& places);
  [[nodiscard]] bool has_waited() const { return has_waited_; }

 private:
  Path path_;
  Cancel cancel_;
  std::function<void(const std::string&)> on_wait_;
  Descriptor file_;
  std::set<std::string> held_;
  bool has_waited_ = false;
};

}  // namespace regraft::worker
