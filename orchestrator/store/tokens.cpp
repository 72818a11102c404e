#include "store/tokens.hpp"

#include "base/text.hpp"

namespace regraft::store {
namespace {

ApiToken read_token(const Query& row) {
  ApiToken token{.name = row.text(0), .repo = row.text(2), .created_at = row.integer(3)};
  const std::string scopes = row.text(1);
  for (const std::string_view scope : split_words(scopes)) token.scopes.emplace_back(scope);
  if (!row.is_null(4)) token.expires_at = row.integer(4);
  return token;
}

}  // namespace

bool add_token(Database& database, const ApiToken& token, const std::string& digest) {
  return database.execute(
             "INSERT INTO api_tokens (name, digest, scopes, repo, created_at, expires_at) "
             "VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (name) DO NOTHING",
             token.name, digest, join(token.scopes, " "), token.repo, token.created_at,
             token.expires_at) > 0;
}

bool remove_token(Database& database, const std::string& name) {
  return database.execute("DELETE FROM api_tokens WHERE name = ?", name) > 0;
}

std::optional<ApiToken> find_token(Database& database, const std::string& digest) {
  Query row = database.query(
      "SELECT name, scopes, repo, created_at, expires_at FROM api_tokens WHERE digest = ?", digest);
  if (!row.next()) return std::nullopt;
  return read_token(row);
}

std::vector<ApiToken> list_tokens(Database& database) {
  std::vector<ApiToken> tokens;
  Query rows = database.query(
      "SELECT name, scopes, repo, created_at, expires_at FROM api_tokens ORDER BY name");
  while (rows.next()) tokens.push_back(read_token(rows));
  return tokens;
}

}  // namespace regraft::store
