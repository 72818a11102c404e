#include "git/history/standing.hpp"

#include <algorithm>

#include "git/history/changed_lines.hpp"
#include "git/history/edits.hpp"

namespace regraft::git {
namespace {

bool is_as_left(ObjectStore& objects, const FileChange& file, const ObjectId& tree) {
  return objects.lookup(tree, file.path) == file.after;
}

}  // namespace

bool is_whole_in(Picker& picker, const Commit& change, const ObjectId& tree) {
  const Merged merged = picker.apply(change, tree);
  return merged.clean() && merged.tree == tree;
}

bool is_plainly_in(Picker& picker, const Commit& change, const ObjectId& tree) {
  ObjectStore& objects = picker.repository().objects();
  std::vector<FileChange> files = picker.changes(change);
  std::erase_if(files, [&](const FileChange& file) { return is_as_left(objects, file, tree); });
  return files.empty() || Edits(objects, files).are_all_in(tree);
}

bool is_undone_in(Picker& picker, const Commit& change, const ObjectId& tree) {
  ObjectStore& objects = picker.repository().objects();
  const std::vector<FileChange> files = picker.changes(change);
  if (std::ranges::any_of(files,
                          [&](const FileChange& file) { return is_as_left(objects, file, tree); }))
    return false;
  if (Edits(objects, files).is_any_in(tree)) return false;
  // The merge follows renames, but conflicts with an edit that only touches the old lines.
  return ChangedLines(objects, files).are_old_ones_back(tree) ||
         is_whole_in(picker, change_between(change.id, picker.base_tree(change)), tree);
}

}  // namespace regraft::git
