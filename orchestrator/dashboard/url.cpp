#include "dashboard/url.hpp"

#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "base/text.hpp"
#include "forge/url.hpp"

namespace regraft::dashboard {
namespace {

std::string encode_component(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::isalnum(byte) != 0 || std::string_view("-._~/:").find(c) != std::string_view::npos) {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", byte);
    }
  }
  return encoded;
}

}  // namespace

Url Url::parse(std::string_view target) {
  const std::size_t mark = std::min(target.find('?'), target.size());
  Url url{std::string(target.substr(0, mark))};
  for (const std::string_view pair : split(target.substr(std::min(mark + 1, target.size())), '&')) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string_view::npos || equals + 1 == pair.size()) continue;
    url.parameters_[forge::decode_form_value(pair.substr(0, equals))] =
        forge::decode_form_value(pair.substr(equals + 1));
  }
  return url;
}

std::string Url::get(const std::string& name) const {
  const auto found = parameters_.find(name);
  return found == parameters_.end() ? "" : found->second;
}

std::optional<std::int64_t> Url::number(const std::string& name) const {
  const std::string value = get(name);
  if (value.empty()) return std::nullopt;
  const std::optional<std::int64_t> number = parse_integer(value);
  if (!number || *number < 0) throw input_error("`{}` must be a whole number", name);
  return number;
}

Url Url::with(const std::string& name, std::string_view value) const {
  Url copy = *this;
  if (value.empty()) {
    copy.parameters_.erase(name);
  } else {
    copy.parameters_[name] = value;
  }
  return copy;
}

Url Url::with(const std::string& name, std::int64_t value) const {
  return with(name, std::to_string(value));
}

std::string Url::text() const {
  std::string link = path_;
  char separator = '?';
  for (const auto& [name, value] : parameters_) {
    link += separator + encode_component(name) + '=' + encode_component(value);
    separator = '&';
  }
  return link;
}

}  // namespace regraft::dashboard
