// A kind of forge: its client and its webhook decoder. Each has a folder here, and a row in
// provider.cpp. Nothing outside that folder knows its JSON or its headers.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/site_repo.hpp"
#include "forge/forge.hpp"
#include "forge/http.hpp"
#include "model/forge_event.hpp"

namespace regraft::forge {

struct Connection {
  std::string token;    // Empty when anonymous, and where the site file gives other credentials.
  Duration patience{};  // The longest rate limit that is waited for.
  Cancel cancel{};
};

// What a delivery's headers say. Each is empty where they do not.
struct Envelope {
  std::string event;
  std::string id;  // A redelivery repeats it.
};

// What a delivery's body says.
struct Webhook {
  std::string repo{};        // OWNER/NAME as it is today; empty if it concerns no repository.
  std::int64_t repo_id = 0;  // Survives a rename or a transfer.
  std::optional<ForgeEvent> event{};  // Nothing where it is of no interest.
};

struct Provider {
  config::ForgeKind kind;
  std::string_view webhook_path;  // Where the service receives its deliveries.

  // Sends nothing yet.
  std::unique_ptr<Forge> (*connect)(const config::SiteRepo& repo, const Connection& connection);
  // Asks, without credentials, whether the server whose pages start at `root` is of this kind.
  // If so, returns its API's address.
  std::optional<std::string> (*find_api)(const std::string& root, const Transport& transport);
  // The environment variable that holds a user's token.
  std::string (*token_variable)();

  // These three do no I/O.
  bool (*is_signed)(const Headers& headers, std::string_view body, std::string_view secret);
  Envelope (*read_envelope)(const Headers& headers);
  // A body that is not a JSON object is an input error.
  Webhook (*decode)(std::string_view event, std::string_view body);
};

[[nodiscard]] std::span<const Provider> providers();
[[nodiscard]] const Provider& provider_of(config::ForgeKind kind);
// Null where no forge sends its deliveries to that path.
[[nodiscard]] const Provider* provider_at(std::string_view webhook_path);

// The event of a stored delivery to the repository `repo`, which is in the terms of that
// repository's forge. Nothing where `repos` no longer lists it.
[[nodiscard]] std::optional<ForgeEvent> decode_stored(const std::vector<config::SiteRepo>& repos,
                                                      const std::string& repo,
                                                      std::string_view event,
                                                      std::string_view body);

}  // namespace regraft::forge
