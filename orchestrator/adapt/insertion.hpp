// Strategies for lines that the change only adds: where do they go among the branch's?
#pragma once

#include <optional>

#include "adapt/hunk.hpp"

namespace regraft::adapt {

// Where text repeats, the same lines can be said to be added higher or lower. This picks the place,
// no higher than `lowest` and no lower than `highest` in the base, at which they are a whole block.
[[nodiscard]] Edit slide_to_block(const Hunk& hunk, Edit edit, std::size_t lowest,
                                  std::size_t highest);

// They go into a function or block that the branch lacks.
[[nodiscard]] bool is_in_absent_block(const Hunk& hunk, const Edit& edit);

[[nodiscard]] std::optional<Placement> place_insertion(const Hunk& hunk, const Edit& edit);

}  // namespace regraft::adapt
