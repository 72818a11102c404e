// The strategy for names that trunk's file had before the change, and the branch's file lacks.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "adapt/hunk.hpp"

namespace regraft::adapt {

[[nodiscard]] std::string_view without_comment(std::string_view line);

// Those of them that `text` uses outside comments. Plain words do not count as names.
[[nodiscard]] Lines foreign_names(std::string_view text, const Versions& file);

// What the branch calls it: the one word that stands in its place in otherwise equal lines, and
// that trunk's file no longer has. Empty if there is none.
[[nodiscard]] std::string_view branch_name_for(std::string_view name, const Versions& file);

[[nodiscard]] std::string renamed(std::string_view text, std::string_view from,
                                  std::string_view to);

}  // namespace regraft::adapt
