// The parts of URLs that reaching a forge depends on.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace regraft::forge {

struct RemoteUrl {
  std::string host;        // Lower case, without a port. Empty for a local path.
  std::string root;        // Where the forge's pages start: "https://example.com:3000/git".
  std::string name;        // OWNER/NAME.
  bool over_http = false;  // Else `root` is a guess.
};

// Reads http(s)://, ssh://, git://, file://, `user@host:path` and plain paths. Credentials in the
// URL are dropped. Nothing unless the path ends in two components that could name a repository.
[[nodiscard]] std::optional<RemoteUrl> parse_remote_url(std::string_view url);

// "https://example.com:3000" of an http(s) URL, in lower case and without credentials.
[[nodiscard]] std::string origin_of(std::string_view url);

// Whether the remote is on the server whose pages or API are at the http(s) URL `address`. The API
// of example.com may be at api.example.com.
[[nodiscard]] bool is_on_server(const RemoteUrl& remote, std::string_view address);

// For one path component or query value.
[[nodiscard]] std::string percent_encode(std::string_view text);

// With no padding, as a JWT and PKCE want it.
[[nodiscard]] std::string to_base64_url(std::string_view bytes);

// Reads `+` and `%20` alike. A bad escape is an input error.
[[nodiscard]] std::string decode_form_value(std::string_view text);

// The query of the `rel="next"` entry in a Link header.
[[nodiscard]] std::optional<std::string> next_page_query(std::string_view link_header);

}  // namespace regraft::forge
