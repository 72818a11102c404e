#include "adapt/difference.hpp"

#include <map>

namespace regraft::adapt {

SignedLines difference_of(const SignedLines& source, const SignedLines& pick) {
  // A line that is removed and added again counts for nothing, since diffs vary in that.
  std::map<std::string_view, int> surplus;
  const auto sign_of = [](std::string_view line) { return line.front() == '+' ? 1 : -1; };
  for (const std::string_view line : source) surplus[line.substr(1)] += sign_of(line);
  for (const std::string_view line : pick) surplus[line.substr(1)] -= sign_of(line);

  SignedLines difference;
  for (const int side : {1, -1}) {
    for (const std::string_view line : side == 1 ? source : pick) {
      int& left = surplus[line.substr(1)];
      if (left * side * sign_of(line) <= 0) continue;
      left -= side * sign_of(line);
      difference.push_back((side == 1 ? "-" : "+") + std::string(line));
    }
  }
  return difference;
}

}  // namespace regraft::adapt
