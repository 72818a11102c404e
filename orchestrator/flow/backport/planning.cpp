#include "flow/backport/planning.hpp"

#include "flow/backport/batch.hpp"

namespace regraft::flow {
namespace {

// A batch's changes may come from several branches, and each is reverted where it came from. What
// the latest trunk lacks may also have come from the default one.
std::vector<CommitId> tips_for_batch(const Clone& clone, const NamedChange& named,
                                     const store::BatchSettings& settings) {
  git::Repository& repository = clone.repository;
  std::vector<CommitId> tips = named.commits;
  std::vector<std::string> names = settings.trunks;
  const bool is_default = names.back().empty();
  names.pop_back();
  if (!is_default && !holds_all(repository, named.trunk, named.commits)) names.emplace_back();
  for (const std::string& name : names) {
    const auto trunk = name.empty() ? find_trunk(clone, name) : git::find_branch(repository, name);
    if (trunk) tips.push_back(trunk->commit);
  }
  return tips;
}

}  // namespace

BackportPlan plan_for_target(const Clone& clone, store::LazyDatabase& store, git::Picker& picker,
                             NamedChange named, const git::Branch& branch,
                             const BackportRequest& request, const Decisions& decisions) {
  clone.progress.step("Reading the history of " + branch.name);
  if (request.batch.empty()) {
    Target target(clone, store, picker, branch, named.trunk, named.commits);
    return plan_backport(clone.progress, target, named, request, decisions);
  }
  Members members = members_of_batch(clone, store, named, branch, request);
  named.commits.clear();
  for (const BackportItem& item : members.items) {
    if (item.status == ItemStatus::kDropped) continue;
    if (!clone.repository.objects().find(item.commit.id)) {
      throw input_error("batch {} holds {}, which this repository has lost: fetch it, or drop it",
                        request.batch, item.commit.id);
    }
    named.commits.push_back(item.commit.id);
  }
  if (request.trunk.empty() && !named.commits.empty()) prefer_upstream_trunk(clone, named);
  Target target(clone, store, picker, branch, named.trunk,
                tips_for_batch(clone, named, members.settings));
  return plan_batch(clone.progress, target, named, std::move(members), request, decisions);
}

std::optional<FileLock> lock_batch(git::Repository& repository, const std::string& name) {
  if (name.empty()) return std::nullopt;
  return FileLock::acquire(repository.common_dir() / "regraft/batches.lock");
}

}  // namespace regraft::flow
