// How an adapted pick's diff differs from its source's. It is worked out from the texts alone, so
// it holds whatever made them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace regraft::adapt {

// A diff without context: each line starts with `-` or `+`, and has no line break.
using SignedLines = std::vector<std::string>;

// The lines that only one of them has, each after a further `-` if that is the source, or `+`.
[[nodiscard]] SignedLines difference_of(const SignedLines& source, const SignedLines& pick);

}  // namespace regraft::adapt
