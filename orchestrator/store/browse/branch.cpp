#include "store/browse/branch.hpp"

#include "store/columns.hpp"

namespace regraft::store {

std::string commit_title(Database& database, RowId repository, const CommitId& commit) {
  Query row = database.query(R"(
      SELECT title FROM runs INDEXED BY runs_by_head
      WHERE repository_id = ? AND head = ? AND title != '' ORDER BY id DESC LIMIT 1)",
                             repository, commit);
  return row.next() ? row.text(0) : "";
}

std::vector<RowId> tests_named(Database& database, const std::string& part) {
  return all_ids(
      database.query("SELECT id FROM tests WHERE instr(lower(name), lower(?)) ORDER BY id", part));
}

}  // namespace regraft::store
