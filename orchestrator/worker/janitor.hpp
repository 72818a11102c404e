// Ends the processes that jobs leave behind, even if the worker itself is killed.
#pragma once

#include <string>

#include "base/process.hpp"

namespace regraft::worker {

// While the worker lives, it inherits every orphan of its jobs and kills them itself. Beside it
// waits a small shell which, once the worker is gone, kills whatever carries the jobs' mark.
class Janitor {
 public:
  Janitor();
  Janitor(const Janitor&) = delete;
  Janitor& operator=(const Janitor&) = delete;
  ~Janitor();

  // The name of a variable to set for every job.
  [[nodiscard]] const std::string& mark() const { return mark_; }

  // Call when no command is running: every other child of ours is then a straggler.
  void sweep();

 private:
  std::string mark_;
  Process shell_;
  bool swept_clean_ = true;
};

}  // namespace regraft::worker
