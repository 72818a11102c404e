#include "flow/status/watch.hpp"

#include <optional>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "flow/status/status.hpp"
#include "git/branches.hpp"

namespace regraft::flow {

void BackportWatch::look_for_open(const Clone& clone, store::LazyDatabase& store,
                                  const std::string& onto) {
  const std::optional<git::Branch> target = git::find_branch(clone.repository, onto);
  if (!target) return;
  const auto open = store::open_backports(store.open(), clone.name, onto);
  refresh_requests_at(clone, store, onto, *target, {});
  for (const store::StoredBackport& stored : open) {
    const Backport& was = stored.backport;
    if (was.status == BackportStatus::kLanded) continue;
    const auto now = store::find_backport(store.open(), clone.name, was.change.key, onto);
    if (!now || now->backport.status != BackportStatus::kLanded) continue;
    landings_.push_back({was.id, was.status, was.change.key, onto, target->commit, target->commit});
  }
}

void BackportWatch::reopen_undone(const Clone& clone, store::Database& database) {
  std::map<std::string, std::optional<git::Branch>> targets;
  for (const Landing& landing : landings_) {
    if (targets.contains(landing.onto)) continue;
    targets[landing.onto] = git::find_branch(clone.repository, landing.onto);
  }
  for (auto landing = landings_.begin(); landing != landings_.end();) {
    const std::optional<git::Branch>& target = targets[landing->onto];
    if (!target || target->commit == landing->checked ||
        clone.repository.is_ancestor(landing->tip, target->commit)) {
      if (target) landing->checked = target->commit;
      ++landing;
      continue;
    }
    const auto stored = store::find_backport(database, clone.name, landing->change, landing->onto);
    if (stored && stored->backport.status == BackportStatus::kLanded) {
      store::set_backport_status(database, landing->backport, landing->before);
    }
    seen_.erase(landing->onto);
    landing = landings_.erase(landing);
  }
}

void BackportWatch::look(const Clone& clone, store::LazyDatabase& store) {
  reopen_undone(clone, store.open());
  const std::vector<store::OpenBranches> open = store::open_branches(store.open(), clone.name);
  if (open.empty()) return;
  std::set<std::string> patterns{"refs/heads/backport", "refs/heads/backport-*"};
  for (const store::OpenBranches& branches : open) {
    patterns.insert({"refs/heads/" + branches.onto, "refs/remotes/*/" + branches.onto});
  }
  const auto refs = clone.repository.refs({patterns.begin(), patterns.end()});
  std::map<std::string, std::string> tips;
  for (const store::OpenBranches& branches : open) {
    const auto own = refs.find("refs/heads/" + branches.branch);
    tips[branches.onto] += fmt::format("{} {} {} {} ", branches.change, branches.commit,
                                       branches.run, own == refs.end() ? CommitId() : own->second);
  }
  for (auto& [onto, state] : tips) {
    for (const auto& [ref, tip] : refs) {
      if (ref.ends_with("/" + onto)) state += tip.hex();
    }
    if (seen_[onto] == state) continue;
    seen_[onto] = state;
    try {
      look_for_open(clone, store, onto);
    } catch (const Error& error) {  // One branch's trouble must not hold up the others.
      if (error.kind() == Error::Kind::kCancelled) throw;
      if (error.kind() != Error::Kind::kInput) seen_.erase(onto);
      clone.progress.warn(fmt::format("cannot look for backports on {}: {}", onto, error.what()));
    }
  }
}

}  // namespace regraft::flow
