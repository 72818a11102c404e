#include "store/imports.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"
#include "results/layout.hpp"
#include "results/places.hpp"
#include "store/attempt_rows.hpp"
#include "triage/interpret.hpp"

namespace regraft::store {
namespace {

// Spares a search of the parent table for each row that is added. Only for code that deletes
// nothing, and refers only to rows that it has read or added in the same transaction. Unlike the
// pragma this works within a transaction; no query may be under way, and all are prepared again.
class ForeignKeysOff {
 public:
  explicit ForeignKeysOff(Database& database)
      : handle_(database.handle()),
        were_on_(static_cast<int>(database.integer("PRAGMA foreign_keys").value())) {
    if (!set(0)) throw external_error("SQLite cannot suspend its checks of foreign keys");
  }
  ForeignKeysOff(const ForeignKeysOff&) = delete;
  ForeignKeysOff& operator=(const ForeignKeysOff&) = delete;
  // It fails only for an option that SQLite does not know, which the constructor has ruled out.
  ~ForeignKeysOff() { static_cast<void>(set(were_on_)); }

 private:
  [[nodiscard]] bool set(int on) {
    return sqlite3_db_config(handle_, SQLITE_DBCONFIG_ENABLE_FKEY, on, nullptr) == SQLITE_OK;
  }

