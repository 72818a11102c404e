#include "tools/whole_number.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string>

namespace regraft::kernels::tools {
namespace {

Status unreadable(const char* why) { return {StatusCode::kInvalidArgument, why}; }

bool all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// The digits of 1024, or of 1,048,576 with any one separator.
std::optional<std::string> ungrouped(std::string_view text) {
  constexpr std::array<std::string_view, 8> kSeparators{
      ",", ".", " ", "'", "_", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x99"};
  if (all_digits(text)) return std::string(text);
  for (const std::string_view separator : kSeparators) {
    const std::size_t lead = text.find(separator);
    if (lead == 0 || lead > 3 || text[0] == '0') continue;
    std::string digits(text.substr(0, lead));
    std::string_view rest = text.substr(lead);
    for (const std::size_t step = separator.size() + 3;
         rest.starts_with(separator) && rest.size() >= step; rest.remove_prefix(step)) {
      digits += rest.substr(separator.size(), 3);
    }
    if (rest.empty() && all_digits(digits)) return digits;
  }
  return std::nullopt;
}

// The digits of 64.00 or 64,0.
std::optional<std::string> without_zero_fraction(std::string_view text) {
  const std::size_t point = text.find_last_not_of('0');
  if (point == std::string_view::npos || (text[point] != '.' && text[point] != ',')) {
    return std::nullopt;
  }
  return ungrouped(text.substr(0, point));
}

Result<std::string> digits_of_scientific(std::string_view mantissa, std::string_view exponent) {
  if (exponent.starts_with('+')) exponent.remove_prefix(1);
  std::string digits(mantissa);
  if (digits.find_first_of(".,") == 1) digits.erase(1, 1);
  if (!all_digits(digits) || !all_digits(exponent) || exponent.size() > 2 ||
      (digits.size() > 1 && digits.size() == mantissa.size())) {
    return unreadable("which is not a whole number");
  }
  const std::size_t whole = std::stoul(std::string(exponent)) + 1;
  if (digits.size() < whole) return unreadable("which may have been rounded; write every digit");
  if (digits.find_first_not_of('0', whole) == std::string::npos) return digits.substr(0, whole);
  return unreadable("which is not a whole number");
}

Result<std::string> digits_of(std::string_view text) {
  if (const std::size_t e = text.find_first_of("eE"); e != std::string_view::npos) {
    return digits_of_scientific(text.substr(0, e), text.substr(e + 1));
  }
  const std::optional<std::string> grouped = ungrouped(text);
  const std::optional<std::string> decimal = without_zero_fraction(text);
  if (grouped && decimal && std::ranges::count(text, text[text.size() - 4]) == 1) {
    return unreadable("whose separator could mark thousands or decimals; write digits alone");
  }
  if (grouped) return *grouped;
  if (decimal) return *decimal;
  return unreadable("which is not a whole number");
}

}  // namespace

Result<std::int64_t> read_whole_number(std::string_view text) {
  // The two ways in which a spreadsheet is told to keep a number as text.
  if (text.starts_with('\'')) text.remove_prefix(1);
  if (text.size() > 2 && text.starts_with("=\"") && text.ends_with('"')) {
    text = text.substr(2, text.size() - 3);
  }
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const Result<std::string> digits = digits_of(text);
  if (!digits.ok()) return digits.status();
  std::int64_t value = 0;
  if (std::from_chars(digits->data(), digits->data() + digits->size(), value).ec != std::errc()) {
    return unreadable("which is too large");
  }
  return negative ? -value : value;
}

}  // namespace regraft::kernels::tools
