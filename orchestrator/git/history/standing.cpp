#include "git/history/standing.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "git/history/edits.hpp"
#include "git/history/lineage.hpp"
#include "git/history/message.hpp"

namespace regraft::git {
namespace {

bool is_as_left(ObjectStore& objects, const FileChange& file, const ObjectId& tree) {
  return objects.lookup(tree, file.path) == file.after;
}

// Lines that move are often indented anew.
LineBalance unspaced(const Patch& patch) {
  LineBalance lines;
  for (const auto& [line, count] : patch.balance()) lines[std::string(trim(line))] += count;
  return lines;
}

// Follows one change through the commits that touch its files.
class LossSearch {
 public:
  LossSearch(Picker& picker, const Commit& change, const CommitId& base)
      : picker_(picker),
        repository_(picker.repository()),
        change_(change),
        base_(base),
        files_(picker.changes(change)),
        edits_(repository_.objects(), files_) {}

  Loss at(const CommitId& tip) {
    const ObjectId tree = tree_of(tip);
    if (edits_.is_any_in(tree)) return Loss::kNone;
    // Where it is not, other edits of the same place may still hide a revert.
    const bool is_undone = is_undone_in(picker_, change_, tree);
    std::vector<std::string> paths;
    paths.reserve(files_.size());
    for (const FileChange& file : files_) paths.push_back(file.path);
    bool once_had = false;
    for (const CommitId& id :
         repository_.rev_list({"--date-order", "--full-history"}, {tip, "^" + base_}, paths)) {
      const Commit commit = repository_.commit(id);
      const bool has_it = is_plainly_in(picker_, change_, commit.tree);
      if (has_it && !is_undone) break;
      once_had |= has_it;
      if (const std::optional<Loss> loss = done_by(commit)) return *loss;
    }
    if (!is_undone) return Loss::kNone;
    return once_had ? Loss::kReverted : Loss::kAbsent;  // The revert may be in a renamed file.
  }

 private:
  ObjectId tree_of(const CommitId& id) { return repository_.commit(id).tree; }
  bool has_no_line(const ObjectId& tree) {
    return edits_.are_new_lines_gone(tree) && !edits_.is_any_in(tree);
  }

  // Nothing unless this commit is where the change goes.
  std::optional<Loss> done_by(const Commit& commit) {
    for (const CommitId& parent : commit.parents) {
      if (!repository_.has_commit(parent)) continue;
      const ObjectId before = tree_of(parent);
      if (!edits_.are_touched(before, commit.tree)) continue;
      const bool had_lines = !has_no_line(before);
      if (!(had_lines && deletes_lines(commit, before)) && !undoes(commit, before)) continue;
      if (commit.parents.size() > 1 && only_passes_it_on(commit)) return std::nullopt;
      const bool was_moved = had_lines && !takes_out(picker_, change_, before, commit.tree);
      return was_moved ? Loss::kNone : Loss::kReverted;
    }
    return std::nullopt;
  }

  bool undoes(const Commit& commit, const ObjectId& before) {
    return is_undone_in(picker_, change_, commit.tree) && !is_undone_in(picker_, change_, before);
  }

  // As when a fix goes with the one that it builds on. A pick that deletes them does as trunk did.
  bool deletes_lines(const Commit& commit, const ObjectId& before) {
    if (!edits_.add_lines() || !has_no_line(commit.tree)) return false;
    if (!origins_of(commit.message).empty() && reverts_of(commit.message).empty()) return false;
    std::vector<ObjectId> older = {tree_of(base_)};
    for (const CommitId& parent : commit.parents) {
      if (repository_.has_commit(parent)) older.push_back(tree_of(parent));
    }
    return !edits_.are_replaced(before, commit.tree, older);
  }

  // Both sides had the change, so one of their commits is to blame.
  bool only_passes_it_on(const Commit& merge) {
    const auto fork = repository_.merge_base(merge.parents[0], merge.parents[1]);
    return fork && !has_no_line(tree_of(*fork));
  }

  Picker& picker_;
  Repository& repository_;
  const Commit& change_;
  const CommitId& base_;
  std::vector<FileChange> files_;
  Edits edits_;
};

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
  const Edits edits(objects, files);
  if (edits.is_any_in(tree)) return false;
  // The merge follows renames, but conflicts with an edit that only touches the old lines.
  return edits.are_old_lines_back(tree) ||
         is_whole_in(picker, change_between(change.id, picker.base_tree(change)), tree);
}

bool takes_out(Picker& picker, const Commit& change, const ObjectId& before,
               const ObjectId& after) {
  const LineBalance done = unspaced(make_patch(picker.repository().objects(), before, after));
  int removed_less_kept = 0;
  for (const auto& [line, count] : unspaced(picker.patch(change))) {
    if (count <= 0 || !is_telling(line)) continue;
    const auto found = done.find(line);
    removed_less_kept += found != done.end() && found->second < 0 ? 1 : -1;
  }
  return removed_less_kept >= 0;
}

Loss loss_since(Picker& picker, const Commit& change, const CommitId& base, const CommitId& tip) {
  if (is_plainly_in(picker, change, picker.repository().commit(tip).tree)) return Loss::kNone;
  return LossSearch(picker, change, base).at(tip);
}

}  // namespace regraft::git
