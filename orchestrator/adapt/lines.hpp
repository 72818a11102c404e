// Lines and words of a text, in no particular language. Views point into the argument.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace regraft::adapt {

using Lines = std::vector<std::string_view>;  // Each with its line break.
using LineSpan = std::span<const std::string_view>;

[[nodiscard]] Lines lines_of(std::string_view text);
[[nodiscard]] std::string text_of(LineSpan lines);
[[nodiscard]] LineSpan slice(const Lines& lines, std::size_t begin, std::size_t end);

// As `text.find`, but quick where `part` starts with a common byte, such as a space.
[[nodiscard]] std::size_t find_text(std::string_view text, std::string_view part,
                                    std::size_t from = 0);
[[nodiscard]] inline bool has_text(std::string_view text, std::string_view part) {
  return find_text(text, part) != std::string_view::npos;
}
// The offsets at which these whole lines stand.
[[nodiscard]] std::vector<std::size_t> places_of(std::string_view lines, std::string_view text);

// Names, numbers such as 2.30.1, runs of white space, and single signs. Together they are the text.
[[nodiscard]] Lines tokens_of(std::string_view text);
[[nodiscard]] bool is_word(std::string_view token);
[[nodiscard]] bool is_blank(std::string_view text);
// It says enough to tell one place from another, unlike `}` or `else`.
[[nodiscard]] bool is_distinctive(std::string_view line);

// From 0 to 1: the share of their words and signs that two texts have in common.
[[nodiscard]] double similarity(std::string_view left, std::string_view right);
inline constexpr double kSimilar = 0.6;

[[nodiscard]] std::string_view indent_of(std::string_view line);
// The column at which the first line that is not blank starts; 0 if there is none.
[[nodiscard]] std::size_t first_column(LineSpan lines);
// How many more brackets it opens than it closes.
[[nodiscard]] int bracket_balance(std::string_view text);

}  // namespace regraft::adapt
