// Marks as they are shared, and how far they have been.
#pragma once

#include <string>

#include "model/decision.hpp"
#include "store/database.hpp"

namespace regraft::store {

// Of every branch.
[[nodiscard]] SharedDecisions load_all_marks(Database& database, const std::string& repository);
// As `save_mark`, but keeps the time at which it was made.
void save_shared_mark(Database& database, const std::string& repository,
                      const DecisionChange& change);

// The shared commit that the marks were last merged with, or empty.
[[nodiscard]] CommitId load_shared_state(Database& database, const std::string& repository);
void save_shared_state(Database& database, const std::string& repository, const CommitId& commit);

}  // namespace regraft::store
