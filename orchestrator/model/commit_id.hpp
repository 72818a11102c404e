// Commit ids.
#pragma once

#include <string>
#include <string_view>

namespace regraft {

using CommitId = std::string;  // Full, lower-case hexadecimal.

// For people; JSON always carries the full id.
[[nodiscard]] inline std::string_view short_id(std::string_view id) { return id.substr(0, 10); }

}  // namespace regraft
