// Webhook deliveries that have been acknowledged. Safe to share between threads, which take turns
// on one connection rather than sleep on SQLite's lock.
#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "store/database.hpp"

namespace regraft::store {

inline constexpr std::size_t kMaxDeliveryBytes = std::size_t{25} << 20U;

struct Delivery {
  std::string repo;
  std::string guid;
  std::string event;
  std::string body;
  std::int64_t id = 0;  // The store's.
};

// Compressed, which makes the checkpoints that deliveries wait for several times rarer.
class PackedDelivery {
 public:
  explicit PackedDelivery(Delivery delivery);

 private:
  friend class Inbox;
  Delivery packed_;
};

class Inbox {
 public:
  explicit Inbox(const std::string& file);

  // All are on disk when this returns, or none.
  void add(const std::vector<PackedDelivery>& deliveries);
  // The oldest, up to a few megabytes of them. Returns the last one's id.
  [[nodiscard]] std::optional<std::int64_t> visit_unread(
      const std::function<void(const Delivery&)>& visit);
  // Drops the bodies of those up to `id`.
  void mark_read(std::int64_t id);
  [[nodiscard]] std::int64_t count_unread();
  void prune(UnixTime received_before);

 private:
  std::mutex mutex_;
  Database database_;
};

}  // namespace regraft::store
