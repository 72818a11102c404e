// Making a folder hold exactly an artifact's files, whether it held another or a test has run in
// it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/cancel.hpp"
#include "worker/artifact/contents.hpp"

namespace regraft::worker {

// Gives `sink` the bytes of each of these blocks, checked, in order.
using BlockFetcher = std::function<void(const std::vector<std::string>& hashes,
                                        const std::function<void(std::string_view)>& sink)>;

struct BlockSources {
  // Folders of other trees. They need no lock, since whatever is read from them is checked.
  std::function<std::vector<Path>()> neighbours;
  BlockFetcher fetch;  // For what no file here has.
};

// `held` is what the folder is known to hold, before and after.
void unpack_artifact(const TreeFolder& tree, const runner::ArtifactEntries& wanted, Contents& held,
                     const BlockSources& sources, const Cancel& cancel);

}  // namespace regraft::worker
