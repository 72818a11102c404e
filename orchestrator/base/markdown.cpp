#include "base/markdown.hpp"

#include <algorithm>
#include <cctype>

#include "base/encoding.hpp"
#include "base/text.hpp"

namespace regraft {
namespace {

std::string shortened(std::string_view text, std::size_t max_bytes) {
  std::string clean = printable(text);
  if (clean.size() <= max_bytes) return clean;
  return std::string(truncate_utf8(clean, max_bytes)) + "…";
}

// More backticks than the text has in a row, so that nothing in it can close the code.
std::string fence_for(std::string_view text, std::size_t least) {
  std::size_t longest = 0;
  std::size_t current = 0;
  for (const char c : text) {
    current = c == '`' ? current + 1 : 0;
    longest = std::max(longest, current);
  }
  return std::string(std::max(longest + 1, least), '`');
}

// The text between the backticks that surround it, or nothing if it is not one code span.
std::string_view code_in(std::string_view text) {
  const std::size_t fence = text.find_first_not_of('`');
  if (fence == 0 || fence == std::string_view::npos || text.size() <= 2 * fence) return {};
  const std::size_t end = text.size() - fence;
  const bool closes =
      text.find('`', fence) == end && text.find_first_not_of('`', end) == std::string_view::npos;
  return closes ? trim(text.substr(fence, end - fence)) : std::string_view();
}

}  // namespace

std::string code_span(std::string_view text, std::size_t max_bytes) {
  // GitHub recognises no span whose fence is longer than 80, so long runs are broken up.
  std::string line = replace_all(shortened(text, max_bytes), "````", "``` `");
  std::replace(line.begin(), line.end(), '\n', ' ');
  if (line.empty()) line += ' ';
  const std::string fence = fence_for(line, 1);
  const std::string padding = fence.size() > 1 ? " " : "";
  return fence + padding + line + padding + fence;
}

std::string code_cell(std::string_view text, std::size_t max_bytes) {
  // Renderers disagree about a backslash before an escaped bar, so the two are kept apart.
  return replace_all(replace_all(code_span(text, max_bytes), "\\|", "\\ |"), "|", "\\|");
}

std::string inert_text(std::string_view text, std::size_t max_bytes) {
  const auto is_letter = [](unsigned char c) { return c > 127 || std::isalpha(c) != 0; };
  const auto is_harmless = [&](char c) {
    return is_letter(c) || contains("0123456789,.;:'\"()/+-=?!%", {&c, 1});
  };
  const std::string line = shortened(text, max_bytes);
  std::vector<std::string> words;
  const auto parts = split_words(line);
  for (auto part = parts.begin(); part != parts.end(); ++part) {
    const std::string_view word = *part;
    if (word.starts_with('`')) {
      const auto last = std::find_if(part, parts.end(),
                                     [](std::string_view later) { return later.ends_with('`'); });
      const std::string span =
          last == parts.end() ? "" : join(std::vector<std::string>(part, last + 1), " ");
      if (const std::string_view code = code_in(span); !code.empty()) {
        words.push_back(code_span(code, code.size()));
        part = last;
        continue;
      }
    }
    // Links, emoji and issues need no markup, and the first word could begin a list or a heading.
    const std::string lower = to_lower(word);
    const bool is_plain = std::ranges::all_of(word, is_harmless) && !contains(lower, "www.") &&
                          !contains(lower, "gh-") &&
                          !contains(word.substr(0, word.size() - 1), ":") &&
                          (!words.empty() || is_letter(word.front()));
    words.push_back(is_plain ? std::string(word) : code_span(word, word.size()));
  }
  return join(words, " ");
}

std::string code_block(std::string_view text, std::size_t max_bytes) {
  const std::string body = replace_all(shortened(trim(text), max_bytes), "````", "``` `");
  const std::string fence = fence_for(body, 3);
  return fence + "text\n" + body + "\n" + fence + "\n";
}

}  // namespace regraft
