#include "adapt/lines.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>

namespace regraft::adapt {
namespace {

constexpr std::size_t kTabWidth = 8;
constexpr std::ptrdiff_t kDistinctiveLetters = 10;

bool is_letter(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  return std::isalnum(code) != 0 || byte == '_' || code >= 0x80;
}
bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_space(char byte) { return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n'; }

std::size_t token_end(std::string_view text, std::size_t start) {
  std::size_t end = start + 1;
  const auto joins_digits = [&] {
    return text[end] == '.' && is_digit(text[end - 1]) && end + 1 < text.size() &&
           is_digit(text[end + 1]);
  };
  if (is_letter(text[start])) {
    while (end < text.size() && (is_letter(text[end]) || joins_digits())) ++end;
  } else if (is_space(text[start])) {
    while (end < text.size() && is_space(text[end]) && text[end - 1] != '\n') ++end;
  }
  return end;
}

Lines sorted_tokens(std::string_view text) {
  Lines tokens = tokens_of(text);
  std::erase_if(tokens, is_blank);
  std::ranges::sort(tokens);
  return tokens;
}

// A sign says less than a word.
double weight_of(const Lines& tokens) {
  double weight = 0;
  for (const std::string_view token : tokens) weight += is_word(token) ? 1 : 0.4;
  return weight;
}

}  // namespace

Lines lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

std::string text_of(LineSpan lines) {
  std::string text;
  for (const std::string_view line : lines) text += line;
  return text;
}

LineSpan slice(const Lines& lines, std::size_t begin, std::size_t end) {
  return LineSpan(lines).subspan(begin, end - begin);
}

std::size_t find_text(std::string_view text, std::string_view part, std::size_t from) {
  if (from >= text.size() || part.empty()) return std::string_view::npos;
  const void* found = ::memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found == nullptr ? std::string_view::npos
                          : static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

std::vector<std::size_t> places_of(std::string_view lines, std::string_view text) {
  std::vector<std::size_t> places;
  for (auto at = find_text(text, lines); at != std::string_view::npos;
       at = find_text(text, lines, at + 1)) {
    if (at == 0 || text[at - 1] == '\n') places.push_back(at);
  }
  return places;
}

Lines tokens_of(std::string_view text) {
  Lines tokens;
  for (std::size_t at = 0; at < text.size(); at += tokens.back().size()) {
    tokens.push_back(text.substr(at, token_end(text, at) - at));
  }
  return tokens;
}

bool is_word(std::string_view token) { return !token.empty() && is_letter(token.front()); }

bool is_blank(std::string_view text) { return std::ranges::all_of(text, is_space); }

bool is_distinctive(std::string_view line) {
  return std::ranges::count_if(line, is_letter) >= kDistinctiveLetters;
}

double similarity(std::string_view left, std::string_view right) {
  const Lines ones = sorted_tokens(left);
  const Lines others = sorted_tokens(right);
  if (ones == others) return 1;
  Lines shared;
  std::ranges::set_intersection(ones, others, std::back_inserter(shared));
  return 2 * weight_of(shared) / (weight_of(ones) + weight_of(others));
}

std::string_view indent_of(std::string_view line) {
  return line.substr(0, line.find_first_not_of(" \t"));
}

std::size_t first_column(LineSpan lines) {
  const auto line = std::ranges::find_if_not(lines, is_blank);
  if (line == lines.end()) return 0;
  std::size_t column = 0;
  for (const char byte : indent_of(*line)) {
    column += byte == '\t' ? kTabWidth - column % kTabWidth : 1;
  }
  return column;
}

int bracket_balance(std::string_view text) {
  int balance = 0;
  for (const char byte : text) {
    if (byte == '(' || byte == '[' || byte == '{') ++balance;
    if (byte == ')' || byte == ']' || byte == '}') --balance;
  }
  return balance;
}

}  // namespace regraft::adapt
