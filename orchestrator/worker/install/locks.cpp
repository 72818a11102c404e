#include "worker/install/locks.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "base/error.hpp"
#include "base/named_lock.hpp"

namespace regraft::worker {
namespace {

// Held by a job that waits while it holds other places. A deadlock takes two such jobs.
constexpr const char* kWaitingPlace = "(waiting)";
constexpr Duration kDeadlockPatience = std::chrono::minutes(1);

}  // namespace

PlaceLocks::PlaceLocks(Path file, Cancel cancel, std::function<void(const std::string&)> on_wait)
    : path_(std::move(file)), cancel_(std::move(cancel)), on_wait_(std::move(on_wait)) {}

bool PlaceLocks::take(const std::set<std::string>& places) {
  std::vector<std::string> wanted;
  std::ranges::copy_if(places, std::back_inserter(wanted),
                       [&](const std::string& place) { return !held_.contains(place); });
  if (wanted.empty()) return false;
  if (!file_.is_open()) {
    make_directories(path_.parent_path());
    file_ = Descriptor(::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    if (!file_.is_open()) throw os_error("cannot open " + path_.string(), errno);
  }
  const Stopwatch watch;
  bool waited = false;
  for (;; waited = true) {
    const auto busy = std::ranges::find_if_not(
        wanted, [&](const std::string& place) { return try_lock_name(file_, place); });
    if (busy == wanted.end()) break;
    std::for_each(wanted.begin(), busy,
                  [&](const std::string& place) { unlock_name(file_, place); });
    if (!waited) on_wait_(*busy);
    has_waited_ = true;
    if (!held_.empty() && !try_lock_name(file_, kWaitingPlace) &&
        watch.elapsed() > kDeadlockPatience) {
      throw external_error("this build and another wait for each other, to install into {}", *busy);
    }
    if (!cancel_.sleep(Duration(20))) cancel_.check();
  }
  unlock_name(file_, kWaitingPlace);
  held_.insert(wanted.begin(), wanted.end());
  return waited;
}

}  // namespace regraft::worker
