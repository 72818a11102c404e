#include "git/history/standing.hpp"

#include <algorithm>
#include <utility>

#include "git/history/edits.hpp"
#include "git/history/lineage.hpp"
#include "git/history/log.hpp"
#include "git/history/provenance.hpp"

namespace regraft::git {
bool is_whole_in(Picker& picker, const Commit& change, const ObjectId& tree) {
  const Merged merged = picker.apply(change, tree);
  return merged.clean() && merged.tree == tree;
}

bool is_undone_in(Picker& picker, const Commit& change, const ObjectId& tree) {
  ObjectStore& objects = picker.repository().objects();
  const std::vector<FileChange> files = picker.changes(change);
  const auto is_as_left = [&](const FileChange& file) {
    return objects.lookup(tree, file.path) == file.after;
  };
  if (std::ranges::any_of(files, is_as_left)) return false;
  const Edits edits(objects, files);
  if (edits.are_all_in(tree)) return false;
  // The merge follows renames, but conflicts with an edit that only touches the old lines.
  return edits.are_old_lines_back(tree) ||
         is_whole_in(picker, change_between(change.id, picker.base_tree(change)), tree);
}

Picks read_picks(Repository& repository, const CommitId& tip, const CommitId& base) {
  Picks picks;
  const auto is_at_hand = [&](const CommitId& id) {
    return !id.empty() && repository.objects().find_at_hand(id);
  };
  if (!is_at_hand(tip) || !is_at_hand(base)) return picks;
  for (const LoggedCommit& logged : read_log(repository, {tip, "^" + base})) {
    for (const std::string& origin : origins_of(logged.message)) {
      const Commit& commit = picks.by_source[CommitId(origin)] = repository.commit(logged.id);
      picks.tree = commit.tree;
    }
  }
  return picks;
}

MendedBranch::MendedBranch(Picker& picker, CommitId tip, CommitId base, Picks made)
    : picker_(picker),
      tip_(std::move(tip)),
      base_(std::move(base)),
      made_(std::move(made)),
      own_(read_picks(picker.repository(), tip_, base_)) {
  if (own_.by_source.empty()) return;
  for (CommitId id = tip_;;) {
    const Commit commit = picker.repository().commit(id);
    trees_.push_back(commit.tree);
    const auto is_it = [&](const auto& pick) { return pick.second.id == id; };
    if (commit.parents.size() != 1 || std::ranges::any_of(own_.by_source, is_it)) break;
    id = commit.parents.front();
  }
}

bool MendedBranch::holds(const CommitId& source) {
  const auto own = own_.by_source.find(source);
  if (own == own_.by_source.end() || has_lost(own->second, own_.tree)) return false;
  // A commit keeps its origin line when its change is amended away.
  if (const auto made = made_.by_source.find(source); made != made_.by_source.end()) {
    return made->second.id == own->second.id || !has_lost(made->second, made_.tree);
  }
  Repository& repository = picker_.repository();
  if (!repository.objects().find_at_hand(source)) return true;
  const Commit original = repository.commit(source);
  return !has_lost(original, original.tree);
}

std::string MendedBranch::file_cut_from(const CommitId& source) {
  const Picks& picks = made_.by_source.contains(source) ? made_ : own_;
  const auto pick = picks.by_source.find(source);
  if (pick == picks.by_source.end() || trees_.empty()) return "";
  const Edits edits(picker_.repository().objects(), picker_.changes(pick->second));
  const ObjectId earlier = picker_.base_tree(pick->second);
  const std::string file = edits.first_taken_back(earlier, picks.tree, trees_.front());
  return file == edits.first_taken_back(earlier, picks.tree, picks.tree) ? "" : file;
}

// The newest tree that has all of the change or none of it decides, so that an edit after a revert
// does not pass for a mend. What `had` lacked already was undone by a later pick.
bool MendedBranch::has_lost(const Commit& change, const ObjectId& had) {
  ObjectStore& objects = picker_.repository().objects();
  const std::vector<FileChange> files = picker_.changes(change);
  const auto agree = [&](const ObjectId& left, const ObjectId& right) {
    return std::ranges::all_of(files, [&](const FileChange& file) {
      return objects.lookup(left, file.path) == objects.lookup(right, file.path);
    });
  };
  const ObjectId* judged = nullptr;
  for (const ObjectId& tree : trees_) {
    if (tree == had) return false;
    if (judged != nullptr && agree(*judged, tree)) continue;
    judged = &tree;
    if (is_undone_in(picker_, change, tree)) {
      return !is_undone_in(picker_, change, had) && !was_moved(change, had);
    }
    if (is_whole_in(picker_, change, tree)) return false;
  }
  return false;
}

// The branch still has most of its lines, and not just because another pick has the same.
bool MendedBranch::was_moved(const Commit& change, const ObjectId& had) {
  Repository& repository = picker_.repository();
  const ObjectId fork = repository.commit(repository.merge_base(tip_, base_).value_or(base_)).tree;
  const Patch patch = picker_.patch(change);
  return likeness(patch, make_patch(repository.objects(), fork, trees_.front())) > kHalfAlike &&
         likeness(patch, make_patch(repository.objects(), trees_.front(), had)) < kHalfAlike;
}

}  // namespace regraft::git
