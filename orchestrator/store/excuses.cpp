#include "store/excuses.hpp"

namespace regraft::store {

void add_waiver(Database& database, RunId run, const TestVerdict& test, const Waiver& waiver) {
  Transaction transaction(database);
  database.execute(
      "INSERT INTO waivers (test_id, head, platform, signature, author, reason, created_at)"
      " SELECT t.id, r.head, ?, ?, ?, ?, ? FROM runs r JOIN tests t USING (repository_id)"
      " WHERE r.id = ? AND t.name = ? AND t.suite = ?",
      test.platform, test.signature, waiver.author, waiver.reason, waiver.created_at, run, test.id,
      test.suite);
  database.execute(
      "UPDATE verdicts SET excused = 1, waiver_id = ?1"
      " WHERE test_id = (SELECT test_id FROM waivers WHERE id = ?1) AND platform_run_id ="
      " (SELECT id FROM platform_runs WHERE run_id = ?2 AND platform = ?3)",
      database.last_row_id(), run, test.platform);
  transaction.commit();
}

void add_quarantine(Database& database, std::int64_t test_row, const Quarantine& quarantine) {
  Transaction transaction(database);
  database.execute(
      "UPDATE quarantines SET expires_at = ?1 WHERE test_id = ?2 AND platform = ?3 AND expires_at "
      "> ?1",
      quarantine.created_at, test_row, quarantine.platform);
  database.execute(
      "INSERT INTO quarantines (test_id, platform, author, reason, created_at, expires_at)"
      " VALUES (?, ?, ?, ?, ?, ?)",
      test_row, quarantine.platform, quarantine.author, quarantine.reason, quarantine.created_at,
      quarantine.expires_at);
  transaction.commit();
}

std::int64_t lift_quarantine(Database& database, std::int64_t test_row, std::string_view platform) {
  return database.execute(
      "UPDATE quarantines SET expires_at = ?1 WHERE test_id = ?2 AND ?3 IN ('', platform)"
      " AND expires_at > ?1",
      now(), test_row, platform);
}

std::vector<Quarantine> quarantines(Database& database, std::string_view repository) {
  Query row = database.query(
      "SELECT t.name, t.suite, platform, author, reason, created_at, expires_at FROM quarantines q"
      " JOIN tests t ON t.id = q.test_id JOIN repositories o ON o.id = t.repository_id"
      " WHERE o.name = ? AND expires_at > ? ORDER BY expires_at, q.id",
      repository, now());
  std::vector<Quarantine> all;
  while (row.next()) {
    all.push_back({row.text(0), row.text(1), row.text(2), row.text(3), row.text(4), row.integer(5),
                   row.integer(6)});
  }
  return all;
}

}  // namespace regraft::store
