#include "flow/backport/finish.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "flow/backport/branch.hpp"
#include "git/commit_writer.hpp"
#include "git/history/picks.hpp"
#include "git/history/standing.hpp"
#include "git/trailers.hpp"

namespace regraft::flow {
namespace {

// The source that each commit of the branch says it was picked from; empty for a person's own.
std::vector<CommitId> picked_sources(git::Repository& repository, const CommitId& tip,
                                     const CommitId& target) {
  std::vector<CommitId> sources;
  for (const git::LoggedCommit& commit : git::read_log(repository, {tip, "^" + target})) {
    const std::vector<std::string> origins = git::origins_of(commit.message);
    sources.emplace_back(origins.empty() ? "" : origins.back());
  }
  return sources;
}

std::string commit_name(git::Repository& repository, const CommitId& id) {
  return fmt::format("{} ({})", short_id(id), repository.commit(id).subject());
}

git::MendedBranch as_mended(git::Picker& picker, const CommitId& tip, const CommitId& made,
                            const CommitId& target) {
  return {picker, tip, target, git::read_picks(picker.repository(), made, target)};
}

// Names the first source that neither the target nor the branch holds. If there is none, the
// backport is warned of each pick that has lost a part.
std::optional<std::string> find_lacking(git::MendedBranch& mended, const std::string& name,
                                        Backport& backport) {
  std::vector<std::string> warnings;
  for (const CommitSummary& source : backport.sources) {
    if (std::ranges::count(backport.present, source.id, &Match::source) > 0) continue;
    if (!mended.holds(source.id)) {
      return fmt::format("{} ({}){}", short_id(source.id), source.subject,
                         mended.has_origin_line(source.id) ? "" : " or its origin line");
    }
    if (const std::string file = mended.file_cut_from(source.id); !file.empty()) {
      warnings.push_back(fmt::format("{} takes back or replaces a part of {}, in {}", name,
                                     short_id(source.id), file));
    }
  }
  backport.warnings.insert(backport.warnings.end(), warnings.begin(), warnings.end());
  return std::nullopt;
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
  git::Picker picker(repository);
  git::MendedBranch mended = as_mended(picker, branch.tip, branch.made, backport.base);
  const std::optional<std::string> lacking = find_lacking(mended, branch.name, backport);
  if (!lacking) {
    backport.warnings.push_back(fmt::format("{} {}, so it is left as it is", branch.name, why));
    if (!is_clean) backport.prerequisites = {};
    adopt_branch(repository, branch, backport);
    return true;
  }
  if (!is_clean) return false;
  throw input_error(
      "the branch {} {}, and lacks part of this backport, {}: rename it and ask again", branch.name,
      why, *lacking);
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

// No pick can be added to such a branch, or taken off it.
void adopt_rewritten(git::Picker& picker, const BranchState& branch, Backport& batch) {
  git::Repository& repository = picker.repository();
  git::MendedBranch mended = as_mended(picker, branch.tip, branch.made, batch.base);
  const auto is_unwanted = [&](const CommitId& source) {
    return !source.empty() && std::ranges::count(batch.sources, source, &CommitSummary::id) == 0 &&
           mended.holds(source);
  };
  const std::optional<std::string> lacking = find_lacking(mended, branch.name, batch);
  if (lacking ||
      std::ranges::any_of(picked_sources(repository, branch.tip, batch.base), is_unwanted)) {
    throw input_error(
        "the branch {} was rewritten by hand{}, so changes cannot be added or dropped: rename it "
        "and ask again",
        branch.name, lacking ? " and lacks " + *lacking : "");
  }
  batch.warnings.push_back(branch.name + " was rewritten by hand, so it is left as it is");
  adopt_branch(repository, branch, batch);
}

// A person's commits must not bring back a pick that has left the batch, as the revert of its
// revert would, nor take back one that the target has gained. `trees` are those of the picks, and
// after each such commit.
void require_old_picks_untouched(git::Picker& picker, const BranchState& branch,
                                 const BackportPlan& plan,
                                 const std::vector<git::ObjectId>& trees) {
  git::Repository& repository = picker.repository();
  for (const auto& [source, pick] :
       git::read_picks(repository, branch.made, plan.result.base).by_source) {
    if (std::ranges::count(plan.steps, source, &PlanStep::source) > 0) continue;
    const bool is_meant = git::is_whole_in(picker, pick, trees.front());
    bool stands = is_meant;
    for (const git::ObjectId& tree : trees) {
      stands =
          stands ? !git::is_undone_in(picker, pick, tree) : git::is_whole_in(picker, pick, tree);
    }
    if (stands == is_meant) continue;
    throw input_error(
        "a commit that was added to {} by hand would {} {} ({}): take it off the branch and ask "
        "again",
        branch.name, stands ? "bring back" : "revert", short_id(source), pick.subject());
  }
}

// Copies a person's commits onto `made`, the batch's new picks. Returns the last.
CommitId move_own_commits(git::Picker& picker, const BranchState& branch,
                          const std::vector<git::Commit>& own, CommitId made, BackportPlan& plan) {
  git::Repository& repository = picker.repository();
  git::CommitWriter writer(repository, false);
  std::vector<git::ObjectId> trees = {repository.commit(made).tree};
  for (const git::Commit& commit : own) {
    const git::Merged merged = picker.apply(commit, trees.back());
    if (!merged.clean()) {
      throw input_error(
          "{}, which was added to {} by hand, would conflict in {}: take it off the branch "
          "and ask again",
          commit_name(repository, commit.id), branch.name, merged.conflicts.front().path);
    }
    if (merged.tree == trees.back()) continue;
    trees.push_back(merged.tree);
    made = writer.write_copy(commit, merged.tree, made);
    plan.result.warnings.push_back(commit_name(repository, commit.id) +
                                   ", which was added by hand, stays on top");
  }
  if (trees.size() > 1) require_old_picks_untouched(picker, branch, plan, trees);
  return made;
}

// A batch's branch holds exactly its picks, and then what a person added, such as a version bump.
std::string finish_batch(git::Repository& repository, BackportPlan& plan) {
  Backport& backport = plan.result;
  if (backport.status != BackportStatus::kPicked) return "";
  BranchState branch = state_of_branch(repository, backport);
  const bool is_merged = !branch.tip.empty() && repository.is_ancestor(branch.tip, backport.base);
  if (is_merged) branch.made = branch.tip;
  const auto own = own_commits(repository, branch);
  git::Picker picker(repository);
  if (!own) {
    adopt_rewritten(picker, branch, backport);
    return "";
  }
  const CommitId made = write_new_steps(repository, branch, plan, plan.settings.sign_off);
  backport.branch = branch.name;
  backport.commit =
      made == branch.made ? branch.tip : move_own_commits(picker, branch, *own, made, plan);
  if (backport.commit != made) {
    git::MendedBranch mended = as_mended(picker, backport.commit, made, backport.base);
    if (const auto lacking = find_lacking(mended, branch.name, backport)) {
      throw input_error(
          "the branch {} reverts its pick of {}: --drop that change, or take the revert off",
          branch.name, *lacking);
    }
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
