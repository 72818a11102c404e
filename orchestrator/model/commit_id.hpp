// Commit ids.
#pragma once

#include <fmt/core.h>

#include <compare>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace regraft {

// A commit's full id in lower-case hexadecimal, or empty for none. It serves wherever text or a
// revision is wanted. The other way is explicit, so a branch's name cannot pass for an id: get one
// from git::Repository::resolve, or make one where git, a forge or the store has given it.
class CommitId {
 public:
  CommitId() = default;
  explicit CommitId(std::string_view hex) : hex_(hex) {}

  [[nodiscard]] const std::string& hex() const { return hex_; }
  [[nodiscard]] bool empty() const { return hex_.empty(); }
  operator const std::string&() const { return hex_; }  // NOLINT(*-explicit-*)
  operator std::string_view() const { return hex_; }    // NOLINT(*-explicit-*)

  friend auto operator<=>(const CommitId&, const CommitId&) = default;
  friend std::string operator+(const std::string& text, const CommitId& id) {
    return text + id.hex_;
  }
  friend std::string operator+(const CommitId& id, const std::string& text) {
    return id.hex_ + text;
  }

  template <class Json>
  friend void from_json(const Json& json, CommitId& id) {
    json.get_to(id.hex_);
  }

 private:
  std::string hex_;
};

// For people; JSON always carries the full id.
[[nodiscard]] inline std::string_view short_id(const CommitId& id) {
  return std::string_view(id).substr(0, 10);
}

}  // namespace regraft

template <>
struct std::hash<regraft::CommitId> : std::hash<std::string> {};
