// Many reads that see one state of the database, and never make a writer wait.
#pragma once

#include "store/database.hpp"

namespace regraft::store {

class Snapshot {
 public:
  explicit Snapshot(Database& database);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot();

 private:
  Database& database_;
};

}  // namespace regraft::store
