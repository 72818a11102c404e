// Making a folder hold exactly a listing's files, as a fresh clone would.
#pragma once

#include <string>
#include <vector>

#include "worker/tree/listing.hpp"
#include "worker/tree/manifest.hpp"
#include "worker/tree/object_cache.hpp"

namespace regraft::worker {

// A source that `previous` shows to be right already is not written again. All files get one time,
// so that what a build tool makes of them does not depend on what the folder held before.
// Returns the manifest of the result.
[[nodiscard]] Manifest check_out(const Path& root, const Listing& listing, const Manifest& previous,
                                 ObjectCache& objects, const Cancel& cancel);

// Writes these paths of the listing, in order. None of them may exist.
void write_sources(const Path& root, const Listing& listing, const std::vector<std::string>& paths,
                   ObjectCache& objects, const Cancel& cancel);

}  // namespace regraft::worker
