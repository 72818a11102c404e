// Webhook deliveries that have been acknowledged. Safe to share between threads, which take turns
// on one connection rather than sleep on SQLite's lock.
#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "store/database.hpp"

namespace regraft::store {

struct Delivery {
  std::string repo;
  std::string guid;
  std::string event;
  std::string body;
  std::int64_t id = 0;  // The store's.
};

class Inbox {
 public:
  explicit Inbox(const std::string& file);

  // All are on disk when this returns, or none.
  void add(const std::vector<Delivery>& deliveries);
  // The oldest, up to a few megabytes of them.
  [[nodiscard]] std::vector<Delivery> unread();
  // Drops the bodies of those up to `id`.
  void mark_read(std::int64_t id);
  [[nodiscard]] std::int64_t count_unread();
  void prune(UnixTime received_before);

 private:
  std::mutex mutex_;
  Database database_;
};

}  // namespace regraft::store
