// Object ids, in hexadecimal and as the raw bytes that trees hold.
#pragma once

#include <string>
#include <string_view>

namespace regraft::git {

using ObjectId = std::string;  // Of any object: full, lower-case hexadecimal.

[[nodiscard]] ObjectId to_hex(std::string_view raw);
[[nodiscard]] std::string to_raw(std::string_view id);
// Not empty, and lower-case hexadecimal throughout.
[[nodiscard]] bool is_hex(std::string_view text);

}  // namespace regraft::git
