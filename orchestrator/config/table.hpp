// Strict reading of TOML. Every error names the file, the line and the key, and a key that nobody
// asked for is an error too.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/time.hpp"

namespace regraft::config {

inline constexpr std::size_t kMaxConfigBytes = std::size_t{1} << 20U;

class Table {
 public:
  using Reader = std::function<void(Table&)>;

  // Parses a file's bytes and hands its root to `reader`.
  static void read(std::string bytes, const std::string& file, const Reader& reader);

  // Each leaves `value` as it is when the key is absent.
  void get(std::string_view key, std::string& value);
  void get(std::string_view key, bool& value);
  void get(std::string_view key, Duration& value);  // Positive.
  void get(std::string_view key, std::vector<std::string>& value);
  void get(std::string_view key, int& value, int least, int most);
  // Environment variables; numbers and booleans count as their text.
  void get(std::string_view key, std::map<std::string, std::string>& value);

  // An http or https address with no credentials, query or final slash. Anything else in `value`,
  // be it the default, is reported as `problem`.
  void get_address(std::string_view key, std::string& value, std::string_view problem);

  // The key's position in `names`, or nothing when it is absent.
  [[nodiscard]] std::optional<std::size_t> choice(std::string_view key,
                                                  const std::vector<std::string>& names);
  // An absent key is reported once the table has been read; until then it reads as empty.
  void require(std::string_view key);
  [[nodiscard]] std::string required(std::string_view key);  // A string that is not blank.
  [[nodiscard]] bool has(std::string_view key) const;
  // Names become folders, labels and parts of commands, so they keep to plain characters.
  void check_name(std::string_view key, std::string_view name) const;

  void table(std::string_view key, const Reader& reader);  // [key]
  // Each [key.NAME], in the file's order.
  void named_tables(std::string_view key,
                    const std::function<void(const std::string&, Table&)>& reader);
  void table_array(std::string_view key, const Reader& reader);  // Each [[key]].

  // An input error at the key's line, or at this table's where the key is empty or absent.
  [[nodiscard]] Error error(std::string_view key, std::string_view problem) const;

 private:
  struct State;
  explicit Table(State& state) : state_(state) {}
  State& state_;
};

}  // namespace regraft::config
