// JSON in and out. A source file that builds or reads values includes <nlohmann/json.hpp> itself.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace regraft {

using Json = nlohmann::json;

inline constexpr int kMaxJsonDepth = 128;

// Malformed JSON, or nesting past kMaxJsonDepth, is an input error that names `source`.
[[nodiscard]] Json parse_json(std::string_view text, std::string_view source);
// One line of valid UTF-8, whatever bytes the strings hold.
[[nodiscard]] std::string dump_json(const Json& value);

}  // namespace regraft
