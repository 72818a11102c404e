#include "git/history/picks.hpp"

#include <utility>

#include "git/history/changed_lines.hpp"
#include "git/history/edits.hpp"
#include "git/history/log.hpp"
#include "git/history/loss.hpp"
#include "git/history/provenance.hpp"
#include "git/history/standing.hpp"

namespace regraft::git {

Picks read_picks(Repository& repository, const CommitId& tip, const CommitId& base) {
  Picks picks;
  if (!repository.has_commit(tip) || !repository.has_commit(base)) return picks;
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
      tree_(picker.repository().commit(tip_).tree),
      base_(std::move(base)),
      made_(std::move(made)),
      own_(read_picks(picker.repository(), tip_, base_)) {}

bool MendedBranch::holds(const CommitId& source) {
  const auto own = own_.by_source.find(source);
  if (own == own_.by_source.end()) return false;
  const auto made = made_.by_source.find(source);
  const bool is_known = made != made_.by_source.end();
  if ((!is_known || made->second.id != own->second.id) && has_lost(own->second, own_.tree))
    return false;
  // A commit keeps its origin line when its change is amended away.
  if (is_known) return !has_lost(made->second, made_.tree);
  Repository& repository = picker_.repository();
  if (!repository.has_commit(source)) return true;
  const Commit original = repository.commit(source);
  return !has_lost(original, original.tree);
}

std::string MendedBranch::file_cut_from(const CommitId& source) {
  const Picks& picks = made_.by_source.contains(source) ? made_ : own_;
  const auto pick = picks.by_source.find(source);
  if (pick == picks.by_source.end()) return "";
  const Edits edits(picker_.repository().objects(), picker_.changes(pick->second));
  const ObjectId earlier = picker_.base_tree(pick->second);
  const std::string file = edits.first_taken_back(earlier, picks.tree, tree_);
  return file == edits.first_taken_back(earlier, picks.tree, picks.tree) ? "" : file;
}

// `had` is the tree after all the picks that were made with this one.
bool MendedBranch::has_lost(const Commit& change, const ObjectId& had) {
  if (tree_ == had || is_plainly_in(picker_, change, tree_)) return false;
  Repository& repository = picker_.repository();
  const CommitId fork = repository.merge_base(tip_, base_).value_or(base_);
  const Loss loss = find_loss(picker_, change, {.tip = tip_, .base = fork, .trunk = fork});
  if (loss == Loss::kNone && !is_undone_in(picker_, change, tree_)) return false;
  if (is_undone_in(picker_, change, had)) return false;
  return loss == Loss::kReverted ||
         !ChangedLines(repository.objects(), picker_.changes(change)).are_moved(had, tree_);
}

}  // namespace regraft::git
