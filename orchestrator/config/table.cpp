#include "config/table.hpp"

#include <re2/re2.h>
#include <toml++/toml.h>

#include <algorithm>
#include <set>

#include "base/encoding.hpp"
#include "base/text.hpp"

namespace regraft::config {
namespace {

constexpr int kMaxKeyParts = 32;

// Where the string that opens at `at` ends.
std::size_t end_of_string(std::string_view text, std::size_t at) {
  const char quote = text[at];
  const std::string triple(3, quote);
  const std::string close = text.substr(at).starts_with(triple) ? triple : std::string(1, quote);
  for (at += close.size(); at < text.size() && !text.substr(at).starts_with(close); ++at) {
    if (quote == '"' && text[at] == '\\') ++at;
  }
  at += close.size();
  while (close == triple && at < text.size() && text[at] == quote) ++at;
  return at - 1;
}

// toml++ limits how deeply values nest but not dotted keys, and it frees tables recursively.
void check_key_depth(std::string_view text, const std::string& file) {
  int parts = 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (byte == '#') {
      at = std::min(text.find('\n', at), text.size()) - 1;
    } else if (byte == '"' || byte == '\'') {
      at = end_of_string(text, at);
    } else if (byte == '\n' || byte == ',' || byte == '=') {
      parts = 1;
    } else if (byte == '.' && ++parts > kMaxKeyParts) {
      throw input_error("{}:{}: a key has more than {} parts", file,
                        1 + std::ranges::count(text.substr(0, at), '\n'), kMaxKeyParts);
    }
  }
}

bool is_variable_name(std::string_view name) {
  const auto allowed = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, allowed);
}

}  // namespace

struct Table::State {
  const toml::table& table;
  const std::string& file;
  std::string path;  // "suite.unit"; empty at the root.
  std::set<std::string, std::less<>> known{};
  std::optional<Error> missing{};

  const toml::node* find(std::string_view key) {
    known.emplace(key);
    return table.get(key);
  }

  [[nodiscard]] std::string path_to(std::string_view key) const {
    return fmt::format("{}{}{}", path, path.empty() || key.empty() ? "" : ".", key);
  }

  [[nodiscard]] Error error(std::string_view key, std::string_view problem) const {
    const toml::node* node = table.get(key);
    const auto line = std::max(1U, (node != nullptr ? *node : table).source().begin.line);
    const std::string name = path_to(key);
    return input_error("{}:{}: {}{}{}", file, line, name, name.empty() ? "" : ": ", problem);
  }

  template <class T>
  std::optional<T> value(std::string_view key, std::string_view expected) {
    const toml::node* node = find(key);
    if (node == nullptr) return std::nullopt;
    if (!node->is<T>()) throw error(key, fmt::format("expected {}", expected));
    return node->value_exact<T>();
  }

  [[nodiscard]] std::string text(std::string_view key, std::string content) const {
    if (content.find('\0') != std::string::npos) throw error(key, "holds a NUL character");
    return content;
  }

  void read_child(std::string_view key, const toml::node& node, const Reader& reader) const {
    if (!node.is_table()) throw error(key, fmt::format("expected a table, [{}]", path_to(key)));
    State{*node.as_table(), file, path_to(key)}.read_with(reader);
  }

  // An unknown key is reported before a missing one, of which it is usually the misspelling.
  void read_with(const Reader& reader) {
    Table wrapper(*this);
    try {
      reader(wrapper);
    } catch (const Error&) {
      if (!missing) throw;
      throw Error(*missing);
    }
    for (const auto& [key, node] : table) {
      if (known.contains(key.str())) continue;
      throw error(key.str(), fmt::format("unknown key; the keys here are {}",
                                         join({known.begin(), known.end()}, ", ")));
    }
    if (missing) throw Error(*missing);
  }
};

void Table::read(std::string bytes, const std::string& file, const Reader& reader) {
  if (bytes.size() > kMaxConfigBytes) {
    throw input_error("{} is larger than the limit of {} bytes", file, kMaxConfigBytes);
  }
  const std::string text = replace_all(decode_text(std::move(bytes), file), "\r\n", "\n");
  check_key_depth(text, file);
  toml::table root;
  try {
    root = toml::parse(text);
  } catch (const toml::parse_error& problem) {
    throw input_error("{}:{}: not valid TOML: {}", file, problem.source().begin.line,
                      problem.description());
  }
  State{root, file, ""}.read_with(reader);
}

void Table::get(std::string_view key, std::string& value) {
  if (auto found = state_.value<std::string>(key, "a string in quotes")) {
    value = state_.text(key, std::move(*found));
  }
}

void Table::get(std::string_view key, bool& value) {
  value = state_.value<bool>(key, "true or false").value_or(value);
}

