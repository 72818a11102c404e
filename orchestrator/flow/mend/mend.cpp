#include "flow/mend/mend.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "git/history/picks.hpp"
#include "git/history/standing.hpp"
#include "store/backport_runs.hpp"

namespace regraft::flow {
namespace {

std::map<std::string, CommitId> local_backport_branches(git::Repository& repository) {
  return repository.refs({"refs/heads/backport", "refs/heads/backport-*"});
}

bool continues(git::Repository& repository, const Backport& backport, const CommitId& tip) {
  return repository.has_commit(backport.commit) && repository.is_ancestor(backport.commit, tip);
}

// Whether `tip` is still this backport. `fork` is where it leaves the target.
bool holds_each_pick(git::Picker& picker, const Backport& backport, const CommitId& tip,
                     const CommitId& fork) {
  git::Repository& repository = picker.repository();
  std::vector<CommitId> picks;
  if (backport.items.empty()) picks = ids_of(backport.sources);  // An older record.
  for (const BackportItem& item : backport.items) {
    if (item.is_taken()) picks.push_back(item.source());
  }
  const bool builds_on_it = continues(repository, backport, tip);
  if (picks.empty()) return builds_on_it;
  git::Picks recorded = git::read_picks(repository, backport.commit, backport.base);
  // A rebase drops what the target has gained, and an older record lists what it had all along.
  std::erase_if(picks, [&](const CommitId& id) {
    const auto pick = recorded.by_source.find(id);
    return pick == recorded.by_source.end()
               ? builds_on_it
               : !builds_on_it &&
                     git::is_plainly_in(picker, pick->second, repository.commit(fork).tree) &&
                     git::is_plainly_in(picker, pick->second, repository.commit(tip).tree);
  });
  git::MendedBranch mended(picker, tip, builds_on_it ? backport.base : fork, std::move(recorded));
  return std::ranges::all_of(picks, [&](const CommitId& id) { return mended.holds(id); });
}

// For a branch that was merged or emptied before anybody looked.
bool has_recorded_change(git::Picker& picker, const Backport& backport, const CommitId& tip) {
  git::Repository& repository = picker.repository();
  return git::is_whole_in(
      picker, git::change_between(backport.base, repository.commit(backport.commit).tree),
      repository.commit(tip).tree);
}

// Tells a branch that was rewritten here from one that lags behind its record.
bool once_held(git::Repository& repository, const Backport& backport) {
  const std::string tips =
      repository.run({"rev-list", "--walk-reflogs", "refs/heads/" + backport.branch, "--"});
  return contains(tips, backport.commit.hex());
}

// Where the branch leaves its target. Nothing where it changes nothing from there, since any target
// would then seem to hold it.
std::optional<CommitId> fork_of_mend(git::Repository& repository, const CommitId& tip,
                                     const CommitId& target) {
  auto base = repository.merge_base(tip, target);
  if (base && repository.commit(*base).tree == repository.commit(tip).tree) return std::nullopt;
  return base;
}

// The backport's id, if the run has become its verdict.
std::optional<std::int64_t> attach(const Clone& clone, store::Database& database,
                                   const store::OpenBranches& branches, RunId run,
                                   const RunHeader& header) {
  git::Repository& repository = clone.repository;
  const auto target = git::find_branch(repository, branches.onto);
  if (!target) return std::nullopt;
  // Against the pick that it mends, a failure that the pick brought would count as old.
  const auto base = fork_of_mend(repository, header.head, target->commit);
  if (!base || (header.base != *base && header.base != target->commit)) return std::nullopt;
  git::Picker picker(repository);
  // Whoever follows the branch may move the record while git is asked. It is then read again, and
  // the tip after it, so that the record never goes back to a commit that the branch has left.
  for (CommitId tried;;) {
    const auto stored = store::find_backport(database, clone.name, branches.change, branches.onto);
    if (!stored) return std::nullopt;
    const Backport& backport = stored->backport;
    if (backport.status != BackportStatus::kPicked || backport.commit == tried ||
        repository.find_commit("refs/heads/" + backport.branch) != header.head ||
        !holds_each_pick(picker, backport, header.head, *base)) {
      return std::nullopt;
    }
    store::Transaction transaction(database);
    if (store::move_backport(database, backport, header.head, *base)) {
      store::set_backport_run(database, backport.id, header.head, run);
      transaction.commit();
      return backport.id;
    }
    tried = backport.commit;
  }
}

}  // namespace

bool follow_local_branches(git::Repository& repository, store::Database& database,
                           const std::vector<store::StoredBackport>& backports,
                           const CommitId& target) {
  const auto tips = local_backport_branches(repository);
  git::Picker picker(repository);
  bool changed = false;
  for (const store::StoredBackport& stored : backports) {
    const Backport& backport = stored.backport;
    const auto tip = tips.find("refs/heads/" + backport.branch);
    if (backport.status != BackportStatus::kPicked || tip == tips.end() ||
        tip->second == backport.commit) {
      continue;
    }
    if (!continues(repository, backport, tip->second) && !once_held(repository, backport)) continue;
    const auto base = fork_of_mend(repository, tip->second, target);
    if (base && holds_each_pick(picker, backport, tip->second, *base)) {
      changed |= store::move_backport(database, backport, tip->second, *base);
    } else if (stored.run && (base || !has_recorded_change(picker, backport, tip->second))) {
      changed |= store::forget_backport_run(database, backport);
    }
  }
  return changed;
}

std::vector<std::int64_t> attach_to_backports(const Clone& clone, store::Database& database,
                                              RunId run, const RunHeader& header) {
  if (header.narrowed || !header.trusted || header.base.empty()) return {};
  const std::vector<store::OpenBranches> open = store::open_branches(database, clone.name);
  if (open.empty()) return {};
  std::vector<std::int64_t> attached;
  const auto tips = local_backport_branches(clone.repository);
  for (const store::OpenBranches& branches : open) {
    const auto tip = tips.find("refs/heads/" + branches.branch);
    if (tip == tips.end() || tip->second != header.head) continue;
    if (const auto id = attach(clone, database, branches, run, header)) attached.push_back(*id);
  }
  return attached;
}

}  // namespace regraft::flow
