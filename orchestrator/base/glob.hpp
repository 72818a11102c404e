// Path patterns, as `.regraft.toml` writes them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace regraft {

// The pattern is anchored at the root. `*` and `?` stay within one component; a component `**`
// stands for any number of them. A pattern that ends in `/` means everything below that folder.
[[nodiscard]] bool glob_match(std::string_view pattern, std::string_view path);
[[nodiscard]] bool glob_match_any(const std::vector<std::string>& patterns, std::string_view path);

}  // namespace regraft
