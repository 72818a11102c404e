#include "flow/carry/carry.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "flow/carry/successor.hpp"
#include "git/history/cancelled.hpp"
#include "git/range.hpp"

namespace regraft::flow {
namespace {

// Whether `later` only takes back lines of `earlier`, in one of the files that they share.
bool takes_back_part(const git::Patch& later, const git::Patch& earlier) {
  return std::ranges::any_of(later.files, [&](const auto& file) {
    const auto shared = earlier.files.find(file.first);
    return shared != earlier.files.end() && !file.second.empty() &&
           std::ranges::all_of(file.second, [&](const auto& line) {
             const auto same = shared->second.find(line.first);
             return same != shared->second.end() && (same->second > 0) != (line.second > 0);
           });
  });
}

class Carrier {
 public:
  Carrier(Target& target, const CommitId& old_tip, const std::vector<const git::Entry*>& patches)
      : target_(target),
        picker_(target.picker()),
        successor_(target, old_tip, patches),
        tree_(target.tree()),
        // The revert of a change that the new branch has is a patch like any other.
        cancelled_(git::find_cancelled(picker_, patches, git::Undoing::kExact,
                                       [this](const git::Entry& undone) {
                                         return !undone.undoes.empty() || !is_there(undone);
                                       })) {}

  CarriedPatch judge(const git::Entry& patch) {
    CarriedPatch row = judge_unmarked(patch);
    if (const store::StoredMark* mark = target_.mark_of(patch)) row.mark = mark->mark;
    return row;
  }

 private:
  bool is_there(const git::Entry& patch) {
    const git::Commit commit = picker_.repository().commit(patch.id);
    const git::Merged merged = picker_.apply(commit, target_.tree());
    return merged.clean() ? merged.tree == target_.tree()
                          : successor_.find(patch, merged).is_present;
  }

  CarriedPatch judge_unmarked(const git::Entry& patch) {
    const CommitSummary commit = patch.summary();
    if (const auto other = cancelled_.find(&patch); other != cancelled_.end()) {
      return {commit, CarryStatus::kReverted,
              fmt::format("{} {}", other->second > &patch ? "reverted by" : "it reverts",
                          short_id(other->second->id))};
    }
    const store::StoredMark* mark = target_.mark_of(patch);
    if (mark != nullptr && mark->mark == Mark::kPresent)
      return {commit, CarryStatus::kPresent, "marked as present by " + mark->marked_by};

    const auto [merged, presence] = target_.attempt(patch, tree_);
    if (!merged.clean()) return judge_conflict(patch, merged);
    if (merged.tree == tree_) return judge_empty(patch, presence.match.value_or(Match{}));
    if (presence.match && successor_.covers(presence.match->copy, patch)) {
      return {commit, CarryStatus::kPresent,
              fmt::format("{} is a copy of it", short_id(presence.match->copy)),
              presence.match->copy};
    }
    CarriedPatch row{commit, CarryStatus::kApplies, presence.warning};
    if (presence.match)
      row.reason = fmt::format("{} has only part of it", short_id(presence.match->copy));
    if (!merged.is_verbatim) {
      const std::size_t left =
          git::make_patch(picker_.repository().objects(), tree_, merged.tree).lines;
      const std::size_t all = patch_of(patch).lines;
      if (left < all)
        row.reason = fmt::format("part of it is there: picking it changes {} of its {}", left,
                                 count_of(all, "line"));
    }
    if (mark == nullptr) tree_ = merged.tree;
    return row;
  }

  // It may change nothing only because the patch that it corrects is not there yet.
  CarriedPatch judge_empty(const git::Entry& patch, const Match& match) {
    if (!match.copy.empty()) {
      return {patch.summary(), CarryStatus::kPresent,
              fmt::format("{} is a copy of it", short_id(match.copy)), match.copy};
    }
    for (const auto& [earlier, lines] : conflicting_) {
      if (!takes_back_part(patch_of(patch), lines)) continue;
      return {patch.summary(), CarryStatus::kConflict,
              fmt::format("it takes back part of {}, which conflicts", short_id(earlier->id))};
    }
    return {patch.summary(), CarryStatus::kPresent, "picking it changes nothing"};
  }

  CarriedPatch judge_conflict(const git::Entry& patch, const git::Merged& merged) {
    const Whereabouts found = successor_.find(patch, merged);
    if (found.is_present) return {patch.summary(), CarryStatus::kPresent, found.reason, found.copy};
    const std::vector<std::string> paths = paths_of(merged.conflicts);
    std::string reason = "conflicts in " + join(paths, ", ");
    const auto shares_a_path = [&](const auto& earlier) {
      return std::ranges::any_of(
          paths, [&](const std::string& path) { return earlier.second.files.contains(path); });
    };
    if (const auto earlier = std::ranges::find_if(conflicting_, shares_a_path);
        earlier != conflicting_.end()) {
      reason += fmt::format(", as does {} before it", short_id(earlier->first->id));
    }
    if (!found.reason.empty()) reason += "; " + found.reason;
    conflicting_.emplace_back(&patch, patch_of(patch));
    return {patch.summary(), CarryStatus::kConflict, reason};
  }

  git::Patch patch_of(const git::Entry& patch) {
    return picker_.patch(picker_.repository().commit(patch.id));
  }

  Target& target_;
  git::Picker& picker_;
  Successor successor_;
  git::ObjectId tree_;  // The new branch's, with the patches that applied so far.
  std::map<const git::Entry*, const git::Entry*> cancelled_;
  std::vector<std::pair<const git::Entry*, git::Patch>> conflicting_;
};

}  // namespace

CarryReport carry(const Clone& clone, store::LazyDatabase& store, const CarryRequest& request) {
  git::Repository& repository = clone.repository;
  const git::Branch old_branch = find_target(clone, request.old_branch);
  const git::Branch branch = find_target(clone, request.onto);
  if (!git::share_history(repository, old_branch, branch)) {
    throw input_error("'{}' shares no history with '{}'{}", old_branch.name, branch.name,
                      repository.is_shallow() ? ": run `git fetch --unshallow`" : "");
  }
  std::vector<std::string> revisions = {old_branch.commit, "^" + branch.commit};
  if (!request.trunk.empty()) revisions.push_back("^" + require_trunk(clone, request.trunk).commit);
  const std::vector<CommitId> own = repository.rev_list({"--no-merges"}, revisions);
  if (own.size() > git::kMaxSources) {
    throw input_error(
        "'{}' has more than {} commits that '{}' lacks: leave out trunk's with --from",
        old_branch.name, git::kMaxSources, branch.name);
  }

  clone.progress.step("Reading the history of " + branch.name);
  git::Picker picker(repository);
  Target target(clone, store, picker, branch, old_branch, {});
  std::vector<const git::Entry*> patches;
  for (const CommitId& id : own) patches.push_back(&target.history().at(id));
  std::ranges::sort(patches);

  CarryReport report{old_branch.name, branch.name};
  Carrier carrier(target, old_branch.commit, patches);
  for (const git::Entry* patch : patches) {
    clone.progress.step(fmt::format("Trying {} on {}", short_id(patch->id), branch.name));
    report.patches.push_back(carrier.judge(*patch));
  }
  if (const auto merge =
          git::find_merge_with_own_changes(repository, branch.commit, old_branch.commit)) {
    report.warnings.push_back(fmt::format(
        "merges are not listed, yet {0} made changes of its own: see `git show --remerge-diff {0}`",
        short_id(*merge)));
  }
  return report;
}

}  // namespace regraft::flow
