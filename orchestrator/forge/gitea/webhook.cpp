#include <array>
#include <nlohmann/json.hpp>

#include "forge/gitea/gitea.hpp"
#include "forge/github/github.hpp"
#include "forge/payload.hpp"

namespace regraft::forge::gitea {
namespace {

constexpr auto kChanges = std::to_array<std::string_view>(
    {"opened", "reopened", "closed", "edited", "synchronized", "label_updated", "label_cleared"});

}  // namespace

// Gitea sends GitHub's headers beside its own, and either set will do.
bool is_signed(const Headers& headers, std::string_view body, std::string_view secret) {
  const std::string signature = header_of(headers, "x-gitea-signature");
  return signature.empty() ? github::is_signed(headers, body, secret)
                           : is_hmac_of(signature, body, secret);
}

Envelope read_envelope(const Headers& headers) {
  const Envelope own{header_of(headers, "x-gitea-event"), header_of(headers, "x-gitea-delivery")};
  return own.event.empty() ? github::read_envelope(headers) : own;
}

Webhook decode(std::string_view event, std::string_view body) {
  return decode_common(event, read_payload(body), kChanges);
}

}  // namespace regraft::forge::gitea
