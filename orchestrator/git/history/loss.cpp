#include "git/history/loss.hpp"

#include <algorithm>
#include <set>

#include "git/history/changed_lines.hpp"
#include "git/history/edits.hpp"
#include "git/history/message.hpp"
#include "git/history/standing.hpp"

namespace regraft::git {
namespace {

// How many commits to the same files may have been rolled back along with a change.
constexpr const char* kEarlierLimit = "--max-count=100";

// Follows one change through the commits that touch its files, the newest first.
class LossSearch {
 public:
  LossSearch(Picker& picker, const Commit& change, const std::vector<FileChange>& files,
             const LossRange& range)
      : picker_(picker),
        repository_(picker.repository()),
        change_(change),
        range_(range),
        edits_(repository_.objects(), files),
        lines_(repository_.objects(), files) {
    for (const FileChange& file : files) paths_.push_back(file.path);
    earlier_.push_back(picker.base_tree(change));
    if (change.parents.empty()) return;
    for (const CommitId& id : repository_.rev_list(
             {kEarlierLimit}, {change.parents.front(), "^" + range.trunk}, paths_)) {
      const std::vector<CommitId> parents = repository_.commit(id).parents;
      if (!parents.empty() && repository_.has_commit(parents.front())) {
        earlier_.push_back(tree_of(parents.front()));
      }
    }
  }

  Loss search() {
    const ObjectId tree = tree_of(range_.tip);
    if (edits_.is_any_in(tree) && earlier_like(tree).empty()) return Loss::kNone;
    // Where it is not, other edits of the same place may still hide a revert.
    const bool is_undone = is_undone_in(picker_, change_, tree);
    bool once_had = false;
    for (const CommitId& id : repository_.rev_list({"--date-order", "--full-history"},
                                                   {range_.tip, "^" + range_.base}, paths_)) {
      const Commit commit = repository_.commit(id);
      const bool has_it = is_plainly_in(picker_, change_, commit.tree);
      if (has_it && !is_undone) break;
      once_had |= has_it;
      if (const std::optional<Loss> loss = done_by(commit)) return *loss;
    }
    if (!is_undone && !is_rolled_back(tree)) return Loss::kNone;
    return once_had ? Loss::kReverted : Loss::kAbsent;  // The revert may be in a renamed file.
  }

 private:
  ObjectId tree_of(const CommitId& id) { return repository_.commit(id).tree; }

  // Each of its files is just as it was at some time before the change.
  bool is_rolled_back(const ObjectId& tree) {
    ObjectStore& objects = repository_.objects();
    return std::ranges::all_of(paths_, [&](const std::string& path) {
      const Node node = objects.lookup(tree, path);
      return std::ranges::any_of(
          earlier_, [&](const ObjectId& earlier) { return objects.lookup(earlier, path) == node; });
    });
  }

  // For each file, the trees from before the change that have its lines as often as this one does.
  // None unless each file has one.
  std::vector<ObjectId> earlier_like(const ObjectId& tree) {
    const std::vector<LineBalance> tally = lines_.tally(tree);
    if (tally == lines_.tally(change_.tree)) return {};
    for (std::size_t at = tallies_.size(); at < earlier_.size(); ++at) {
      tallies_.push_back(lines_.tally(earlier_[at]));
    }
    std::set<ObjectId> like;
    for (std::size_t file = 0; file < tally.size(); ++file) {
      if (tally[file].empty()) continue;
      bool has_one = false;
      for (std::size_t at = 0; at < earlier_.size(); ++at) {
        if (tallies_[at][file] != tally[file]) continue;
        like.insert(earlier_[at]);
        has_one = true;
      }
      if (!has_one) return {};
    }
    return {like.begin(), like.end()};
  }

  bool lacks_its_lines(const ObjectId& tree) {
    return (lines_.are_new_ones_gone(tree) && !edits_.is_any_in(tree)) ||
           !earlier_like(tree).empty();
  }

  // What such a commit deletes, trunk deleted too. A pick from another release is none.
  bool is_pick_from_trunk(const Commit& commit) {
    const auto is_trunks = [&](const std::string& name) {
      const CommitId origin(name);
      return !repository_.has_commit(origin) || repository_.is_ancestor(origin, range_.trunk) ||
             repository_.is_ancestor(range_.trunk, origin);
    };
    return reverts_of(commit.message).empty() &&
           std::ranges::any_of(origins_of(commit.message), is_trunks);
  }

  // Nothing unless this commit is where the change goes.
  std::optional<Loss> done_by(const Commit& commit) {
    for (const CommitId& parent : commit.parents) {
      if (!repository_.has_commit(parent) || !takes_it_away(commit, tree_of(parent))) continue;
      if (commit.parents.size() > 1 && only_passes_it_on(commit)) return std::nullopt;
      if (is_pick_from_trunk(commit)) return Loss::kNone;
      return lines_.are_moved(tree_of(parent), commit.tree) ? Loss::kNone : Loss::kReverted;
    }
    return std::nullopt;
  }

  bool takes_it_away(const Commit& commit, const ObjectId& before) {
    const bool is_touched = lines_.are_touched(before, commit.tree);
    // A side branch that never had the change may come back to an earlier state too.
    if (is_rolled_back(commit.tree)) {
      return !is_rolled_back(before) && (is_touched || is_rolled_back(tree_of(range_.tip)));
    }
    if (!is_touched) return false;
    return deletes_lines(commit, before) ||
           (is_undone_in(picker_, change_, commit.tree) && !is_undone_in(picker_, change_, before));
  }

  // As when a fix goes with the one that it builds on.
  bool deletes_lines(const Commit& commit, const ObjectId& before) {
    if (!lines_.adds_any() || !lacks_its_lines(commit.tree) || lacks_its_lines(before))
      return false;
    std::vector<ObjectId> older = earlier_like(commit.tree);
    for (const CommitId& parent : commit.parents) {
      if (repository_.has_commit(parent)) older.push_back(tree_of(parent));
    }
    return !lines_.are_replaced(before, commit.tree, older);
  }

  // The sides parted after the change, so one of their commits is to blame.
  bool only_passes_it_on(const Commit& merge) {
    const auto fork = repository_.merge_base(merge.parents[0], merge.parents[1]);
    return fork && !is_rolled_back(tree_of(*fork)) &&
           !is_undone_in(picker_, change_, tree_of(*fork));
  }

  Picker& picker_;
  Repository& repository_;
  const Commit& change_;
  const LossRange& range_;
  Edits edits_;
  ChangedLines lines_;
  std::vector<std::string> paths_;
  std::vector<ObjectId> earlier_;  // Before the change, and before each commit that led to it.
  std::vector<std::vector<LineBalance>> tallies_;  // Of those, once they are needed.
};

}  // namespace

Loss find_loss(Picker& picker, const Commit& change, const LossRange& range) {
  if (is_plainly_in(picker, change, picker.repository().commit(range.tip).tree)) return Loss::kNone;
  return LossSearch(picker, change, picker.changes(change), range).search();
}

}  // namespace regraft::git
