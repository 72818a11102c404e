// Users' text inside Markdown. As code it cannot mention people, link, or hold markup.
#pragma once

#include <string>
#include <string_view>

namespace regraft {

// One line, cut to about `max_bytes`.
[[nodiscard]] std::string code_span(std::string_view text, std::size_t max_bytes = 300);
// The same for a cell of a table, where a bar would end the cell.
[[nodiscard]] std::string code_cell(std::string_view text, std::size_t max_bytes = 300);
// One line of running text. Only the words that could be anything else become code.
[[nodiscard]] std::string inert_text(std::string_view text, std::size_t max_bytes = 300);
// A fenced block that ends with a line break. It must start at the beginning of a line.
[[nodiscard]] std::string code_block(std::string_view text, std::size_t max_bytes = 2000);

}  // namespace regraft
