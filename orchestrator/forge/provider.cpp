#include "forge/provider.hpp"

#include <algorithm>
#include <array>

#include "forge/gitea/gitea.hpp"
#include "forge/github/github.hpp"

namespace regraft::forge {
namespace {

// In the order in which an unknown server is asked what it is.
constexpr std::array kProviders = {gitea::kProvider, github::kProvider};

}  // namespace

std::span<const Provider> providers() { return kProviders; }

const Provider& provider_of(config::ForgeKind kind) {
  return *std::ranges::find(kProviders, kind, &Provider::kind);
}

const Provider* provider_at(std::string_view webhook_path) {
  const auto* found = std::ranges::find(kProviders, webhook_path, &Provider::webhook_path);
  return found == kProviders.end() ? nullptr : found;
}

std::optional<ForgeEvent> decode_stored(const std::vector<config::SiteRepo>& repos,
                                        const std::string& repo, std::string_view event,
                                        std::string_view body) {
  const auto found = std::ranges::find(repos, repo, &config::SiteRepo::name);
  if (found == repos.end()) return std::nullopt;
  return provider_of(found->forge).decode(event, body).event;
}

}  // namespace regraft::forge
