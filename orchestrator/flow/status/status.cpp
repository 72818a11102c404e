#include "flow/status/status.hpp"

#include <algorithm>
#include <set>

#include "flow/backport/changes.hpp"
#include "flow/backport/requests.hpp"
#include "flow/clone/clone.hpp"
#include "flow/mend/mend.hpp"
#include "git/branches.hpp"
#include "git/commit_writer.hpp"

namespace regraft::flow {
namespace {

constexpr std::size_t kMaxNoteBytes = 10'000;

// What a backport went without, and a mark had settled, is open again until it is looked for.
void reopen_items(store::Database& database, const Backport& backport,
                  const std::vector<CommitId>& commits) {
  std::vector<BackportItem> items = backport.items;
  bool changed = false;
  for (BackportItem& item : items) {
    if ((item.status != ItemStatus::kWontFix && item.status != ItemStatus::kPresent) ||
        std::ranges::count(commits, item.source()) == 0 ||
        std::ranges::count(backport.sources, item.source(), &CommitSummary::id) > 0) {
      continue;
    }
    item.status = ItemStatus::kConflict;
    item.reason = "it has not been tried since its mark changed";
    changed = true;
  }
  if (!changed) return;
  store::save_backport_items(database, backport.id, items);
  if (backport.commit.empty() && backport.status != BackportStatus::kRetired) {
    store::set_backport_status(database, backport.id, BackportStatus::kConflict);
  }
}

}  // namespace

void refresh_requests(const Clone& clone, store::LazyDatabase& store, const std::string& onto,
                      const std::string& trunk_name) {
  git::Repository& repository = clone.repository;
  const std::optional<git::Branch> branch = git::find_branch(repository, onto);
  if (!branch) return;  // The record outlives the branch.
  const auto load = [&] { return store::backports_onto(store.open(), clone.name, onto); };
  std::vector<store::StoredBackport> requests = load();
  if (follow_local_branches(repository, store.open(), requests, branch->commit)) requests = load();
  git::Picker picker(repository);
  requests = unsettled_requests(clone.progress, picker, std::move(requests), branch->commit);
  if (requests.empty()) return;
  clone.progress.step("Reading the history of " + onto);
  const std::vector<CommitId> sources = known_sources(repository, requests);
  if (sources.empty()) return;
  Target target(clone, store, picker, *branch,
                find_trunk(clone, trunk_name).value_or(git::Branch{"trunk", sources.front()}),
                sources);
  for (const store::StoredBackport& request : requests) {
    record_state(store.open(), request.backport, state_of_request(target, request));
  }
}

void reopen_requests(const Clone& clone, store::LazyDatabase& store, const std::string& onto,
                     const std::vector<CommitId>& commits) {
  for (const auto& stored : store::load_backports(store.open(), clone.name)) {
    const Backport& backport = stored.backport;
    const bool closed =
        backport.status == BackportStatus::kWontFix || backport.status == BackportStatus::kLanded;
    const auto is_marked = [&](const CommitSummary& source) {
      return std::ranges::find(commits, source.id) != commits.end();
    };
    if (backport.onto == onto) reopen_items(store.open(), backport, commits);
    if (backport.onto != onto || !closed || std::ranges::none_of(backport.sources, is_marked))
      continue;
    store::set_backport_status(
        store.open(), backport.id,
        backport.commit.empty() ? BackportStatus::kConflict : BackportStatus::kPicked);
  }
}

std::vector<store::StoredBackport> backport_status(const Clone& clone, store::LazyDatabase& store,
                                                   const StatusRequest& request) {
  git::Repository& repository = clone.repository;
  std::vector<store::StoredBackport> all;
  if (store.find() != nullptr) {
    all = store::load_backports(store.open(), clone.name);
  }
  std::set<std::string> recorded;
  for (const store::StoredBackport& stored : all) recorded.insert(stored.backport.onto);
  std::set<std::string> shown;
  for (const std::string& name : request.targets) {
    const std::optional<git::Branch> branch = git::find_branch(repository, name);
    if (!branch && !recorded.contains(name)) throw input_error("unknown branch '{}'", name);
    shown.insert(branch ? branch->name : name);
  }
  if (all.empty()) return all;
  if (shown.empty()) shown = recorded;

  for (const std::string& onto : shown) refresh_requests(clone, store, onto, request.trunk);
  all = store::load_backports(store.open(), clone.name);
  std::erase_if(all, [&](const auto& stored) { return !shown.contains(stored.backport.onto); });
  return all;
}

std::vector<Marked> mark_changes(const Clone& clone, store::LazyDatabase& store,
                                 const MarkRequest& request) {
  if (request.note.size() > kMaxNoteBytes) {
    throw input_error("the note is longer than {} bytes", kMaxNoteBytes);
  }
  git::Repository& repository = clone.repository;
  const NamedChange named =
      resolve_change(clone, {request.changes, request.targets, request.trunk});
  std::optional<store::StoredMark> mark;
  if (request.mark) {
    mark = {*request.mark, request.note,
            request.author.empty() ? git::committer_name(repository) : request.author};
  }

  std::vector<Marked> marked;
  store::Transaction transaction(store.open());
  for (const git::Branch& target : named.targets) {
    for (const CommitId& id : named.commits) {
      store::save_mark(store.open(), clone.name, target.name, id, mark);
      marked.push_back({target.name, {id, repository.commit(id).subject()}});
    }
    reopen_requests(clone, store, target.name, named.commits);
  }
  transaction.commit();
  for (const git::Branch& target : named.targets)
    refresh_requests(clone, store, target.name, request.trunk);
  return marked;
}

}  // namespace regraft::flow
