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
      : picker_(picker), repository_(picker.repository()), backport_(backport), tip_(tip) {}

  git::Loss loss_of(const CommitId& source) {
    if (!repository_.has_commit(source) || !repository_.has_commit(backport_.base)) {
      return git::Loss::kNone;
    }
    const git::Commit original = repository_.commit(source);
    const git::ObjectId tree = repository_.commit(tip_).tree;
    if (git::is_plainly_in(picker_, original, tree)) return git::Loss::kNone;
    const auto find_loss = [&](const git::Commit& change) {
      return git::find_loss(picker_, change,
                            {.tip = tip_, .base = backport_.base, .trunk = source});
    };
    const git::Commit* pick = pick_of(source);
    if (pick == nullptr) return was_never_there(original) ? git::Loss::kNone : find_loss(original);
    const git::ObjectId arrived = repository_.commit(backport_.commit).tree;
    if (git::is_plainly_in(picker_, *pick, tree)) return git::Loss::kNone;
    if (git::is_plainly_in(picker_, *pick, arrived)) return find_loss(*pick);

    // A later pick, or a mend, has worked on its lines.
    const auto reworked = git::as_reworked(picker_, *pick, backport_.commit);
    const git::Loss loss = reworked ? find_loss(*reworked) : git::Loss::kNone;
    // An edit that only adjoins them counts as such work too, and may outlast the pick.
    const bool went_alone = loss == git::Loss::kNone && git::is_undone_in(picker_, *pick, tree) &&
                            !git::is_undone_in(picker_, *pick, arrived);
    return went_alone ? find_loss(*pick) : loss;
  }

 private:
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
  std::optional<git::Picks> picks_;  // Reading them costs a run of git.
};

}  // namespace

LostSources lost_sources(git::Picker& picker, const store::StoredBackport& request,
                         const CommitId& tip) {
  const Backport& backport = request.backport;
  std::vector<CommitId> sources = ids_of(backport.sources);
  for (const BackportItem& item : backport.items) {  // A batch's earlier rounds.
    if (item.status == ItemStatus::kLanded) sources.push_back(item.source());
  }
  const bool may_lag = request.pull_request != 0 && backport.has_arrived();
  LossCheck check(picker, backport, tip);
  LostSources lost;
  for (const CommitId& source : sources) {
    const git::Loss loss = check.loss_of(source);
    if (loss == git::Loss::kNone || (loss == git::Loss::kAbsent && may_lag)) continue;
    lost.commits.push_back(source);
    lost.was_reverted |= loss == git::Loss::kReverted;
  }
  return lost;
}

}  // namespace regraft::flow
