// Who may do what over HTTP: making tokens, and checking a request against them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "service/http/message.hpp"
#include "store/tokens.hpp"

namespace regraft::service {

inline constexpr std::string_view kReadScope = "read";
inline constexpr std::string_view kUploadScope = "upload";
inline constexpr std::string_view kBackportScope = "backport";
inline constexpr std::string_view kControlScope = "control";  // Rerun and cancel.
inline constexpr std::array kScopes = {kReadScope, kUploadScope, kBackportScope, kControlScope};

// Returns the secret, which cannot be had again. A bad name or scope is an input error.
[[nodiscard]] std::string create_token(store::Database& database, store::ApiToken token);

struct Access {
  std::optional<Response> refusal{};
  store::ApiToken token{};
};

// A browser may give the token as its Basic password, but only to read: it would send that
// password with a form from any other site too.
[[nodiscard]] Access check_access(store::Database& database, const Request& request,
                                  std::string_view scope);

// Whether the Host header could be ours. A page that points its own name at 127.0.0.1 would
// otherwise read a dashboard that relies on listening only there.
[[nodiscard]] bool is_expected_host(std::string_view host, const std::string& public_url);

}  // namespace regraft::service
