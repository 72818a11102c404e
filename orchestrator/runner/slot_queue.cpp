#include "runner/slot_queue.hpp"

#include <algorithm>
#include <map>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "protocol/codec.hpp"
#include "runner/file_name.hpp"

namespace regraft::policy {

void fields(auto& io, Waiter& v) {
  Urgency& urgency = v.urgency;
  io(urgency.by_person, urgency.shards_left, urgency.run, urgency.length, v.waited, v.runners);
}

}  // namespace regraft::policy

namespace regraft::runner {
namespace {

constexpr Duration kBetweenDeals(50);
constexpr Duration kBetweenLooksAtCancel(250);
constexpr Duration kBetweenPublications = std::chrono::seconds(1);
// A process that has died, or been suspended, must hold nobody up.
constexpr Duration kPublicationLife = std::chrono::seconds(5);
constexpr Duration kPublicationIsLitter = std::chrono::hours(1);
constexpr std::size_t kMostPublished = 64;
constexpr std::size_t kMaxPublicationBytes = std::size_t{16} << 20U;

}  // namespace

SlotQueue::SlotQueue(const Path& state_dir)
    : locks_(state_dir / "locks"), own_file_(state_dir / "waiting" / random_hex(8)) {}

std::shared_ptr<SlotQueue> SlotQueue::of(const Path& state_dir) {
  static std::mutex mutex;
  static std::map<Path, std::weak_ptr<SlotQueue>> queues;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<SlotQueue> queue = queues[state_dir].lock();
  if (!queue) queues[state_dir] = queue = std::make_shared<SlotQueue>(state_dir);
  return queue;
}

SlotQueue::Slot SlotQueue::wait(const Request& request, const Cancel& cancel) {
  Entry entry{request};
  std::unique_lock lock(mutex_);
  waiting_.push_back(&entry);
  has_changed_ = true;
  try {
    deal();
    if (!entry.slot && request.on_wait) request.on_wait();
    while (!entry.slot) {
      const bool polls = waiting_.front() == &entry;
      entry.changed.wait_for(lock, polls ? kBetweenDeals : kBetweenLooksAtCancel);
      cancel.check();
      if (polls && !entry.slot) deal();
    }
  } catch (...) {
    leave(entry);
    publish();
    throw;
  }
  return std::move(*entry.slot);
}

void SlotQueue::leave(Entry& entry) {
  const bool polled = !waiting_.empty() && waiting_.front() == &entry;
  waiting_.remove(&entry);
  has_changed_ = true;
  entry.changed.notify_one();
  if (polled && !waiting_.empty()) waiting_.front()->changed.notify_one();
}

// Taking a lock is the only way to see that it is free. Those that are not dealt are dropped again.
void SlotQueue::deal() {
  std::map<std::string_view, int> wanted;
  for (const Entry* entry : waiting_) {
    const Duration waited = entry->clock.elapsed();
    for (const Runner& runner : entry->request.runners) {
      if (waited >= runner.after) wanted[runner.name] = runner.slots;
    }
  }
  std::vector<policy::Waiter> others = other_waiters();
  std::vector<policy::FreeSlot> free;
  std::vector<FileLock> locks;
  for (const auto& [runner, slots] : wanted) {
    const std::size_t enough = free.size() + waiting_.size() + others.size();
    const std::string name(runner);
    for (int slot = 0; slot < slots && free.size() < enough; ++slot) {
      auto lock = FileLock::try_acquire(locks_ / fmt::format("{}.{}", file_name_for(name), slot));
      if (!lock) continue;
      free.push_back({name, slot});
      locks.push_back(std::move(*lock));
    }
  }
  if (!free.empty()) {
    const std::vector<Entry*> entries(waiting_.begin(), waiting_.end());
    std::vector<policy::Waiter> waiters = own_waiters();
    std::ranges::move(others, std::back_inserter(waiters));
    for (const auto [waiter, slot] : policy::deal(waiters, free)) {
      if (waiter >= entries.size()) continue;
      entries[waiter]->slot.emplace(Slot{free[slot].runner, std::move(locks[slot])});
      leave(*entries[waiter]);
    }
  }
  publish();
}

std::vector<policy::Waiter> SlotQueue::own_waiters() const {
  std::vector<policy::Waiter> waiters;
  for (const Entry* entry : waiting_) {
    waiters.push_back({entry->request.urgency(), entry->clock.elapsed()});
    for (const Runner& runner : entry->request.runners) {
      if (waiters.back().waited >= runner.after) waiters.back().runners.push_back(runner.name);
    }
  }
  return waiters;
}

std::vector<policy::Waiter> SlotQueue::other_waiters() const {
  namespace fs = std::filesystem;
  std::vector<policy::Waiter> waiters;
  std::error_code problem;
  for (fs::directory_iterator file(own_file_.parent_path(), problem);
       !problem && file != fs::directory_iterator(); file.increment(problem)) {
    std::error_code gone;
    const fs::file_time_type written = file->last_write_time(gone);
    if (gone || file->path() == own_file_ || file->path().filename().native().starts_with('.')) {
      continue;
    }
    const auto age =
        std::chrono::duration_cast<Duration>(fs::file_time_type::clock::now() - written);
    if (std::chrono::abs(age) > kPublicationIsLitter) fs::remove(file->path(), gone);
    if (std::chrono::abs(age) > kPublicationLife) continue;
    try {
      const std::string bytes = read_file(file->path(), kMaxPublicationBytes);
      for (policy::Waiter& waiter : protocol::decode<std::vector<policy::Waiter>>(bytes)) {
        waiter.waited += age;
        waiters.push_back(std::move(waiter));
      }
    } catch (const Error&) {
      continue;  // Just withdrawn, or another version's: its owner then only loses its place.
    }
  }
  return waiters;
}

void SlotQueue::publish() {
  if (waiting_.empty()) {
    std::error_code ignored;
    if (std::exchange(is_published_, false)) std::filesystem::remove(own_file_, ignored);
    return;
  }
  const Duration due = has_changed_ ? kBetweenDeals : kBetweenPublications;
  if (is_published_ && since_published_.elapsed() < due) return;
  std::vector<policy::Waiter> waiters = own_waiters();
  std::ranges::stable_sort(waiters, policy::goes_before);
  waiters.resize(std::min(waiters.size(), kMostPublished));
  has_changed_ = false;
  since_published_ = {};
  try {
    write_file(own_file_, protocol::encode(waiters));
    is_published_ = true;
  } catch (const Error&) {
    return;  // On a full disk, say. The order among processes is not worth a run.
  }
}

}  // namespace regraft::runner