void Table::get(std::string_view key, Duration& value) {
  constexpr std::string_view kExpected = R"(a duration such as "90s", "10m" or "2h")";
  const auto text = state_.value<std::string>(key, kExpected);
  if (!text) return;
  const auto duration = parse_duration(*text);
  if (!duration || *duration <= Duration::zero()) {
    throw error(key, fmt::format("expected {}, not \"{}\"", kExpected, *text));
  }
  value = *duration;
}

void Table::get(std::string_view key, std::vector<std::string>& value) {
  const toml::node* node = state_.find(key);
  if (node == nullptr) return;
  const toml::array* array = node->as_array();
  if (array == nullptr || !(array->empty() || array->is_homogeneous(toml::node_type::string))) {
    throw error(key, R"(expected a list of strings, ["a", "b"])");
  }
  value.clear();
  for (const toml::node& item : *array) value.push_back(state_.text(key, item.ref<std::string>()));
}

void Table::get(std::string_view key, int& value, int least, int most) {
  const std::string expected = fmt::format("a whole number from {} to {}", least, most);
  const auto number = state_.value<std::int64_t>(key, expected);
  if (!number) return;
  if (*number < least || *number > most) throw error(key, "expected " + expected);
  value = static_cast<int>(*number);
}

void Table::get(std::string_view key, std::map<std::string, std::string>& value) {
  table(key, [&](Table& variables) {
    for (const auto& [name, node] : variables.state_.table) {
      if (!is_variable_name(name.str())) throw variables.error(name, "not a variable's name");
      std::string& text = value[std::string(name.str())];
      if (node.is_integer()) {
        text = std::to_string(node.ref<std::int64_t>());
      } else if (node.is_boolean()) {
        text = node.ref<bool>() ? "true" : "false";
      } else {
        variables.get(name, text);
      }
      variables.state_.known.emplace(name.str());
    }
  });
}

std::optional<std::size_t> Table::choice(std::string_view key,
                                         const std::vector<std::string>& names) {
  const auto text = state_.value<std::string>(key, "one of " + join(names, ", "));
  if (!text) return std::nullopt;
  const auto found = std::ranges::find(names, *text);
  if (found == names.end()) {
    throw error(key, fmt::format("\"{}\" is not one of {}", *text, join(names, ", ")));
  }
  return found - names.begin();
}

void Table::get_address(std::string_view key, std::string& value, std::string_view problem) {
  get(key, value);
  value.erase(value.find_last_not_of('/') + 1);
  if (!RE2::FullMatch(value, R"(https?://[^\s/@?#]+(/[^\s?#]*)?)")) throw error(key, problem);
}

void Table::require(std::string_view key) {
  if (!has(key) && !state_.missing) state_.missing = error(key, "this key is required");
}

std::string Table::required(std::string_view key) {
  require(key);
  std::string value;
  get(key, value);
  if (has(key) && trim(value).empty()) throw error(key, "must not be empty");
  return value;
}

bool Table::has(std::string_view key) const { return state_.table.contains(key); }

void Table::check_name(std::string_view key, std::string_view name) const {
  constexpr std::size_t kMaxNameBytes = 100;
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-' || letter == '.' ||
           letter == '+';
  };
  if (name.empty() || name.size() > kMaxNameBytes || name[0] == '-' || name[0] == '.' ||
      !std::ranges::all_of(name, plain)) {
    throw error(key, fmt::format("a name has up to {} letters, digits and \"_-.+\", and does not "
                                 "start with \"-\" or \".\"",
                                 kMaxNameBytes));
  }
}

void Table::table(std::string_view key, const Reader& reader) {
  if (const toml::node* node = state_.find(key)) state_.read_child(key, *node, reader);
}

void Table::named_tables(std::string_view key,
                         const std::function<void(const std::string&, Table&)>& reader) {
  if (const toml::node* node = state_.find(key); node != nullptr && !node->is_table()) {
    throw error(key, fmt::format("expected tables named like [{}.NAME]", state_.path_to(key)));
  }
  table(key, [&](Table& parent) {
    std::vector<std::pair<toml::source_position, std::string>> names;
    for (const auto& [name, node] : parent.state_.table) {
      if (!node.is_table()) {
        throw parent.error(name, fmt::format("belongs in a table named like [{}.NAME]", key));
      }
      names.emplace_back(node.source().begin, name.str());
    }
    std::ranges::sort(names, [](const auto& a, const auto& b) { return a.first < b.first; });
    for (const auto& entry : names) {
      parent.table(entry.second, [&](Table& child) { reader(entry.second, child); });
    }
  });
}

void Table::table_array(std::string_view key, const Reader& reader) {
  const toml::node* node = state_.find(key);
  if (node == nullptr) return;
  if (!node->is_array()) {
    throw error(key, fmt::format("expected tables written [[{}]]", state_.path_to(key)));
  }
  for (const toml::node& item : *node->as_array()) state_.read_child(key, item, reader);
}

Error Table::error(std::string_view key, std::string_view problem) const {
  return state_.error(key, problem);
}

}  // namespace regraft::config
