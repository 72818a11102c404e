// Waiting for a runner's slot, in the order that policy/dealing.hpp gives.
//
// A slot is a lock file in the state folder, so it is freed when its holder dies. The waiters of
// one process share a queue. Each process also publishes its waiters in a file there, and leaves
// alone the slots that the policy gives to another's.
#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "base/cancel.hpp"
#include "base/files.hpp"
#include "policy/dealing.hpp"

namespace regraft::runner {

// Thread-safe.
class SlotQueue {
 public:
  struct Runner {
    std::string name;
    int slots = 1;
    Duration after{};  // It will do only once the wait has lasted this long.
  };

  struct Request {
    std::vector<Runner> runners;
    // Asked again at each deal, from any thread.
    std::function<policy::Urgency()> urgency;
    std::function<void()> on_wait{};  // Called once, if no slot is free at first.
  };

  struct Slot {
    std::string runner;
    FileLock lock;
  };

  // Two queues on one folder behave as those of two processes do.
  explicit SlotQueue(const Path& state_dir);
  // The one that this process uses for the folder.
  [[nodiscard]] static std::shared_ptr<SlotQueue> of(const Path& state_dir);

  [[nodiscard]] Slot wait(const Request& request, const Cancel& cancel);

 private:
  struct Entry {
    const Request& request;
    Stopwatch clock{};
    std::optional<Slot> slot{};
    std::condition_variable changed{};
  };

  void deal();
  [[nodiscard]] std::vector<policy::Waiter> own_waiters() const;
  [[nodiscard]] std::vector<policy::Waiter> other_waiters() const;
  void publish();
  void leave(Entry& entry);

  Path locks_;
  Path own_file_;
  std::mutex mutex_;
  std::list<Entry*> waiting_;  // The first of them polls.
  bool has_changed_ = false;   // Since it was published.
  bool is_published_ = false;
  Stopwatch since_published_;
};

}  // namespace regraft::runner
