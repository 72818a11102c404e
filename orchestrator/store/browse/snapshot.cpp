#include "store/browse/snapshot.hpp"

#include <sqlite3.h>

namespace regraft::store {

Snapshot::Snapshot(Database& database) : database_(database) {
  // A test's history touches a page of every run, and mapped pages need no copying.
  database_.execute_script("PRAGMA mmap_size = 2000000000");
  database_.execute("BEGIN DEFERRED");
}

// This fails only where an error has already ended the transaction, and nothing was written.
Snapshot::~Snapshot() { sqlite3_exec(database_.handle(), "ROLLBACK", nullptr, nullptr, nullptr); }

}  // namespace regraft::store
