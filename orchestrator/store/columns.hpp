// Lists of values, out of SQL and into it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/database.hpp"

namespace regraft::store {

// The first column of every row.
[[nodiscard]] std::vector<std::int64_t> all_ids(Query query);
[[nodiscard]] std::vector<std::string> all_texts(Query query);
[[nodiscard]] std::vector<CommitId> all_commits(Query query);

// For SQL's `json_each`.
[[nodiscard]] std::string json_array_of(const std::vector<std::int64_t>& ids);

}  // namespace regraft::store
