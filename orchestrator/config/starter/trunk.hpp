// Which branches are releases, and which one is trunk.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace regraft::config::starter {

// Those with a release's usual name. Failing any, the longest series of three or more that differ
// only in a final version, such as `tool-v0.4.1`. They keep their order.
[[nodiscard]] std::vector<std::string> release_branches(std::vector<std::string> branches);

struct TrunkCandidate {
  enum class Standing { kRemoteDefault, kUsualName, kOther };

  std::string name;
  Standing standing = Standing::kOther;
  // How many commits of the newest release it lacks. Nothing where the two share no history.
  std::optional<std::int64_t> lacks = 0;
};

// The best standing among those that share history with the release. Of usual names, the one that
// the release left last; then the first given. Empty where there is none.
[[nodiscard]] std::string choose_trunk(const std::vector<TrunkCandidate>& candidates);

}  // namespace regraft::config::starter