  sqlite3* handle_;
  int were_on_;
};

// For fewer results, the checks cost less than preparing the statements again.
constexpr std::size_t kManyResults = 5000;

}  // namespace

std::vector<ImportedPart> imported_parts(Database& database, RunId run) {
  Query row = database.query(
      "SELECT name, attempt, number, total, doubts FROM imported_parts WHERE run_id = ?"
      " ORDER BY id",
      run);
  std::vector<ImportedPart> parts;
  while (row.next()) {
    parts.push_back({row.text(0), row.text(1), row.as<int>(2), row.as<int>(3)});
    const std::string doubts = row.text(4);
    for (const std::string_view doubt : split_lines(doubts)) {
      parts.back().doubts.emplace_back(doubt);
    }
  }
  return parts;
}

void add_imported_part(Database& database, RunId run, const ImportedPart& part) {
  std::string doubts;
  for (const std::string& doubt : part.doubts) (doubts += replace_all(doubt, "\n", " ")) += '\n';
  database.execute(
      "INSERT INTO imported_parts (run_id, name, attempt, number, total, doubts)"
      " VALUES (?, ?, ?, ?, ?, ?)",
      run, part.name, part.attempt, part.number, part.total, doubts);
}

std::string upload_digest(Database& database, RunId run) {
  Query row = database.query("SELECT upload_digest FROM runs WHERE id = ?", run);
  return row.next() ? row.text(0) : std::string();
}

void set_upload_digest(Database& database, RunId run, const std::string& digest) {
  database.execute("UPDATE runs SET upload_digest = ? WHERE id = ?", digest, run);
}

void reopen_import(Database& database, RunId run, const RunHeader& header) {
  database.execute(
      "UPDATE runs SET base = ?2, url = iif(?3 = '', url, ?3), trusted = trusted AND ?4,"
      " finished_at = NULL WHERE id = ?1",
      run, header.base, header.url, header.trusted);
  database.execute("DELETE FROM omissions WHERE run_id = ?", run);
  // A trigger indexes all its failures each time it finishes.
  database.execute(
      "DELETE FROM failure_search WHERE rowid IN (SELECT f.id FROM platform_runs p"
      " CROSS JOIN failures f ON f.platform_run_id = p.id WHERE p.run_id = ?)",
      run);
}

ImportedAttempts::ImportedAttempts(Database& database, RunId run, const std::string& platform)
    : database_(database),
      repository_(database.integer("SELECT repository_id FROM runs WHERE id = ?", run).value()),
      platform_run_(database
                        .integer("SELECT id FROM platform_runs WHERE run_id = ? AND platform = ?",
                                 run, platform)
                        .value()) {}

std::uint32_t ImportedAttempts::resume(const std::string& suite, const std::string& part,
                                       std::string_view id, std::int64_t& test) {
  std::string owner;
  {
    Query last = database_.query(
        "SELECT b.part, a.sequence FROM attempts a CROSS JOIN batches b ON b.id = a.batch_id"
        " WHERE a.platform_run_id = ? AND a.test_id = ? AND a.side = Side::kHead"
        " ORDER BY a.sequence DESC LIMIT 1",
        platform_run_, test);
    if (!last.next()) return 0;
    owner = last.text(0);
    if (owner == part) return last.as<std::uint32_t>(1) + 1;
  }
  if (results::comes_earlier(part, owner)) {
    const std::int64_t theirs =
        test_row(database_, repository_, suite, results::namesake_in(id, owner));
    // A report may have a test of that very name, which then stays as it is.
    if (!database_.integer("SELECT 1 FROM attempts WHERE platform_run_id = ? AND test_id = ?",
                           platform_run_, theirs)) {
      database_.execute("UPDATE attempts SET test_id = ? WHERE platform_run_id = ? AND test_id = ?",
                        theirs, platform_run_, test);
      database_.execute("UPDATE failures SET test_id = ? WHERE platform_run_id = ? AND test_id = ?",
                        theirs, platform_run_, test);
      return 0;
    }
  }
  const std::string mine = results::namesake_in(id, part);
  test = test_row(database_, repository_, suite, mine);
  return resume(suite, part, mine, test);
}

void ImportedAttempts::add(const Batch& batch, const std::string& part,
                           const results::Table& results, std::span<const std::string> signatures) {
  const auto id_of = [&](std::size_t test) { return results.id(static_cast<std::uint32_t>(test)); };
  database_.execute("UPDATE batches SET part = ? WHERE id = ?", part, batch.id);
  std::optional<ForeignKeysOff> unchecked;
  if (results.rows.size() >= kManyResults) unchecked.emplace(database_);
  std::vector<std::int64_t> tests =
      test_rows(database_, repository_, batch.suite, results.tests(), id_of);
  std::vector<std::uint32_t> sequences(tests.size());
  if (database_.integer("SELECT 1 FROM batches WHERE platform_run_id = ? AND suite = ? AND id != ?",
                        platform_run_, batch.suite, batch.id)) {
    for (std::size_t test = 0; test < tests.size(); ++test) {
      sequences[test] = resume(batch.suite, part, id_of(test), tests[test]);
    }
  }

  std::vector<std::uint32_t> next = sequences;
  auto signature = signatures.begin();
  for (const results::Table::Row& row : results.rows) {
    const Outcome outcome = row.outcome;
    const std::uint32_t sequence = next[row.test]++;
    if (!triage::went_wrong(outcome)) continue;
    database_.execute(
        "INSERT INTO failures (platform_run_id, test_id, side, sequence, outcome, batch_id,"
        " signature_id, message, never_ran) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        platform_run_, tests[row.test], batch.side, sequence, outcome, batch.id,
        signature_row(database_, repository_, *signature++), results.message(row),
        row.never_ran != 0);
  }

  std::vector<std::uint32_t> order = std::move(next);
  order.resize(results.rows.size());
  std::iota(order.begin(), order.end(), 0);
  const auto key = [&](std::uint32_t at) { return std::pair(tests[results.rows[at].test], at); };
  if (!std::ranges::is_sorted(order, {}, key)) std::ranges::sort(order, {}, key);
  constexpr std::size_t kRowsHeld = 4096;
  std::vector<AttemptRow> rows;
  for (const std::uint32_t at : order) {
    const results::Table::Row& row = results.rows[at];
    rows.push_back(
        {tests[row.test], sequences[row.test]++, static_cast<int>(row.outcome), row.milliseconds});
    if (rows.size() < kRowsHeld) continue;
    add_attempt_rows(database_, platform_run_, batch, rows);
    rows.clear();
  }
  add_attempt_rows(database_, platform_run_, batch, rows);
}

ImportedAttempts::Totals ImportedAttempts::totals() const {
  Query row = database_.query(R"(
      SELECT count(*) FILTER (WHERE sequence = 0),
        count(*) FILTER (WHERE outcome = Outcome::kSkipped AND sequence = 0 AND NOT EXISTS (
          SELECT 1 FROM attempts later
          WHERE later.platform_run_id = ?1 AND later.test_id = a.test_id
            AND later.outcome != Outcome::kSkipped))
      FROM attempts a WHERE platform_run_id = ?1)",
                              platform_run_);
  return row.next() ? Totals{row.as<int>(0), row.as<int>(1)} : Totals{};
}

void ImportedAttempts::for_each_troubled(const Visit& visit) const {
  Query test = database_.query(
      "SELECT t.id, t.suite, t.name FROM failures f CROSS JOIN tests t ON t.id = f.test_id"
      " WHERE f.platform_run_id = ? GROUP BY f.test_id",
      platform_run_);
  Query row = database_.prepare(R"(
      SELECT a.outcome, f.message, f.never_ran, s.text FROM attempts a
      LEFT JOIN failures f USING (platform_run_id, test_id, side, sequence)
      LEFT JOIN signatures s ON s.id = f.signature_id
      WHERE a.platform_run_id = ? AND a.test_id = ? AND a.side = Side::kHead
      ORDER BY a.sequence)");
  while (test.next()) {
    std::vector<ImportedAttempt> attempts;
    for (row.bind(platform_run_, test.integer(0)); row.next();) {
      attempts.push_back({{{}, row.as<Outcome>(0), {}, row.text(1), row.as<bool>(2)}, row.text(3)});
    }
    visit(test.text(1), test.text(2), std::move(attempts));
  }
}

}  // namespace regraft::store
