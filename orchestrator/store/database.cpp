#include "store/database.hpp"

#include <sqlite3.h>

#include <utility>

#include "base/error.hpp"
#include "store/sql_names.hpp"

namespace regraft::store {
namespace {

// An ingest of millions of results holds the write lock for this order of time.
constexpr int kBusyTimeoutMs = 120'000;

// Every SQLite result passes through here.
void check_sqlite(sqlite3* handle, int result) {
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return;
  const char* file = sqlite3_db_filename(handle, "main");
  const std::string message =
      fmt::format("database {}: {}", file != nullptr ? file : "", sqlite3_errmsg(handle));
  throw Error(result == SQLITE_NOTADB ? Error::Kind::kInput : Error::Kind::kExternal, message);
}

void check_sqlite(sqlite3_stmt* statement, int result) {
  if (result != SQLITE_OK) check_sqlite(sqlite3_db_handle(statement), result);
}

// A refusal, once SQLite is in use, only costs speed. Its statistics take a process-wide lock at
// each allocation, and it would move the undo log of an insert of a few rows into a file. No
// larger limit will do: SQLite fails to move a log of 128 KiB or more, and says the disk is full.
bool tune_sqlite() {
  return sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0) == SQLITE_OK &&
         sqlite3_config(SQLITE_CONFIG_STMTJRNL_SPILL, -1) == SQLITE_OK;
}

// SQLite reads a null pointer as NULL, even with a length of 0.
const char* data_of(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

}  // namespace

Query::Query(Query&& other) noexcept
    : statement_(std::exchange(other.statement_, nullptr)), home_(other.home_) {}

Query::~Query() {
  if (statement_ == nullptr) return;
  // These only repeat the result of the last step, which was checked.
  sqlite3_reset(statement_);
  sqlite3_clear_bindings(statement_);
  sqlite3_finalize(std::exchange(*home_, statement_));
}

void Query::restart(int values) {
  sqlite3_reset(statement_);
  if (values != sqlite3_bind_parameter_count(statement_)) {
    throw external_error("{} values do not fit the statement {}", values, sqlite3_sql(statement_));
  }
}

void Query::bind_integer(int index, std::int64_t value) {
  check_sqlite(statement_, sqlite3_bind_int64(statement_, index, value));
}

void Query::bind_one(int index, std::nullopt_t) {
  check_sqlite(statement_, sqlite3_bind_null(statement_, index));
}

void Query::bind_one(int index, double value) {
  check_sqlite(statement_, sqlite3_bind_double(statement_, index, value));
}

void Query::bind_one(int index, std::string_view value) {
  check_sqlite(statement_, sqlite3_bind_text64(statement_, index, data_of(value), value.size(),
                                               SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Query::bind_one(int index, Blob value) {
  check_sqlite(statement_, sqlite3_bind_blob64(statement_, index, data_of(value.bytes),
                                               value.bytes.size(), SQLITE_TRANSIENT));
}

bool Query::next() {
  const int result = sqlite3_step(statement_);
  check_sqlite(statement_, result);
  return result == SQLITE_ROW;
}

void Query::run() {
  while (next()) {
  }
}

bool Query::is_null(int column) const {
  return sqlite3_column_type(statement_, column) == SQLITE_NULL;
}

std::int64_t Query::integer(int column) const { return sqlite3_column_int64(statement_, column); }

double Query::real(int column) const { return sqlite3_column_double(statement_, column); }

std::string Query::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  if (bytes == nullptr) {
    if (sqlite3_errcode(sqlite3_db_handle(statement_)) == SQLITE_NOMEM) throw std::bad_alloc();
    return {};
  }
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

Database::Database(const std::string& file) : file_(file) {
  [[maybe_unused]] static const bool kTuned = tune_sqlite();
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
  int result = sqlite3_open_v2(file.c_str(), &handle_, flags, nullptr);
  if (result == SQLITE_OK) result = sqlite3_busy_timeout(handle_, kBusyTimeoutMs);
  if (result != SQLITE_OK) {
    sqlite3_close(handle_);
    throw input_error("cannot open the database {}: {}", file, sqlite3_errstr(result));
  }
}

Database::Database(Database&& other) noexcept
    : file_(std::move(other.file_)),
      handle_(std::exchange(other.handle_, nullptr)),
      idle_statements_(std::exchange(other.idle_statements_, {})) {}

Database::~Database() {
  for (const auto& [sql, statement] : idle_statements_) sqlite3_finalize(statement);
  sqlite3_close_v2(handle_);
}

Query Database::prepare(std::string_view sql) {
  auto slot = idle_statements_.find(sql);
  if (slot == idle_statements_.end()) slot = idle_statements_.emplace(sql, nullptr).first;
  sqlite3_stmt* statement = std::exchange(slot->second, nullptr);
  if (statement == nullptr) {
    const std::string text = expand_names(sql);
    check_sqlite(handle_, sqlite3_prepare_v3(handle_, text.data(), static_cast<int>(text.size()),
                                             SQLITE_PREPARE_PERSISTENT, &statement, nullptr));
  }
  return {statement, &slot->second};
}

void Database::execute_script(const std::string& sql) {
  check_sqlite(handle_, sqlite3_exec(handle_, sql.c_str(), nullptr, nullptr, nullptr));
}

std::int64_t Database::last_row_id() const { return sqlite3_last_insert_rowid(handle_); }

std::int64_t Database::changes() const { return sqlite3_changes64(handle_); }

std::optional<std::int64_t> Database::first_integer(Query query) {
  if (!query.next()) return std::nullopt;
  const auto value = query.is_null(0) ? std::nullopt : std::optional(query.integer(0));
  // A write commits at its last step, which can still fail.
  if (sqlite3_stmt_readonly(query.statement_) == 0) query.run();
  return value;
}

Transaction::Transaction(Database& database)
    : database_(database), nested_(sqlite3_get_autocommit(database.handle()) == 0) {
  database_.execute(nested_ ? "SAVEPOINT nested" : "BEGIN IMMEDIATE");
}

Transaction::~Transaction() {
  // This fails only where SQLite has already rolled back by itself, as on a full disk.
  if (open_) {
    sqlite3_exec(database_.handle(), nested_ ? "ROLLBACK TO nested; RELEASE nested" : "ROLLBACK",
                 nullptr, nullptr, nullptr);
  }
}

void Transaction::commit() {
  database_.execute(nested_ ? "RELEASE nested" : "COMMIT");
  open_ = false;
}

}  // namespace regraft::store
