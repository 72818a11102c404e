#include "store/inbox.hpp"

#include "base/compress.hpp"
#include "store/open.hpp"

namespace regraft::store {
namespace {

// Deliveries wait while a batch is read, so it is kept short.
constexpr std::size_t kUnreadBatchBytes = std::size_t{2} << 20U;

}  // namespace

PackedDelivery::PackedDelivery(Delivery delivery) : packed_(std::move(delivery)) {
  packed_.body = compress(packed_.body);
}

Inbox::Inbox(const std::string& file) : database_(open(file, inbox_schema())) {
  // Debian's SQLite overwrites what is deleted, which would write every body a second time.
  database_.execute_script("PRAGMA secure_delete = OFF");
}

void Inbox::add(const std::vector<PackedDelivery>& deliveries) {
  const std::scoped_lock lock(mutex_);
  database_.execute_script("PRAGMA synchronous = FULL");
  Transaction transaction(database_);
  for (const PackedDelivery& each : deliveries) {
    const Delivery& delivery = each.packed_;
    database_.execute(
        "INSERT INTO deliveries (repo, guid, event, received_at, body) VALUES (?, ?, ?, ?, ?)",
        delivery.repo, delivery.guid, delivery.event, now(), Blob{delivery.body});
  }
  transaction.commit();
}

std::optional<std::int64_t> Inbox::visit_unread(const std::function<void(const Delivery&)>& visit) {
  std::vector<Delivery> deliveries;
  {
    const std::scoped_lock lock(mutex_);
    Query rows = database_.query(
        "SELECT repo, guid, event, body, id FROM deliveries WHERE body IS NOT NULL ORDER BY id "
        "LIMIT 200");
    for (std::size_t bytes = 0; bytes < kUnreadBatchBytes && rows.next();) {
      deliveries.push_back(
          {rows.text(0), rows.text(1), rows.text(2), rows.text(3), rows.integer(4)});
      bytes += deliveries.back().body.size();
    }
  }
  if (deliveries.empty()) return std::nullopt;
  for (Delivery delivery : deliveries) {
    delivery.body = decompress(delivery.body, kMaxDeliveryBytes);
    visit(delivery);
  }
  return deliveries.back().id;
}

void Inbox::mark_read(std::int64_t id) {
  const std::scoped_lock lock(mutex_);
  // Losing this only has them read again, so it is not worth a sync that deliveries would wait for.
  database_.execute_script("PRAGMA synchronous = NORMAL");
  database_.execute(
      "UPDATE deliveries INDEXED BY unread_deliveries SET body = NULL "
      "WHERE body IS NOT NULL AND id <= ?",
      id);
}

std::int64_t Inbox::count_unread() {
  const std::scoped_lock lock(mutex_);
  return database_.integer("SELECT count(*) FROM deliveries WHERE body IS NOT NULL").value_or(0);
}

void Inbox::prune(UnixTime received_before) {
  const std::scoped_lock lock(mutex_);
  database_.execute("DELETE FROM deliveries WHERE body IS NULL AND received_at < ?",
                    received_before);
}

}  // namespace regraft::store
