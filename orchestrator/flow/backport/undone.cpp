#include "flow/backport/undone.hpp"

#include <algorithm>

#include "git/history/loss.hpp"
#include "git/history/picks.hpp"
#include "git/history/rework.hpp"
#include "git/history/standing.hpp"

namespace regraft::flow {
namespace {

class LossCheck {
 public:
  LossCheck(git::Picker& picker, const Backport& backport, const CommitId& tip)
      : picker_(picker),
        repository_(picker.repository()),
        backport_(backport),
        tip_(tip),
        tree_(repository_.commit(tip).tree),
        restored_(tree_) {}

  git::Loss loss_of(const CommitId& source) {
    if (!repository_.has_commit(source) || !repository_.has_commit(backport_.base)) {
      return git::Loss::kNone;
    }
    const git::Commit original = repository_.commit(source);
    if (git::is_plainly_in(picker_, original, tree_)) return git::Loss::kNone;
    const git::Commit* pick = pick_of(source);
    if (pick == nullptr)
      return was_never_there(original) ? git::Loss::kNone : find_loss(original, source);
    if (git::is_plainly_in(picker_, *pick, repository_.commit(backport_.commit).tree))
      return find_loss(*pick, source);
    return git::is_plainly_in(picker_, *pick, tree_) ? git::Loss::kNone
                                                     : loss_of_reworked(*pick, source);
  }

  // Makes a lost change again, for `went_with_earlier`.
  void restore(const CommitId& source) {
    const git::Merged merged = picker_.apply(as_picked(source), restored_);
    if (merged.clean()) restored_ = merged.tree;
  }

  // That nothing is left of a change may show only once those that it builds on are back.
  bool went_with_earlier(const CommitId& source) {
    if (restored_ == tree_ || !repository_.has_commit(source) ||
        !repository_.has_commit(backport_.commit))
      return false;
    const git::Commit change = as_picked(source);
    return applies_in_full(change, restored_) && !applies_in_full(change, tree_) &&
           !applies_in_full(change, repository_.commit(backport_.commit).tree);
  }

 private:
  bool applies_in_full(const git::Commit& change, const git::ObjectId& tree) {
    const git::Merged merged = picker_.apply(change, tree);
    return merged.clean() && merged.tree != tree &&
           git::make_patch(repository_.objects(), tree, merged.tree).balance() ==
               picker_.patch(change).balance();
  }

  git::Commit as_picked(const CommitId& source) {
    const git::Commit* pick = pick_of(source);
    return pick == nullptr ? repository_.commit(source) : *pick;
  }

  git::Loss find_loss(const git::Commit& change, const CommitId& source) {
    return git::find_loss(picker_, change, {.tip = tip_, .base = backport_.base, .trunk = source});
  }

  // A later pick, or a mend, has worked on its lines.
  git::Loss loss_of_reworked(const git::Commit& pick, const CommitId& source) {
    git::Commit whole = repository_.commit(backport_.commit);
    whole.parents = {backport_.base};
    if (!git::is_plainly_in(picker_, whole, tree_)) {
      // Wherever its lines went, they go with the whole branch.
      if (!loss_of_whole_) loss_of_whole_ = find_loss(whole, source);
      if (*loss_of_whole_ != git::Loss::kNone) return *loss_of_whole_;
      const auto reworked = git::as_reworked(picker_, pick, backport_.commit);
      const git::Loss loss = reworked ? find_loss(*reworked, source) : git::Loss::kNone;
      if (loss != git::Loss::kNone) return loss;
    }
    // An edit that only adjoins them counts as such work too, and may outlast the pick.
    const bool went_alone =
        git::is_undone_in(picker_, pick, tree_) && !git::is_undone_in(picker_, pick, whole.tree);
    return went_alone ? find_loss(pick, source) : git::Loss::kNone;
  }

  const git::Commit* pick_of(const CommitId& source) {
    if (!picks_) picks_ = git::read_picks(repository_, backport_.commit, backport_.base);
    const auto pick = picks_->by_source.find(source);
    return pick == picks_->by_source.end() ? nullptr : &pick->second;
  }

  // It counted as present although none of its lines were.
  bool was_never_there(const git::Commit& source) {
    const auto item = std::ranges::find(backport_.items, source.id, &BackportItem::source);
    return item != backport_.items.end() &&
           (item->status == ItemStatus::kPresent || item->status == ItemStatus::kLanded) &&
           git::is_undone_in(picker_, source, repository_.commit(backport_.base).tree);
  }

  git::Picker& picker_;
  git::Repository& repository_;
  const Backport& backport_;
  const CommitId& tip_;
  git::ObjectId tree_;
  git::ObjectId restored_;           // That tree, with what is lost made again.
  std::optional<git::Picks> picks_;  // Reading them costs a run of git.
  std::optional<git::Loss> loss_of_whole_;
};

}  // namespace

LostSources lost_sources(git::Picker& picker, const store::StoredBackport& request,
                         const CommitId& tip) {
  const Backport& backport = request.backport;
  std::vector<CommitId> sources;
  for (const BackportItem& item : backport.items) {  // A batch's earlier rounds.
    if (item.status == ItemStatus::kLanded) sources.push_back(item.source());
  }
  std::ranges::copy(ids_of(backport.sources), std::back_inserter(sources));
  const bool may_lag = request.pull_request != 0 && backport.has_arrived();
  LossCheck check(picker, backport, tip);
  LostSources lost;
  for (const CommitId& source : sources) {
    const git::Loss loss = check.loss_of(source);
    const bool is_lost = loss == git::Loss::kReverted || (loss == git::Loss::kAbsent && !may_lag);
    const bool is_dependent = check.went_with_earlier(source);
    if (is_lost) lost.commits.push_back(source);
    if (is_dependent) lost.dependents.push_back(source);
    lost.was_reverted |= loss == git::Loss::kReverted;
    if ((is_lost || is_dependent) && source != sources.back()) check.restore(source);
  }
  return lost;
}

}  // namespace regraft::flow
