#include "git/object_id.hpp"

namespace regraft::git {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdef";

int digit_value(char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; }

}  // namespace

ObjectId to_hex(std::string_view raw) {
  ObjectId id;
  id.reserve(raw.size() * 2);
  for (const char byte : raw) {
    id += kHexDigits[static_cast<unsigned char>(byte) / 16];
    id += kHexDigits[static_cast<unsigned char>(byte) % 16];
  }
  return id;
}

std::string to_raw(std::string_view id) {
  std::string raw;
  raw.reserve(id.size() / 2);
  for (std::size_t at = 0; at + 1 < id.size(); at += 2) {
    raw += static_cast<char>(digit_value(id[at]) * 16 + digit_value(id[at + 1]));
  }
  return raw;
}

bool is_hex(std::string_view text) {
  return !text.empty() && text.find_first_not_of(kHexDigits) == std::string_view::npos;
}

}  // namespace regraft::git
