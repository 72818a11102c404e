#include "flow/backport/waiting.hpp"

#include <algorithm>
#include <ranges>

namespace regraft::flow {
namespace {

using StoredList = std::vector<const store::StoredBackport*>;

// One with a branch is preferred to one that conflicts itself.
StoredList holders_of(const std::vector<CommitSummary>& commits, StoredList open) {
  std::ranges::stable_partition(open, [](const store::StoredBackport* other) {
    return other->backport.status == BackportStatus::kPicked;
  });
  StoredList holders;
  for (const CommitSummary& commit : commits) {
    const auto holder = std::ranges::find_if(open, [&](const store::StoredBackport* other) {
      return std::ranges::count(other->backport.sources, commit.id, &CommitSummary::id) > 0;
    });
    if (holder == open.end()) return {};
    if (std::ranges::count(holders, *holder) == 0) holders.push_back(*holder);
  }
  return holders;
}

bool touches_conflict(git::Repository& repository, const Backport& other, const Backport& stuck) {
  git::ObjectStore& objects = repository.objects();
  if (other.status != BackportStatus::kPicked || !repository.has_commit(other.commit) ||
      !repository.has_commit(other.base)) {
    return false;
  }
  return std::ranges::any_of(stuck.conflicts, [&](const Conflict& conflict) {
    return objects.lookup(repository.commit(other.base).tree, conflict.path) !=
           objects.lookup(repository.commit(other.commit).tree, conflict.path);
  });
}

bool applies_after(git::Picker& picker, git::ObjectId tree, const StoredList& others,
                   const Backport& stuck) {
  git::Repository& repository = picker.repository();
  std::vector<git::Commit> changes;
  for (const store::StoredBackport* other : others) {
    changes.push_back(
        git::change_between(other->backport.base, repository.commit(other->backport.commit).tree));
  }
  for (const BackportItem& item : stuck.items) {
    if (item.status == ItemStatus::kConflict) changes.push_back(repository.commit(item.source()));
  }
  for (const git::Commit& change : changes) {
    const git::Merged merged = picker.apply(change, tree);
    if (!merged.clean()) return false;
    tree = merged.tree;
  }
  return true;
}

// The search for prerequisites cannot find one that had to be resolved by hand. This can.
StoredList bases_for(git::Picker& picker, const git::ObjectId& tree, const Backport& stuck,
                     StoredList open) {
  std::erase_if(open, [&](const store::StoredBackport* other) {
    return !touches_conflict(picker.repository(), other->backport, stuck);
  });
  for (const store::StoredBackport* other : open) {
    if (applies_after(picker, tree, {other}, stuck)) return {other};
  }
  return open.size() > 1 && applies_after(picker, tree, open, stuck) ? open : StoredList{};
}

}  // namespace

std::vector<OpenBackport> awaited_backports(Target& target, const git::ObjectId& tree,
                                            const Backport& backport) {
  const std::vector<store::StoredBackport> all = target.backports();
  StoredList others;  // Oldest first.
  for (const store::StoredBackport& other : all | std::views::reverse) {
    const BackportStatus status = other.backport.status;
    const bool holds_this =
        std::ranges::count(other.backport.sources, backport.conflicting.value().id,
                           &CommitSummary::id) > 0;
    if (other.backport.change.key != backport.change.key && !holds_this &&
        (status == BackportStatus::kPicked || status == BackportStatus::kConflict)) {
      others.push_back(&other);
    }
  }
  StoredList needed = holders_of(backport.prerequisites.commits, others);
  if (needed.empty()) needed = bases_for(target.picker(), tree, backport, others);
  std::vector<OpenBackport> awaited;
  for (const store::StoredBackport* other : needed) {
    const bool is_picked = other->backport.status == BackportStatus::kPicked;
    awaited.push_back(
        {other->backport.change.key, other->backport.branch, is_picked ? other->pull_request : 0});
  }
  return awaited;
}

}  // namespace regraft::flow
