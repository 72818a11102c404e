// Choosing the few lines of a long text that say what failed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace regraft::triage {

// The first few lines of some output that name an error.
class ErrorLines {
 public:
  void read_line(std::string_view line);
  [[nodiscard]] const std::vector<std::string>& lines() const { return lines_; }

 private:
  std::vector<std::string> lines_;
};

// What a failed build said was wrong: its first errors with their details, else its last lines.
[[nodiscard]] std::string error_excerpt(std::string_view log);

// At most `max_lines` of a failure's message: the first, which sums it up, then its errors, then
// the lines near them. Long lines are cut, and "[...]" marks each gap.
[[nodiscard]] std::string message_excerpt(std::string_view message, std::size_t max_lines);

}  // namespace regraft::triage
