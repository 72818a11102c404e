#include "flow/backport/finish.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "git/commit_writer.hpp"

namespace regraft::flow {
namespace {

// Where each branch stood when Regraft last moved it. Anywhere else, a person has worked on it.
constexpr std::string_view kMadeRefs = "refs/regraft/made/";

struct BranchState {
  std::string name;
  CommitId tip{};  // Empty: there is no such branch.
  bool untouched = false;
};

BranchState state_of_branch(git::Repository& repository, const Backport& backport) {
  std::string name =
      fmt::format("backport/{}/{}", git::as_ref_name(backport.onto), backport.change.key);
  const auto refs =
      repository.refs({"refs/heads/backport", "refs/heads/backport-*", std::string(kMadeRefs)});
  // git cannot have a branch `a` beside a branch `a/b`.
  const std::string full = "refs/heads/" + name;
  if (std::ranges::any_of(refs, [&](const auto& ref) {
        return full.starts_with(ref.first + "/") || ref.first.starts_with(full + "/");
      })) {
    name = replace_all(name, "/", "-");
  }
  const auto tip = refs.find("refs/heads/" + name);
  if (tip == refs.end()) return {name};
  const auto made = refs.find(std::string(kMadeRefs) + name);
  return {name, tip->second, made != refs.end() && made->second == tip->second};
}

// The source that each commit of the branch was picked from; empty for a person's own.
std::vector<CommitId> picked_sources(git::Repository& repository, const CommitId& tip,
                                     const CommitId& target) {
  std::vector<CommitId> sources;
  for (const git::LoggedCommit& commit : git::read_log(repository, {tip, "^" + target})) {
    const std::vector<std::string> origins = git::origins_of(commit.message);
    sources.emplace_back(origins.empty() ? "" : origins.back());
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
    backport.warnings.push_back(
        fmt::format("{} has moved since {} was made: rebase it", backport.onto, branch.name));
  }
  backport.base = base;
  backport.conflicting.reset();
  backport.conflicts.clear();
  backport.resolved_for.clear();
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
  const bool has_own_work = !branch.untouched && !picked.empty();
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

}  // namespace

CommitId write_steps(git::Repository& repository, const BackportPlan& plan, bool sign_off) {
  git::CommitWriter writer(repository, sign_off);
  CommitId tip = plan.result.base;
  for (const PlanStep& step : plan.steps) {
    tip = writer.write_pick(repository.commit(step.source), step.tree, tip);
  }
  return tip;
}

std::vector<Backport> finish_backports(const Clone& clone, store::LazyDatabase& store,
                                       std::vector<BackportPlan> plans,
                                       const BackportRequest& request) {
  git::Repository& repository = clone.repository;
  store::Database& database = store.open();
  const FileLock lock = FileLock::acquire(repository.common_dir() / "regraft/branches.lock");

  std::string updates;  // One transaction, which fails if a branch has moved meanwhile.
  for (BackportPlan& plan : plans) {
    Backport& backport = plan.result;
    if (backport.status == BackportStatus::kPresent ||
        backport.status == BackportStatus::kReverted) {
      continue;
    }
    const BranchState branch = state_of_branch(repository, backport);
    if (keep_existing(repository, branch, plan, request.sign_off)) continue;
    if (backport.status != BackportStatus::kPicked) continue;
    backport.branch = branch.name;
    backport.commit = write_steps(repository, plan, request.sign_off);
    backport.tree = plan.steps.back().tree;
    updates +=
        branch.tip.empty()
            ? fmt::format("create refs/heads/{} {}\n", branch.name, backport.commit)
            : fmt::format("update refs/heads/{} {} {}\n", branch.name, backport.commit, branch.tip);
    updates += fmt::format("update {}{} {}\n", kMadeRefs, branch.name, backport.commit);
  }
  if (!updates.empty()) {
    repository.run({"update-ref", "-m", "regraft backport", "--stdin"}, {.input = updates});
  }

  const std::string requester =
      request.requested_by.empty() ? git::committer_name(repository) : request.requested_by;
  std::vector<Backport> backports;
  for (BackportPlan& plan : plans) {
    plan.result.id = store::save_backport(database, clone.name, plan.result, requester);
    backports.push_back(std::move(plan.result));
  }
  return backports;
}

}  // namespace regraft::flow
