#include "flow/missing/missing.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "flow/backport/requests.hpp"
#include "flow/clone/clone.hpp"
#include "git/history/lineage.hpp"
#include "store/surveys.hpp"

namespace regraft::flow {
namespace {

class BranchAudit {
 public:
  explicit BranchAudit(Target& target) : target_(target), picker_(target.picker()) {}

  // Adds trunk's later revert, reland or follow-ups of a commit that the branch holds.
  void find_later_fixes(const git::Entry& commit) {
    if (!commit.on_trunk || (commit.reverts.empty() && commit.follow_ups.empty())) return;
    const bool held = commit.on_branch ? !commit.undone_on_branch || target_.holds(commit)
                                       : target_.holds(commit);
    const std::optional<Match> guess = held ? std::nullopt : target_.guess(commit);
    if (!held && !guess) return;
    const std::string note =
        guess ? fmt::format("that the branch holds {} is a guess from the subject of {}",
                            short_id(commit.id), short_id(guess->copy))
              : "";

    // Unless the branch picked the revert, it never shipped the change: a reland mends nothing.
    const bool never_shipped = git::place_in_chain(commit).undoes &&
                               (commit.on_branch || !(guess || target_.find_copy(commit)));
    const git::Fate fate = never_shipped ? git::Fate{.current = &commit}
                                         : git::fate_of(target_.history(), picker_, commit);
    if (fate.current == nullptr) {
      add_if_missing(
          *fate.revert->commit,
          {{}, MissingReason::kRevert, commit.summary(), fate.revert->evidence, false, note});
      return;
    }
    if (fate.current != &commit && !fate.current->on_branch && differs(commit, *fate.current)) {
      add_if_missing(*fate.current, {{},
                                     MissingReason::kFollowUp,
                                     commit.summary(),
                                     fmt::format("Relanded with changes, after {} reverted it.",
                                                 short_id(fate.revert->commit->id)),
                                     false,
                                     note});
    }
    for (const git::Link& link : commit.follow_ups) {
      if (const git::Entry* fix = git::fate_of(target_.history(), picker_, *link.commit).current) {
        add_if_missing(
            *fix, {{}, MissingReason::kFollowUp, commit.summary(), link.evidence, false, note});
      }
    }
  }

  void add_request(const git::Entry& commit, const store::StoredBackport& request,
                   bool is_known_lost = false) {
    const Backport& backport = request.backport;
    const std::string& where = request.url.empty() ? backport.branch : request.url;
    std::string state_text = where.empty() ? "it conflicted" : "waiting in " + where;
    if (backport.status == BackportStatus::kClosed) {
      state_text =
          where + (backport.is_batch() ? " was closed without it" : " was closed unmerged");
    }
    if (backport.status == BackportStatus::kUndone)
      state_text = "the branch had it, and has lost it";
    const auto item = std::ranges::find(backport.items, commit.id, &BackportItem::source);
    if (item != backport.items.end() && item->is_left_out() &&
        (backport.is_batch() || item->status == ItemStatus::kSkipped)) {
      state_text = item->status == ItemStatus::kSkipped ? "it was skipped" : "it conflicted";
    }
    const std::string asked = fmt::format("Asked for by {}; {}", request.requested_by, state_text);
    if (const auto listed = rows_.find(&commit); listed != rows_.end() && listed->second) {
      Missing& row = *listed->second;
      if (row.reason != MissingReason::kRequested && !where.empty()) {
        row.note += (row.note.empty() ? "" : "; ") + state_text;
      }
    }
    add_if_missing(commit, {{}, MissingReason::kRequested, commit.summary(), asked + "."},
                   is_known_lost);
  }

  [[nodiscard]] std::vector<Missing> rows() const {
    std::vector<Missing> found;
    for (const auto& [commit, row] : rows_) {
      if (row) found.push_back(*row);
    }
    return found;
  }

 private:
  bool differs(const git::Entry& first, const git::Entry& again) {
    git::Repository& repository = picker_.repository();
    const git::Patch patch = picker_.patch(repository.commit(first.id));
    // A merge's reland is compared with the merge, not with each commit that it brought.
    return first.merged_by == nullptr &&
           patch.files != picker_.patch(repository.commit(again.id)).files;
  }

