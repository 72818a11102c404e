// Work that goes on side by side, a thread for each task.
#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "base/cancel.hpp"

namespace regraft::flow {

// A task that throws cancels the others. So does destroying the group, which waits for them.
class TaskGroup {
 public:
  explicit TaskGroup(const Cancel& parent) : cancel_(parent.child()) {}
  TaskGroup(const TaskGroup&) = delete;
  TaskGroup& operator=(const TaskGroup&) = delete;
  ~TaskGroup();

  // What the tasks must heed.
  [[nodiscard]] const Cancel& cancel() const { return cancel_; }
  // A task may start others.
  void start(std::function<void()> task);
  // Until every task has ended. Throws what the first to fail threw.
  void wait();

 private:
  void join_all();

  Cancel cancel_;
  std::mutex mutex_;
  std::deque<std::thread> threads_;
  std::exception_ptr first_error_;
};

}  // namespace regraft::flow
