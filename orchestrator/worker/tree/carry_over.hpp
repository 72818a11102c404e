// Which outputs of one commit's build the next may start from.
//
// A build tool brings an output up to date, but never removes one that the new commit no longer
// makes: a dropped test program would still run, and pass. So outputs stay only across changes that
// cannot alter which files the build makes.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "worker/tree/listing.hpp"
#include "worker/tree/manifest.hpp"

namespace regraft::worker {

enum class CarryOver {
  kNothing,
  kObjects,  // Only object files that Ninja made: it checks their commands and inputs itself.
  kEverything,
};

// `commands` is the text of the platform's `prepare` and `build`.
[[nodiscard]] CarryOver safe_carry_over(const Manifest& before, const Listing& after,
                                        std::string_view commands);

// The object files that a `.ninja_log` names, and Ninja's records; `folder` ends in a slash.
[[nodiscard]] std::set<std::string> ninja_objects(const std::string& folder, std::string_view log);

}  // namespace regraft::worker
