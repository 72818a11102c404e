#include "flow/backport/retire.hpp"

#include "flow/backport/branch.hpp"
#include "flow/backport/members.hpp"
#include "flow/backport/planning.hpp"
#include "flow/backport/publish.hpp"

namespace regraft::flow {
namespace {

// A backport may outlive its target and its commits, so its key, as `status` shows it, will do.
std::optional<store::StoredBackport> record_of(const Clone& clone, store::LazyDatabase& store,
                                               BackportRequest request, const std::string& target) {
  if (store.find() == nullptr) return std::nullopt;
  const std::optional<git::Branch> branch = git::find_branch(clone.repository, target);
  const auto find = [&](const std::string& key) {
    return store::find_backport(store.open(), clone.name, key, branch ? branch->name : target);
  };
  if (!request.batch.empty()) return find(batch_change(request.batch).key);
  if (request.changes.size() == 1) {
    if (auto stored = find(git::as_ref_name(request.changes.front()))) return stored;
  }
  request.targets = {target};
  return find(resolve_change(clone, request).change.key);
}

}  // namespace

std::vector<Backport> retire_backports(const Clone& clone, store::LazyDatabase& store,
                                       const BackportRequest& request, forge::Forge* closes_on) {
  if (request.batch.empty() == request.changes.empty() || !request.drops.empty()) {
    throw input_error("--retire takes a change or a whole batch; --drop takes one out of a batch");
  }
  const std::vector<std::string> targets = with_batch_defaults(clone, store, request).targets;
  if (targets.empty()) throw input_error("name a branch with --onto");
  const auto lock = lock_batch(clone.repository, request.batch);
  std::vector<store::StoredBackport> records;
  for (const std::string& target : targets) {
    std::optional<store::StoredBackport> stored = record_of(clone, store, request, target);
    if (!stored)
      throw input_error("no such backport to {} is recorded: see `regraft status`", target);
    records.push_back(std::move(*stored));
  }
  std::vector<Backport> retired;
  for (store::StoredBackport& stored : records) {
    Backport& backport = stored.backport;
    const bool was_open = backport.status == BackportStatus::kPicked;
    if (closes_on != nullptr) close_publication(clone, store.open(), *closes_on, backport);
    if (std::string fate = remove_branch(clone.repository, backport); !fate.empty()) {
      backport.warnings.push_back(std::move(fate));
    }
    if (closes_on == nullptr && was_open && !stored.url.empty()) {
      backport.warnings.push_back(stored.url + " is left as it is: --push closes it");
    }
    store::set_backport_status(store.open(), backport.id, BackportStatus::kRetired);
    retired.push_back({.change = backport.change,
                       .onto = backport.onto,
                       .status = BackportStatus::kRetired,
                       .sources = backport.sources,
                       .base = backport.base,
                       .warnings = backport.warnings,
                       .id = backport.id});
  }
  return retired;
}

}  // namespace regraft::flow
