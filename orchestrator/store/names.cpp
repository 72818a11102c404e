#include "store/names.hpp"

namespace regraft::store {

std::optional<std::int64_t> find_repository(Database& database, std::string_view name) {
  return database.integer("SELECT id FROM repositories WHERE name = ?", name);
}

std::int64_t repository_id(Database& database, std::string_view name) {
  if (const auto known = find_repository(database, name)) return *known;
  database.execute("INSERT INTO repositories (name) VALUES (?) ON CONFLICT DO NOTHING", name);
  return find_repository(database, name).value();
}

std::vector<std::string> repository_names(Database& database) {
  std::vector<std::string> names;
  for (Query row = database.query("SELECT name FROM repositories ORDER BY name"); row.next();) {
    names.push_back(row.text(0));
  }
  return names;
}

void rename_repository(Database& database, std::string_view from, std::string_view to) {
  database.execute("UPDATE repositories SET name = ? WHERE name = ?", to, from);
}

}  // namespace regraft::store
