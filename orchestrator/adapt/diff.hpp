// Comparing two short runs of lines or words.
#pragma once

#include <optional>
#include <vector>

#include "adapt/lines.hpp"

namespace regraft::adapt {

// Items [begin, end) of the old run give way to [new_begin, new_end) of the new one.
struct Edit {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t new_begin = 0;
  std::size_t new_end = 0;

  [[nodiscard]] bool only_adds() const { return begin == end; }
};

// In order, and never adjoining. Runs that are too long to compare quickly differ in one edit.
[[nodiscard]] std::vector<Edit> diff(LineSpan before, LineSpan after);

// For each old line, the new line that it is, perhaps reworded. They rise.
using Counterparts = std::vector<std::optional<std::size_t>>;
[[nodiscard]] Counterparts counterparts(LineSpan before, LineSpan after);

}  // namespace regraft::adapt