  // The first reason found for a commit is the one shown.
  void add_if_missing(const git::Entry& commit, Missing row, bool is_known_lost = false) {
    const auto [place, is_new] = rows_.try_emplace(&commit);
    const bool is_settled = is_known_lost ? place->second.has_value() : !is_new;
    if (is_settled || target_.mark_of(commit) != nullptr) return;
    if (commit.on_branch && !commit.undone_on_branch) return;
    const auto [merged, presence] = target_.attempt(commit, target_.tree());
    if (presence.match && !is_known_lost) return;
    row.commit = commit.summary();
    row.applies = merged.clean();
    std::vector<std::string> notes = {row.note, presence.warning};
    if (!merged.clean()) notes.push_back("conflicts in " + join(paths_of(merged.conflicts), ", "));
    std::erase(notes, "");
    row.note = join(notes, "; ");
    place->second = std::move(row);
  }

  Target& target_;
  git::Picker& picker_;
  std::map<const git::Entry*, std::optional<Missing>> rows_;  // Unset: it is not lacking.
};

// A fork's own trunk may lag behind the one where fixes land, so both are read.
std::optional<CommitId> upstream_tip(const Clone& clone, const git::Branch& trunk) {
  std::optional<CommitId> tip;
  if (const std::optional<Upstream> upstream = find_upstream(clone)) {
    try_fetch(clone, [&] { tip = fetch_upstream(clone, *upstream, trunk.name).commit; });
  }
  return tip;
}

}  // namespace

MissingReport find_missing(const Clone& clone, store::LazyDatabase& store,
                           const MissingRequest& request) {
  const git::Branch branch = find_target(clone, request.onto);
  const git::Branch trunk = require_trunk(clone, request.trunk);
  const bool whole = request.about.empty();
  const bool has_record = request.record && store.find() != nullptr;
  std::vector<store::StoredBackport> requests;
  git::Picker picker(clone.repository);
  if (whole && has_record) {
    requests = unsettled_requests(clone.progress, picker,
                                  store::backports_onto(store.open(), clone.name, branch.name),
                                  branch.commit);
  }

  std::vector<CommitId> tips = whole ? known_sources(clone.repository, requests) : request.about;
  if (request.trunk.empty()) {
    if (const auto tip = upstream_tip(clone, trunk)) tips.push_back(*tip);
  }
  clone.progress.step("Reading the history of " + branch.name);
  Target target(clone, store, picker, branch, trunk, tips,
                whole ? Target::Reach::kWhole : Target::Reach::kSinceFork);
  if (whole && clone.repository.is_shallow()) {
    clone.progress.warn(
        "this clone is shallow, so fixes of older commits are missed: run `git fetch --unshallow`");
  }

  clone.progress.step("Trying what trunk did since on " + branch.name);
  BranchAudit audit(target);
  for (const git::Entry& commit : target.history().entries()) {
    clone.repository.check_time();
    if (whole || std::ranges::find(request.about, commit.id) != request.about.end()) {
      audit.find_later_fixes(commit);
    }
  }
  for (store::StoredBackport& asked : requests) {
    const RequestState state = state_of_request(target, asked);
    record_state(store.open(), asked.backport, state);
    asked.backport.status = state.status;
    for (const git::Entry* commit : state.lacking) audit.add_request(*commit, asked);
    for (const git::Entry* commit : state.dependents)
      audit.add_request(*commit, asked, /*is_known_lost=*/true);
  }

  MissingReport report{branch.name, trunk.name, audit.rows()};
  if (request.record && whole) {
    store::Transaction transaction(store.open());
    store::save_missing(store.open(), clone.name, branch.name, report.rows);
    // What a shallow clone finds is lacking, but it cannot show that nothing else is.
    if (!clone.repository.is_shallow()) {
      store::Surveys(store.open(), clone.name)
          .save(branch.name, store::SurveyKind::kMissing,
                {branch.commit, trunk.name, trunk.commit});
    }
    transaction.commit();
  }
  return report;
}

}  // namespace regraft::flow
