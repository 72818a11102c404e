// The rules of a makefile. Plain variables are expanded; conditions and functions are not.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace regraft::config::starter {

struct MakeRule {
  std::vector<std::string> prerequisites;
  std::vector<std::string> recipe;  // As written, but for `$@` and a leading `@`, `-` or `+`.
};

struct Makefile {
  std::map<std::string, MakeRule> rules;
  std::string default_goal;
};

// Never fails: what makes no sense is passed over, as is whatever follows 4 MB of expanded rules.
[[nodiscard]] Makefile parse_makefile(std::string_view text);

}  // namespace regraft::config::starter
