// Zstandard frames.
#pragma once

#include <string>
#include <string_view>

namespace regraft {

[[nodiscard]] std::string compress(std::string_view bytes);
// A damaged frame, or one that would grow past `max_bytes`, is an Error.
[[nodiscard]] std::string decompress(std::string_view frame, std::size_t max_bytes);

}  // namespace regraft
