#include "flow/backport/undone.hpp"

#include <algorithm>

#include "git/history/loss.hpp"
#include "git/history/picks.hpp"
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
    if (git::is_plainly_in(picker_, original, repository_.commit(tip_).tree))
      return git::Loss::kNone;
    const std::optional<git::Commit> change = as_it_arrived(original);
    if (!change) return git::Loss::kNone;
    return git::find_loss(picker_, *change, {.tip = tip_, .base = backport_.base, .trunk = source});
  }

 private:
  // Nothing for one that counted as present although none of its lines were.
  std::optional<git::Commit> as_it_arrived(const git::Commit& source) {
    if (!picks_) picks_ = git::read_picks(repository_, backport_.commit, backport_.base);
    const auto pick = picks_->by_source.find(source.id);
    if (pick == picks_->by_source.end()) {
      const auto item = std::ranges::find(backport_.items, source.id, &BackportItem::source);
      const bool was_there =
          item != backport_.items.end() &&
          (item->status == ItemStatus::kPresent || item->status == ItemStatus::kLanded);
      if (was_there &&
          git::is_undone_in(picker_, source, repository_.commit(backport_.base).tree)) {
        return std::nullopt;
      }
      return source;
    }
    git::Commit whole = repository_.commit(backport_.commit);
    whole.parents = {backport_.base};
    // A later pick, or a mend, may have replaced it. It then stands or falls with the whole branch.
    return git::is_plainly_in(picker_, pick->second, whole.tree) ? pick->second : whole;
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
