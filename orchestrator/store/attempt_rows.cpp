#include "store/attempt_rows.hpp"

#include <string>
#include <utility>

#include "base/text.hpp"

namespace regraft::store {
namespace {

// Starting a statement costs more than the row that it adds, so one statement adds this many.
constexpr std::size_t kRowsAtOnce = 32;

std::string repeated(const std::string& row, std::size_t times) {
  return join(std::vector(times, row), ", ");
}

// Takes rows from the front of `rows` while there are `kRows` of them.
template <std::size_t kRows>
void insert_attempts(Database& database, std::int64_t platform_run, const Batch& batch,
                     std::span<const AttemptRow>& rows) {
  // OR FAIL leaves undoing to the transaction, so the statement keeps no copies of pages.
  static const std::string kSql =
      "INSERT OR FAIL INTO attempts (platform_run_id, side, batch_id, test_id, sequence, outcome,"
      " duration_ms) VALUES " +
      repeated("(?1, ?2, ?3, ?, ?, ?, ?)", kRows);
  const auto insert_front = [&]<std::size_t... kAt>(std::index_sequence<kAt...>) {
    database.execute(kSql, platform_run, batch.side, batch.id, rows[kAt / 4][kAt % 4]...);
  };
  for (; rows.size() >= kRows; rows = rows.subspan(kRows)) {
    insert_front(std::make_index_sequence<4 * kRows>());
  }
}

// Adds `kRows` tests from `first`. True if all were new: their rows then end at the last one added.
template <std::size_t kRows>
bool insert_tests(Database& database, std::int64_t repository, std::string_view suite,
                  std::size_t first, const std::function<std::string_view(std::size_t)>& name_of) {
  static const std::string kSql =
      "INSERT OR IGNORE INTO tests (repository_id, suite, name) VALUES " +
      repeated("(?1, ?2, ?)", kRows);
  return [&]<std::size_t... kAt>(std::index_sequence<kAt...>) {
    return database.execute(kSql, repository, suite, name_of(first + kAt)...) == kRows;
  }(std::make_index_sequence<kRows>());
}

}  // namespace

std::vector<std::int64_t> test_rows(Database& database, std::int64_t repository,
                                    std::string_view suite, std::size_t count,
                                    const std::function<std::string_view(std::size_t)>& name_of) {
  std::vector<std::int64_t> rows;
  rows.reserve(count);
  // New tests come together, and for those a search first would be wasted.
  for (bool expect_new = false; rows.size() < count;) {
    const std::size_t at = rows.size();
    if (expect_new && count - at >= kRowsAtOnce &&
        insert_tests<kRowsAtOnce>(database, repository, suite, at, name_of)) {
      const std::int64_t first = database.last_row_id() + 1 - std::int64_t{kRowsAtOnce};
      for (std::int64_t row = first; row <= database.last_row_id(); ++row) rows.push_back(row);
      continue;
    }
    const auto known =
        database.integer("SELECT id FROM tests WHERE repository_id = ? AND name = ? AND suite = ?",
                         repository, name_of(at), suite);
    expect_new = !known && insert_tests<1>(database, repository, suite, at, name_of);
    rows.push_back(expect_new ? database.last_row_id() : known.value());
  }
  return rows;
}

std::int64_t test_row(Database& database, std::int64_t repository, std::string_view suite,
                      std::string_view name) {
  return test_rows(database, repository, suite, 1, [&](std::size_t) { return name; }).front();
}

std::int64_t signature_row(Database& database, std::int64_t repository, std::string_view text) {
  if (const auto known = database.integer(
          "SELECT id FROM signatures WHERE repository_id = ? AND text = ?", repository, text)) {
    return *known;
  }
  database.execute("INSERT INTO signatures (repository_id, text) VALUES (?, ?)", repository, text);
  return database.last_row_id();
}

void add_attempt_rows(Database& database, std::int64_t platform_run, const Batch& batch,
                      std::span<const AttemptRow> rows) {
  insert_attempts<kRowsAtOnce>(database, platform_run, batch, rows);
  insert_attempts<1>(database, platform_run, batch, rows);
}

}  // namespace regraft::store
