#include "store/sharing.hpp"

#include "store/backports.hpp"
#include "store/names.hpp"

namespace regraft::store {

SharedDecisions load_all_marks(Database& database, const std::string& repository) {
  SharedDecisions marks;
  Query rows = database.query(
      "SELECT onto, commit_id, mark, note, marked_by, created_at FROM marks WHERE repository_id = "
      "?",
      find_repository(database, repository));
  while (rows.next()) {
    marks[{false, rows.text(0), rows.commit(1)}] = {
        rows.as<Mark>(2), rows.text(3), {}, rows.text(4), rows.integer(5)};
  }
  return marks;
}

void save_shared_mark(Database& database, const std::string& repository,
                      const DecisionChange& change) {
  const auto& [key, decision] = change;
  std::optional<StoredMark> mark;
  if (decision) mark = StoredMark{decision->mark, decision->note, decision->by};
  save_mark(database, repository, key.onto, key.commit, mark);
  if (!decision) return;
  database.execute(
      "UPDATE marks SET created_at = ? WHERE repository_id = ? AND onto = ? AND commit_id = ?",
      decision->at, repository_id(database, repository), key.onto, key.commit);
}

CommitId load_shared_state(Database& database, const std::string& repository) {
  Query row = database.query("SELECT commit_id FROM shared_states WHERE repository_id = ?",
                             find_repository(database, repository));
  return row.next() ? row.commit(0) : CommitId();
}

void save_shared_state(Database& database, const std::string& repository, const CommitId& commit) {
  database.execute("INSERT OR REPLACE INTO shared_states (repository_id, commit_id) VALUES (?, ?)",
                   repository_id(database, repository), commit);
}

}  // namespace regraft::store
