#include "flow/verify/task_group.hpp"

namespace regraft::flow {

TaskGroup::~TaskGroup() {
  cancel_.request();
  join_all();
}

void TaskGroup::start(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  threads_.emplace_back([this, task = std::move(task)] {
    try {
      task();
    } catch (...) {
      const std::scoped_lock guard(mutex_);
      if (!first_error_) first_error_ = std::current_exception();
      cancel_.request();
    }
  });
}

void TaskGroup::wait() {
  join_all();
  if (first_error_) std::rethrow_exception(first_error_);
}

void TaskGroup::join_all() {
  for (std::unique_lock lock(mutex_); !threads_.empty(); lock.lock()) {
    std::thread thread = std::move(threads_.front());
    threads_.pop_front();
    lock.unlock();
    thread.join();
  }
}

}  // namespace regraft::flow
