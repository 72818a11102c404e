// A thin, checked wrapper of SQLite. A connection and its statements serve one thread at a time.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "model/commit_id.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace regraft::store {

struct Blob {
  std::string_view bytes;
};

// A prepared statement with its values bound. It must not outlive its Database.
class Query {
 public:
  Query(Query&& other) noexcept;
  Query& operator=(Query&&) = delete;
  ~Query();

  // Starts again with new values, which are copied: the fast way to insert many rows.
  template <class... Values>
  Query& bind(const Values&... values) {
    restart(sizeof...(values));
    [[maybe_unused]] int index = 0;
    (bind_one(++index, values), ...);
    return *this;
  }

  // Moves to the next row; false after the last.
  [[nodiscard]] bool next();
  // Runs to the end.
  void run();

  // Columns of the current row, from 0. NULL reads as zero or empty.
  [[nodiscard]] bool is_null(int column) const;
  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] std::optional<std::int64_t> optional_integer(int column) const {
    return is_null(column) ? std::nullopt : std::optional(integer(column));
  }
  [[nodiscard]] double real(int column) const;
  [[nodiscard]] std::string text(int column) const;  // Also a blob's bytes.
  template <class T>
  [[nodiscard]] T as(int column) const {  // An enumeration, bool or narrower integer.
    return static_cast<T>(integer(column));
  }
  [[nodiscard]] CommitId commit(int column) const { return CommitId(text(column)); }

 private:
  friend class Database;
  Query(sqlite3_stmt* statement, sqlite3_stmt** home) : statement_(statement), home_(home) {}

  void restart(int values);
  void bind_integer(int index, std::int64_t value);
  void bind_one(int index, std::nullopt_t);
  void bind_one(int index, double value);
  void bind_one(int index, std::string_view value);
  void bind_one(int index, Blob value);
  template <class T>
    requires std::integral<T> || std::is_enum_v<T>
  void bind_one(int index, T value) {
    bind_integer(index, static_cast<std::int64_t>(value));
  }
  template <class T>
  void bind_one(int index, const std::optional<T>& value) {
    value ? bind_one(index, *value) : bind_one(index, std::nullopt);
  }

  sqlite3_stmt* statement_;
  sqlite3_stmt** home_;  // The cache slot that takes the statement back.
};

class Database {
 public:
  // A bare connection, creating the file if need be. Stores are opened through store/open.hpp.
  explicit Database(const std::string& file);
  Database(Database&& other) noexcept;
  Database& operator=(Database&&) = delete;
  ~Database();

  // Statements are prepared once and kept, so `sql` must not be built from data. It names
  // enumerations as store/sql_names.hpp says.
  [[nodiscard]] Query prepare(std::string_view sql);

  template <class... Values>
  [[nodiscard]] Query query(std::string_view sql, const Values&... values) {
    Query prepared = prepare(sql);
    prepared.bind(values...);
    return prepared;
  }

  // Returns the number of rows changed.
  template <class... Values>
  std::int64_t execute(std::string_view sql, const Values&... values) {
    query(sql, values...).run();
    return changes();
  }

  // The first column of the first row, unless there is none or it is NULL. With RETURNING, the
  // statement runs to its end.
  template <class... Values>
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view sql, const Values&... values) {
    return first_integer(query(sql, values...));
  }

  // Several statements, with no values.
  void execute_script(const std::string& sql);

  [[nodiscard]] std::int64_t last_row_id() const;
  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] sqlite3* handle() const { return handle_; }

 private:
  [[nodiscard]] std::int64_t changes() const;
  [[nodiscard]] static std::optional<std::int64_t> first_integer(Query query);

  std::string file_;
  sqlite3* handle_ = nullptr;
  std::map<std::string, sqlite3_stmt*, std::less<>> idle_statements_;
};

// Takes the write lock at once, waiting for other writers, and rolls back unless committed.
// Inside another transaction it is a savepoint.
class Transaction {
 public:
  explicit Transaction(Database& database);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  Database& database_;
  bool nested_;
  bool open_ = true;
};

}  // namespace regraft::store
