// The row id behind the name of a repository.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/database.hpp"

namespace regraft::store {

[[nodiscard]] std::optional<std::int64_t> find_repository(Database& database,
                                                          std::string_view name);
// Adds it if need be.
[[nodiscard]] std::int64_t repository_id(Database& database, std::string_view name);
[[nodiscard]] std::vector<std::string> repository_names(Database& database);
// Keeps its rows under the new name, which no other repository may have.
void rename_repository(Database& database, std::string_view from, std::string_view to);

}  // namespace regraft::store
