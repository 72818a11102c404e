#include "git/merge/renames.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "git/tree_diff.hpp"

namespace regraft::git {

FollowedRenames followed_renames(ObjectStore& objects, const MergeSides& sides,
                                 const ObjectId& merged) {
  const auto edited_but_absent = [&](const ObjectId& before, const ObjectId& after,
                                     const ObjectId& other) {
    std::vector<std::string> paths;
    for (FileChange& change : diff_trees(objects, before, after)) {
      const Node there = objects.lookup(other, change.path);
      if (change.before.exists() && (!there.exists() || there.is_folder())) {
        paths.push_back(std::move(change.path));
      }
    }
    return paths;
  };
  return {edited_but_absent(sides.base, sides.theirs, sides.ours),
          edited_but_absent(sides.ours, merged, sides.base)};
}

std::vector<Conflict> ambiguous_renames(ObjectStore& objects, const MergeSides& sides,
                                        const ObjectId& merged) {
  const FollowedRenames renames = followed_renames(objects, sides, merged);
  if (renames.to.empty()) return {};
  const auto has_source_name = [&](std::string_view path) {
    return std::ranges::any_of(
        renames.from, [path](std::string_view from) { return file_name(from) == file_name(path); });
  };

  const std::vector<FileChange> differences = diff_trees(objects, sides.base, sides.ours);
  std::vector<Conflict> conflicts;
  for (const std::string& path : renames.to) {
    const ObjectId content = objects.lookup(sides.ours, path).id;
    const auto twin = std::ranges::find_if(differences, [&](const FileChange& other) {
      if (other.before.exists() || other.after.id != content || other.path == path) return false;
      // A twin that came out the same was patched too.
      if (objects.lookup(merged, other.path) == objects.lookup(merged, path)) return false;
      return !has_source_name(path) || file_name(other.path) == file_name(path);
    });
    if (twin == differences.end()) continue;
    conflicts.push_back({path, "ambiguous rename",
                         fmt::format("The change edits a moved file, and {} and {} are identical "
                                     "copies of it.",
                                     path, twin->path)});
  }
  return conflicts;
}

}  // namespace regraft::git
