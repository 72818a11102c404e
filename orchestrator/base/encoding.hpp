// Text encodings: reading files as people save them, and emitting only valid UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace regraft {

// A file's bytes as UTF-8: drops a byte-order mark and converts UTF-16, with or without one.
// Other bytes pass unchanged. Damaged UTF-16 is an input error that names `source`.
[[nodiscard]] std::string decode_text(std::string bytes, std::string_view source);

[[nodiscard]] bool is_utf8(std::string_view text);
// Reads each byte that is not part of a UTF-8 sequence as Latin-1, so distinct names stay distinct.
[[nodiscard]] std::string to_valid_utf8(std::string_view text);
// At most `max_bytes`, cut between characters.
[[nodiscard]] std::string_view truncate_utf8(std::string_view text, std::size_t max_bytes);
// Valid UTF-8 with no control characters but tab and line feed: safe to write to a terminal.
[[nodiscard]] std::string printable(std::string_view text);

}  // namespace regraft
