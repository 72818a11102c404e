#include "results/fields.hpp"

#include <charconv>
#include <cmath>
#include <cstring>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "results/report.hpp"

namespace regraft::results {

Duration parse_seconds(std::string_view text) {
  constexpr double kMaxSeconds = 365.0 * 24 * 3600;
  // The last point or comma is the decimal mark; earlier ones, and spaces, group digits.
  const std::size_t mark = text.find_last_of(".,");
  std::string number;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool groups = c == '.' || c == ',' || c == ' ' || c == '\'' || (c & 0x80) != 0;
    if (at == mark) {
      number += '.';
    } else if (!groups) {
      number += c;
    }
  }
  double seconds = 0;
  std::from_chars(number.data(), number.data() + number.size(), seconds);
  if (number.ends_with("ms")) seconds /= 1000;
  return seconds > 0 && seconds <= kMaxSeconds ? Duration(std::llround(seconds * 1000))
                                               : Duration{};
}

std::string make_id(std::string_view classname, std::string_view name) {
  name = trim(name);
  classname = trim(classname);
  std::string id;
  id.reserve(classname.size() + 1 + name.size());
  id += classname;
  if (!id.empty() && !name.empty()) id += '.';
  id += name;
  // The search also stops at a NUL.
  for (std::size_t at = 0; (at += std::strcspn(&id[at], "\n\r")) < id.size();) id[at] = ' ';
  if (!is_utf8(id)) id = to_valid_utf8(id);
  return id;
}

std::string message_from(std::string_view summary, const std::string& details) {
  summary = trim(summary);
  if (details.empty()) return std::string(summary);
  const std::size_t repeat = details.substr(0, summary.size() + 200).find(summary);
  if (repeat <= details.find('\n') && repeat != std::string::npos) return details;
  return std::string(summary) + '\n' + details;
}

std::string clean_message(std::string_view text) {
  std::string message = replace_all(to_valid_utf8(trim(text)), "\r\n", "\n");
  if (message.size() <= kMaxMessageBytes) return message;
  // An assertion leads its message and a crash ends it, so both ends are kept.
  constexpr std::string_view kGap = "\n[...]\n";
  constexpr std::size_t kHalf = (kMaxMessageBytes - kGap.size()) / 2;
  std::size_t tail = message.size() - kHalf;
  while ((message[tail] & 0xC0) == 0x80) ++tail;
  return std::string(truncate_utf8(message, kHalf)).append(kGap).append(message, tail);
}

bool is_epoch(std::string_view timestamp) {
  return timestamp.starts_with("1970-01-01") || timestamp.starts_with("1969-12-31");
}

}  // namespace regraft::results
