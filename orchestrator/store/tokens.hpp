// Tokens for the API. The store sees only their digests.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "store/database.hpp"

namespace regraft::store {

struct ApiToken {
  std::string name;
  std::vector<std::string> scopes{};
  std::string repo{};  // Empty: all of them.
  UnixTime created_at = 0;
  std::optional<UnixTime> expires_at{};
};

// False where the name is taken.
[[nodiscard]] bool add_token(Database& database, const ApiToken& token, const std::string& digest);
// False where there is none of that name.
[[nodiscard]] bool remove_token(Database& database, const std::string& name);
[[nodiscard]] std::optional<ApiToken> find_token(Database& database, const std::string& digest);
[[nodiscard]] std::vector<ApiToken> list_tokens(Database& database);

}  // namespace regraft::store
