// Handing work from one thread to others.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <vector>

#include "base/time.hpp"

namespace regraft::service {

// It needs no bound of its own: a connection has one request at most in any queue.
template <class Item>
class WorkQueue {
 public:
  void push(Item item) {
    const std::scoped_lock lock(mutex_);
    items_.push_back(std::move(item));
    changed_.notify_one();
  }

  // Waits for an item, and takes up to `limit`. Empty once closed.
  [[nodiscard]] std::vector<Item> take(std::size_t limit) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closed_ || !items_.empty(); });
    std::vector<Item> taken;
    for (; !closed_ && !items_.empty() && taken.size() < limit; items_.pop_front()) {
      taken.push_back(std::move(items_.front()));
    }
    return taken;
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Item> items_;
  bool closed_ = false;
};

// Tells threads that poll a database to look now.
class Wakeup {
 public:
  void notify() {
    const std::scoped_lock lock(mutex_);
    ++count_;
    changed_.notify_all();
  }

  // Returns at once if it has been notified since the call that last updated `heard`.
  void wait(std::uint64_t& heard, Duration limit) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, limit, [&] { return count_ != heard; });
    heard = count_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t count_ = 0;
};

}  // namespace regraft::service
