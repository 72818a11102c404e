// Small operations on byte strings. Views returned point into the argument.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace regraft {

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] bool contains(std::string_view text, std::string_view part);
[[nodiscard]] std::string to_lower(std::string_view text);  // ASCII letters only.
[[nodiscard]] std::string replace_all(std::string_view text, std::string_view from,
                                      std::string_view to);

// Keeps empty fields; an empty text has none.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);
// Lines without their LF or CRLF. A final line break adds no empty line.
[[nodiscard]] std::vector<std::string_view> split_lines(std::string_view text);
// Runs of anything but white space.
[[nodiscard]] std::vector<std::string_view> split_words(std::string_view text);
[[nodiscard]] std::string_view first_line(std::string_view text);
[[nodiscard]] std::string join(const std::vector<std::string>& parts, std::string_view separator);

// The whole text as a decimal integer, or nothing.
[[nodiscard]] std::optional<std::int64_t> parse_integer(std::string_view text);
// "1 test", "2 tests".
[[nodiscard]] std::string count_of(std::size_t count, std::string_view noun);

// One word for `sh`, quoted only where it must be.
[[nodiscard]] std::string shell_quote(std::string_view word);
[[nodiscard]] std::string shell_join(const std::vector<std::string>& words);

}  // namespace regraft
