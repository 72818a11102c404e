// Making a folder hold exactly a listing's files and the outputs that may stay. A file that is
// already right is not touched, so builds are incremental.
#pragma once

#include "worker/tree/carry_over.hpp"
#include "worker/tree/object_cache.hpp"

namespace regraft::worker {

// What the tree's manifest can vouch for.
struct Previous {
  Manifest manifest;
  CarryOver carry_over = CarryOver::kNothing;
};

// Returns the manifest of the result.
[[nodiscard]] Manifest check_out(const Path& root, const Listing& listing, const Previous& previous,
                                 ObjectCache& objects, const Cancel& cancel);

// Removes what tests have added since the manifest. False if they also changed what it lists.
[[nodiscard]] bool restore_to(const Path& root, const Manifest& manifest);

// The manifest of the tree now, given the one from before the build. It vouches for nothing that a
// failed build wrote: `make` would take a half-written file for a finished one.
[[nodiscard]] Manifest survey_build(const Path& root, const Manifest& checked_out, bool succeeded);

}  // namespace regraft::worker
