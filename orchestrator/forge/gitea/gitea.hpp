// Gitea. forge/provider.hpp gives the contracts.
#pragma once

#include "forge/provider.hpp"
#include "forge/rest.hpp"

namespace regraft::forge::gitea {

// For a plain token, with the caller's own transport.
[[nodiscard]] std::unique_ptr<Forge> make_client(std::string name, RestOptions options);

[[nodiscard]] std::unique_ptr<Forge> connect(const config::SiteRepo& repo,
                                             const Connection& connection);
[[nodiscard]] std::optional<std::string> find_api(const std::string& root,
                                                  const Transport& transport);
[[nodiscard]] std::string token_variable();

[[nodiscard]] bool is_signed(const Headers& headers, std::string_view body,
                             std::string_view secret);
[[nodiscard]] Envelope read_envelope(const Headers& headers);
[[nodiscard]] Webhook decode(std::string_view event, std::string_view body);

inline constexpr Provider kProvider = {
    config::ForgeKind::kGitea, "/webhooks/gitea", &connect,       &find_api,
    &token_variable,           &is_signed,        &read_envelope, &decode};

}  // namespace regraft::forge::gitea
