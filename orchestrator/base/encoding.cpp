#include "base/encoding.hpp"

#include <cstdint>
#include <cstring>

#include "base/error.hpp"

namespace regraft {
namespace {

char32_t byte_at(std::string_view text, std::size_t index) {
  return static_cast<unsigned char>(text[index]);
}

bool is_continuation(char32_t byte) { return (byte & 0xC0U) == 0x80U; }
bool is_surrogate(char32_t code) { return code >= 0xD800 && code <= 0xDFFF; }

struct Character {
  char32_t code;
  std::size_t length;
  bool valid;
};

// The first character of a text that is not empty; a stray byte counts as Latin-1.
Character first_character(std::string_view text) {
  const char32_t lead = byte_at(text, 0);
  if (lead < 0x80) return {lead, 1, true};
  const Character stray{lead, 1, false};
  std::size_t length = 2;
  char32_t least = 0x80;
  if (lead >= 0xF0) {
    length = 4;
    least = 0x10000;
  } else if (lead >= 0xE0) {
    length = 3;
    least = 0x800;
  }
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return stray;
  char32_t code = lead & (0x7FU >> length);
  for (std::size_t index = 1; index < length; ++index) {
    if (!is_continuation(byte_at(text, index))) return stray;
    code = code << 6U | (byte_at(text, index) & 0x3FU);
  }
  if (code < least || code > 0x10FFFF || is_surrogate(code)) return stray;
  return {code, length, true};
}

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  unsigned following = 1U + (code >= 0x800 ? 1U : 0U) + (code >= 0x10000 ? 1U : 0U);
  text += static_cast<char>((0xFF80U >> following) | (code >> (6 * following)));
  while (following-- > 0) text += static_cast<char>(0x80U | ((code >> (6 * following)) & 0x3FU));
}

std::string from_utf16(std::string_view bytes, bool big_endian, std::string_view source) {
  const auto unit_at = [&](std::size_t at) -> char32_t {
    if (at + 2 > bytes.size()) throw input_error("{}: its UTF-16 text is cut short", source);
    return byte_at(bytes, at + (big_endian ? 0 : 1)) << 8U |
           byte_at(bytes, at + (big_endian ? 1 : 0));
  };
  std::string text;
  text.reserve(bytes.size() / 2);
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    char32_t code = unit_at(at);
    if (is_surrogate(code)) {
      const char32_t low = unit_at(at += 2);
      if (code >= 0xDC00 || low < 0xDC00 || low > 0xDFFF) {
        throw input_error("{}: damaged UTF-16 text near byte {}", source, at);
      }
      code = 0x10000 + ((code - 0xD800) << 10U) + (low - 0xDC00);
    }
    append_utf8(text, code);
  }
  return text;
}

}  // namespace

std::string decode_text(std::string bytes, std::string_view source) {
  const std::string_view view = bytes;
  if (view.starts_with(std::string_view("\xFF\xFE\0\0", 4)) ||
      view.starts_with(std::string_view("\0\0\xFE\xFF", 4))) {
    throw input_error("{}: the text is UTF-32; save it as UTF-8", source);
  }
  if (view.starts_with("\xFF\xFE")) return from_utf16(view.substr(2), false, source);
  if (view.starts_with("\xFE\xFF")) return from_utf16(view.substr(2), true, source);
  // Every format that we read starts in ASCII, so without a mark every other byte is zero.
  if (view.size() >= 4 && (view[0] == 0) == (view[2] == 0) && (view[1] == 0) == (view[3] == 0) &&
      (view[0] == 0) != (view[1] == 0)) {
    return from_utf16(view, view[0] == 0, source);
  }
  if (view.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

bool is_utf8(std::string_view text) {
  // ASCII is passed over eight bytes at a time.
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    if ((word & 0x8080808080808080U) != 0) break;
  }
  while (!text.empty()) {
    const Character character = first_character(text);
    if (!character.valid) return false;
    text.remove_prefix(character.length);
  }
  return true;
}

std::string to_valid_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string valid;
  while (!text.empty()) {
    const Character character = first_character(text);
    append_utf8(valid, character.code);
    text.remove_prefix(character.length);
  }
  return valid;
}

std::string_view truncate_utf8(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  std::size_t end = max_bytes;
  while (end > 0 && max_bytes - end < 3 && is_continuation(byte_at(text, end))) --end;
  return text.substr(0, end);
}

std::string printable(std::string_view text) {
  std::string safe;
  safe.reserve(text.size());
  while (!text.empty()) {
    const auto [code, length, valid] = first_character(text);
    text.remove_prefix(length);
    if (code == '\r' && text.starts_with('\n')) continue;
    const bool control =
        (code < 0x20 && code != '\t' && code != '\n') || (code >= 0x7F && code < 0xA0);
    append_utf8(safe, control ? U'\uFFFD' : code);
  }
  return safe;
}

}  // namespace regraft
