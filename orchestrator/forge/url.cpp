#include "forge/url.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <cctype>
#include <charconv>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace regraft::forge {

std::optional<RemoteUrl> parse_remote_url(std::string_view url) {
  static const RE2 kWithScheme(R"(([A-Za-z+]+)://(?:[^/]*@)?(\[[^\]/]*\]|[^/:]*)(:\d*)?(/.*))");
  static const RE2 kScpLike(R"((?:[^/@]*@)?([^/:]+):(.*))");
  static const RE2 kEndsInName(R"((?:(.*)/)?([\w-][\w.-]*)/(\.?[\w-][\w.-]*?)(?:\.git)?/*)");
  const std::string text(url);
  std::string scheme;
  std::string host;
  std::string port;
  std::string path;
  if (!RE2::FullMatch(text, kWithScheme, &scheme, &host, &port, &path) &&
      !RE2::FullMatch(text, kScpLike, &host, &path)) {
    path = text;
  }
  std::string prefix;
  std::string owner;
  std::string name;
  if (!RE2::FullMatch(path, kEndsInName, &prefix, &owner, &name)) return std::nullopt;
  scheme = to_lower(scheme);
  host = to_lower(host);
  RemoteUrl remote{.host = host, .root = "", .name = owner + "/" + name};
  remote.over_http = scheme == "http" || scheme == "https";
  if (remote.over_http) {
    remote.root = scheme + "://" + host + port + prefix;
  } else if (!host.empty()) {
    remote.root = "https://" + host;  // An SSH port says nothing about the web server's.
  }
  return remote;
}

std::string origin_of(std::string_view url) {
  static const RE2 kOrigin(R"((?i)^(https?://)(?:[^/?#]*@)?([^/?#]+))");
  std::string scheme;
  std::string authority;
  if (!RE2::PartialMatch(std::string(url), kOrigin, &scheme, &authority)) return {};
  return to_lower(scheme + authority);
}

bool is_on_server(const RemoteUrl& remote, std::string_view address) {
  const auto is_at = [&](const std::string& origin) {
    const auto server = parse_remote_url(origin + "/owner/name");
    if (origin.empty() || !server) return false;
    return remote.over_http ? origin_of(remote.root) == origin : remote.host == server->host;
  };
  return is_at(origin_of(address)) || is_at(replace_all(origin_of(address), "://api.", "://"));
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < 0x80 && (std::isalnum(byte) != 0 || contains("-._~", {&letter, 1}))) {
      encoded += letter;
    } else {
      encoded += fmt::format("%{:02X}", byte);
    }
  }
  return encoded;
}

std::string to_base64_url(std::string_view bytes) {
  std::string text = replace_all(to_base64(bytes), "=", "");
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

std::string decode_form_value(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at] == '+' ? ' ' : text[at]);
    if (byte == '%') {
      const std::string_view digits = text.substr(at + 1, 2);
      const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr;
      if (end - digits.data() != 2) throw input_error("a % is not followed by two hex digits");
      at += 2;
    }
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

std::optional<std::string> next_page_query(std::string_view link_header) {
  static const RE2 kNext(R"re(<[^>?]*\?([^>]*)>\s*;\s*rel="?next\b)re");
  std::string query;
  if (!RE2::PartialMatch(std::string(link_header), kNext, &query)) return std::nullopt;
  return query;
}

}  // namespace regraft::forge
