// The commands that people type in comments. docs/service.md lists the forms. No I/O.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace regraft::service {

inline constexpr std::size_t kMaxCommands = 20;       // In one comment.
inline constexpr std::size_t kMaxTargets = 20;        // In one command.
inline constexpr std::size_t kMaxNamedChanges = 100;  // For one target.

struct BackportOrder {
  std::string target;                  // Empty: those of the pull request's labels.
  std::vector<std::string> changes{};  // Commit ids and "#123". None: this pull request.
  bool with_prerequisites = false;
  bool with_follow_ups = false;

  friend bool operator==(const BackportOrder&, const BackportOrder&) = default;
};

struct WaiveOrder {
  std::string test;
  std::string reason;
};

struct Commands {
  std::vector<BackportOrder> backports{};  // Commits named for one target make one backport.
  std::vector<WaiveOrder> waivers{};
  std::optional<std::string> approval{};  // The commit; empty if it was left out.
  bool rerun = false;
  bool cancel = false;
  std::vector<std::string> problems{};  // Markdown, for the reply.

  [[nodiscard]] bool empty() const {
    return backports.empty() && waivers.empty() && !approval && !rerun && !cancel &&
           problems.empty();
  }
};

// A command starts its line. Quotations, code and our own comments hold none.
[[nodiscard]] Commands parse_commands(std::string_view comment);

// A commit id of 7 digits or more, or "#123".
[[nodiscard]] bool is_change_name(const std::string& word);
// Whether git could have a branch of that name.
[[nodiscard]] bool is_branch_name(const std::string& word);

}  // namespace regraft::service
