#include "flow/backport/finish.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "flow/backport/branch.hpp"
#include "git/commit_writer.hpp"
#include "git/trailers.hpp"

namespace regraft::flow {
namespace {

// The source that each commit of the branch was picked from; empty for a person's own, and for a
// pick that the branch reverts.
std::vector<CommitId> picked_sources(git::Repository& repository, const CommitId& tip,
                                     const CommitId& target) {
  const std::vector<git::LoggedCommit> log = git::read_log(repository, {tip, "^" + target});
  const std::set<CommitId> reverted = git::reverted_within(log);
  std::vector<CommitId> sources;
  for (const git::LoggedCommit& commit : log) {
    const std::vector<std::string> origins = git::origins_of(commit.message);
    sources.emplace_back(origins.empty() || reverted.contains(commit.id) ? "" : origins.back());
  }
  return sources;
}

bool has_every_source(const Backport& backport, const std::vector<CommitId>& picked) {
  return std::ranges::all_of(backport.sources, [&](const CommitSummary& source) {
    return std::ranges::find(picked, source.id) != picked.end() ||
           std::ranges::find(backport.present, source.id, &Match::source) != backport.present.end();
  });
}

void adopt_branch(git::Repository& repository, const BranchState& branch, Backport& backport) {
  backport.status = BackportStatus::kPicked;
  backport.branch = branch.name;
  backport.commit = branch.tip;
  backport.tree = repository.commit(branch.tip).tree;
  const CommitId base = repository.merge_base(branch.tip, backport.base).value_or(backport.base);
  if (base != backport.base) {
    backport.tip = backport.base;
    backport.warnings.push_back(
        fmt::format("{} has moved since {} was made: rebase it", backport.onto, branch.name));
  }
  backport.base = base;
  backport.conflicting.reset();
  backport.conflicts.clear();
  backport.resolved_for.clear();
  backport.waits_for.clear();
  if (backport.is_batch()) return;
  for (BackportItem& item : backport.items) {  // A person has settled these on the branch.
    if (item.status == ItemStatus::kConflict) item = {item.commit, item.change};
  }
  for (const CommitId& source : git::adapted_sources(repository, base, branch.tip)) {
    const auto item = std::ranges::find(backport.items, source, &BackportItem::source);
    if (item != backport.items.end() && item->is_taken()) item->status = ItemStatus::kAdapted;
  }
}

// True if the existing branch serves as this backport. Otherwise it may be replaced.
bool keep_existing(git::Repository& repository, const BranchState& branch, BackportPlan& plan,
                   bool sign_off) {
  Backport& backport = plan.result;
  if (branch.tip.empty()) return false;
  const std::vector<CommitId> picked = picked_sources(repository, branch.tip, backport.base);
  const bool is_clean = backport.status == BackportStatus::kPicked;
  const git::Commit tip = repository.commit(branch.tip);
  if (is_clean && tip.tree == plan.steps.back().tree &&
      std::ranges::equal(picked, plan.steps, {}, {}, &PlanStep::source) &&
      (!sign_off || contains(tip.message, "Signed-off-by: " + git::committer_name(repository))) &&
      repository.is_ancestor(backport.base, branch.tip)) {
    adopt_branch(repository, branch, backport);
    return true;
  }
  const bool has_own_work = !branch.untouched() && !picked.empty();
  if (!has_own_work && (!is_clean || !git::is_checked_out(repository, branch.name))) return false;
  const char* why = has_own_work ? "holds commits that Regraft did not make" : "is checked out";
  if (has_every_source(backport, picked)) {
    backport.warnings.push_back(fmt::format("{} {}, so it is left as it is", branch.name, why));
    if (!is_clean) backport.prerequisites = {};
    adopt_branch(repository, branch, backport);
    return true;
  }
  if (!is_clean) return false;
  throw input_error("the branch {} {}, and lacks part of this backport: rename it and ask again",
                    branch.name, why);
}

// Writes only the steps from the first that differs from the branch's, so that a batch which grows
// at its end moves forward, and the reviews of its commits hold.
CommitId write_new_steps(git::Repository& repository, const BranchState& branch,
                         const BackportPlan& plan, bool sign_off) {
  CommitId tip = plan.result.base;
  std::span<const PlanStep> steps = plan.steps;
  const std::string signature = sign_off ? "Signed-off-by: " + git::committer_name(repository) : "";
  for (const git::LoggedCommit& old : branch.made.empty()
                                          ? std::vector<git::LoggedCommit>()
                                          : git::read_log(repository, {branch.made, "^" + tip})) {
    const std::vector<std::string> origins = git::origins_of(old.message);
    if (steps.empty() || old.parents != std::vector{tip} || origins.empty() ||
        origins.back() != steps.front().source.hex() || !contains(old.message, signature) ||
        git::says_adapted(old.message, origins.back()) == steps.front().adaptations.empty() ||
        repository.commit(old.id).tree != steps.front().tree) {
      break;
    }
    tip = old.id;
    steps = steps.subspan(1);
  }
  return write_steps(repository, tip, steps, sign_off);
}

std::string finish_change(git::Repository& repository, BackportPlan& plan, bool sign_off) {
  Backport& backport = plan.result;
  if (backport.status != BackportStatus::kPicked && backport.status != BackportStatus::kConflict) {
    return "";
  }
  const BranchState branch = state_of_branch(repository, backport);
  if (keep_existing(repository, branch, plan, sign_off)) return "";
  if (backport.status != BackportStatus::kPicked) return "";
  backport.branch = branch.name;
  backport.commit = write_steps(repository, backport.base, plan.steps, sign_off);
  backport.tree = plan.steps.back().tree;
  return move_branch(branch, backport, backport.commit);
}

// On top of a batch, a revert would let it pass with a change that it no longer holds.
void require_no_pick_reverted(git::Repository& repository, const BranchState& branch,
                              const BackportPlan& plan) {
  const auto made = picked_sources(repository, branch.made, plan.result.base);
  const auto standing = picked_sources(repository, branch.tip, plan.result.base);
  for (const PlanStep& step : plan.steps) {
    if (std::ranges::count(made, step.source) > 0 &&
        std::ranges::count(standing, step.source) == 0) {
      throw input_error(
          "the branch {} reverts its pick of {} ({}): --drop that change, or take the revert off",
          branch.name, short_id(step.source), repository.commit(step.source).subject());
    }
  }
}

// A batch's branch holds exactly its picks, and then what a person added, such as a version bump.
std::string finish_batch(git::Repository& repository, BackportPlan& plan) {
  Backport& backport = plan.result;
  if (backport.status != BackportStatus::kPicked) return "";
  BranchState branch = state_of_branch(repository, backport);
  const bool is_merged = !branch.tip.empty() && repository.is_ancestor(branch.tip, backport.base);
  if (is_merged) branch.made = branch.tip;
  const auto own = own_commits(repository, branch);
  if (!own) {
    std::vector<CommitId> picked = picked_sources(repository, branch.tip, backport.base);
    std::erase(picked, CommitId());
    if (!std::ranges::is_permutation(picked, plan.steps, {}, {}, &PlanStep::source)) {
      throw input_error(
          "the branch {} was rewritten by hand, so changes cannot be added or dropped: rename it "
          "and ask again",
          branch.name);
    }
    backport.warnings.push_back(branch.name + " was rewritten by hand, so it is left as it is");
    adopt_branch(repository, branch, backport);
    return "";
  }
  if (!own->empty()) require_no_pick_reverted(repository, branch, plan);
  const CommitId made = write_new_steps(repository, branch, plan, plan.settings.sign_off);
  backport.branch = branch.name;
  backport.commit = made == branch.made ? branch.tip : made;
  git::Picker picker(repository);
  git::CommitWriter writer(repository, false);
  for (const git::Commit& commit : made == branch.made ? std::vector<git::Commit>() : *own) {
    const git::ObjectId onto = repository.commit(backport.commit).tree;
    const git::Merged merged = picker.apply(commit, onto);
    if (!merged.clean()) {
      throw input_error(
          "{} ({}), which was added to {} by hand, would conflict in {}: take it off the branch "
          "and ask again",
          short_id(commit.id), commit.subject(), branch.name, merged.conflicts.front().path);
    }
    if (merged.tree == onto) continue;
    backport.commit = writer.write_copy(commit, merged.tree, backport.commit);
    backport.warnings.push_back(fmt::format("{} ({}), which was added by hand, stays on top",
                                            short_id(commit.id), commit.subject()));
  }
  backport.tree = repository.commit(backport.commit).tree;
  if (backport.commit == branch.tip) return "";
  if (!branch.tip.empty() && git::is_checked_out(repository, branch.name)) {
    throw input_error("the branch {} is checked out: switch to another and ask again", branch.name);
  }
  return move_branch(branch, backport, made);
}

}  // namespace

CommitId write_steps(git::Repository& repository, const CommitId& base,
                     std::span<const PlanStep> steps, bool sign_off) {
  git::CommitWriter writer(repository, sign_off);
  CommitId tip = base;
  for (const PlanStep& step : steps) {
    tip = writer.write_pick(repository.commit(step.source), step.tree, tip, step.adaptations);
  }
  return tip;
}

std::vector<Backport> finish_backports(const Clone& clone, store::LazyDatabase& store,
                                       std::vector<BackportPlan> plans,
                                       const BackportRequest& request) {
  git::Repository& repository = clone.repository;
  store::Database& database = store.open();
  const FileLock lock = lock_branches(repository);

  std::string updates;  // One transaction, which fails if a branch has moved meanwhile.
  for (BackportPlan& plan : plans) {
    updates += plan.result.is_batch() ? finish_batch(repository, plan)
                                      : finish_change(repository, plan, request.sign_off);
  }
  if (!updates.empty()) {
    repository.run({"update-ref", "-m", "regraft backport", "--stdin"}, {.input = updates});
  }

  const std::string requester =
      request.requested_by.empty() ? git::committer_name(repository) : request.requested_by;
  std::vector<Backport> backports;
  for (BackportPlan& plan : plans) {
    Backport& backport = plan.result;
    if (backport.is_batch() && plan.steps.empty()) {
      // The branch would go on holding what the batch no longer does.
      const std::string fate = remove_branch(repository, backport);
      if (!fate.empty()) backport.warnings.push_back(fate);
    }
    store::Transaction transaction(database);
    backport.id = store::save_backport(database, clone.name, backport, requester);
    if (backport.is_batch()) store::save_batch_settings(database, backport.id, plan.settings);
    transaction.commit();
    backports.push_back(std::move(plan.result));
  }
  return backports;
}

}  // namespace regraft::flow
