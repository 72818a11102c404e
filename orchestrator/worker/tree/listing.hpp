// Everything that a checkout holds, submodules included, as one flat list.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "git/tree.hpp"
#include "model/source.hpp"

namespace regraft::worker {

class ObjectCache;

inline constexpr std::size_t kMaxCheckoutEntries = 2'000'000;
inline constexpr std::size_t kMaxCheckoutPathBytes = 2048;

// The repository that an entry comes from.
struct Origin {
  Lineage lineage;
  std::string prefix;  // Its folder in the checkout, with a final slash; empty at the top.
};

struct ListedEntry {
  git::Node node;  // A submodule is listed as a folder, and a folder has no id.
  std::shared_ptr<const Origin> origin{};
};

// By path, so a folder comes before what it holds.
using Listing = std::map<std::string, ListedEntry>;

// A tree that cannot be checked out safely, or is past a limit, is an input error.
[[nodiscard]] Listing list_source(const Source& source, ObjectCache& objects);

// Makes the files of `listing` that match `patterns` those of `overlay`.
void lay_over(Listing& listing, const Listing& overlay, const std::vector<std::string>& patterns);

// The same for two listings exactly when they hold the same files.
[[nodiscard]] std::string digest_of(const Listing& listing);

}  // namespace regraft::worker
