#include "base/json.hpp"

#include <nlohmann/json.hpp>

#include "base/encoding.hpp"
#include "base/error.hpp"

namespace regraft {
namespace {

// The library parses without recursion, but copies and prints with it.
bool nests_too_deeply(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (byte == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (byte == '\\') ++at;
    } else if (byte == '[' || byte == '{') {
      if (++depth > kMaxJsonDepth) return true;
    } else if (byte == ']' || byte == '}') {
      --depth;
    }
  }
  return false;
}

}  // namespace

Json parse_json(std::string_view text, std::string_view source) {
  if (nests_too_deeply(text)) {
    throw input_error("{}: JSON nests deeper than {} levels", source, kMaxJsonDepth);
  }
  try {
    return Json::parse(text);
  } catch (const Json::exception& problem) {
    std::string_view wording = problem.what();
    wording.remove_prefix(wording.find(' ') + 1);  // The library's own error number.
    throw input_error("{}: not valid JSON: {}", source, truncate_utf8(wording, 300));
  }
}

std::string dump_json(const Json& value) {
  const auto mend = [](const auto& self, Json& node) -> void {
    if (node.is_string()) {
      node = to_valid_utf8(node.get_ref<const std::string&>());
    } else if (node.is_structured()) {
      for (Json& child : node) self(self, child);
    }
  };
  try {
    return value.dump();
  } catch (const Json::type_error&) {  // A string holds bytes that are not UTF-8.
    Json mended = value;
    mend(mend, mended);
    return mended.dump(-1, ' ', false, Json::error_handler_t::replace);
  }
}

}  // namespace regraft
