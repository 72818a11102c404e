// The commands of a CMake file. Nothing is evaluated.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace regraft::config::starter {

struct CmakeCommand {
  std::string name;                      // In lower case.
  std::vector<std::string> arguments{};  // Without quotes and inner parentheses.
  // The words of each `if` that it stands in, whichever the branch.
  std::vector<std::string> conditions{};
};

// Never fails: what makes no sense is passed over.
[[nodiscard]] std::vector<CmakeCommand> parse_cmake(std::string_view text);

}  // namespace regraft::config::starter
