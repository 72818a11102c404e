#include "store/upkeep.hpp"

#include "store/columns.hpp"

namespace regraft::store {

void copy_database(Database& database, const std::string& file) {
  database.execute("VACUUM INTO ?", file);
}

std::vector<std::int64_t> runs_with_logs_before(Database& database, UnixTime time) {
  return all_ids(database.query(R"(
    SELECT id FROM runs
    WHERE started_at < ? AND (finished_at IS NOT NULL OR alive_until < unixepoch())
      AND EXISTS (SELECT 1 FROM platform_runs p JOIN batches b ON b.platform_run_id = p.id
                  JOIN log_chunks c ON c.batch_id = b.id WHERE p.run_id = runs.id))",
                                time));
}

std::vector<std::int64_t> expendable_runs_before(Database& database, UnixTime time) {
  return all_ids(database.query(R"(
    SELECT id FROM runs
    WHERE started_at < ? AND (finished_at IS NOT NULL OR alive_until < unixepoch())
      AND NOT EXISTS (SELECT 1 FROM backports WHERE run_id = runs.id)
      AND id NOT IN (SELECT max(r.id) FROM runs r JOIN platform_runs p ON p.run_id = r.id
                     WHERE r.branch <> '' GROUP BY r.repository_id, r.branch, p.platform))",
                                time));
}

void delete_logs(Database& database, std::int64_t run) {
  database.execute(R"(
    DELETE FROM log_chunks WHERE batch_id IN (
      SELECT b.id FROM platform_runs p JOIN batches b ON b.platform_run_id = p.id
      WHERE p.run_id = ?))",
                   run);
}

void delete_run(Database& database, std::int64_t run) {
  database.execute("DELETE FROM runs WHERE id = ?", run);
}

void delete_unused_signatures(Database& database) {
  database.execute(
      "DELETE FROM signatures "
      "WHERE NOT EXISTS (SELECT 1 FROM failures WHERE signature_id = signatures.id)");
}

}  // namespace regraft::store
