#include "flow/backport/planning.hpp"

#include "flow/backport/batch.hpp"

namespace regraft::flow {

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
  Target target(clone, store, picker, branch, named.trunk, named.commits);
  return plan_batch(clone.progress, target, named, std::move(members), request, decisions);
}

std::optional<FileLock> lock_batch(git::Repository& repository, const std::string& name) {
  if (name.empty()) return std::nullopt;
  return FileLock::acquire(repository.common_dir() / "regraft/batches.lock");
}

}  // namespace regraft::flow
