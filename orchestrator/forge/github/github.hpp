// GitHub and GitHub Enterprise Server. forge/provider.hpp gives the contracts.
#pragma once

#include "forge/provider.hpp"
#include "forge/rest.hpp"

namespace regraft::forge::github {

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

// What the name of a merge queue's branch says; nothing for any other branch.
[[nodiscard]] std::optional<MergeGroup> merge_group_at(const std::string& branch,
                                                       const CommitId& tip);

inline constexpr Provider kProvider = {config::ForgeKind::kGithub,
                                       "/webhooks/github",
                                       &connect,
                                       &find_api,
                                       &token_variable,
                                       &is_signed,
                                       &read_envelope,
                                       &decode};

}  // namespace regraft::forge::github
