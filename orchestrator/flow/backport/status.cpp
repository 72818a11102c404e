#include "flow/backport/status.hpp"

#include <algorithm>
#include <set>

#include "flow/backport/changes.hpp"
#include "flow/backport/requests.hpp"
#include "flow/backport/trunk.hpp"
#include "git/commit_writer.hpp"

namespace regraft::flow {
namespace {

constexpr std::size_t kMaxNoteBytes = 10'000;

void refresh_requests(Workspace& workspace, const std::string& onto,
                      const std::string& trunk_name) {
  git::Repository& repository = workspace.repository();
  const std::vector<store::StoredBackport> requests = open_requests_for(workspace, onto);
  if (requests.empty()) return;
  const std::optional<git::Branch> branch = git::find_branch(repository, onto);
  if (!branch) return;  // The record outlives the branch.
  workspace.progress().step("Reading the history of " + onto);
  const std::vector<CommitId> sources = known_sources(repository, requests);
  if (sources.empty()) return;
  git::Picker picker(repository);
  Target target(workspace, picker, *branch,
                find_trunk(workspace, trunk_name).value_or(git::Branch{"trunk", sources.front()}),
                sources);
  for (const store::StoredBackport& request : requests) {
    store::set_backport_status(workspace.database(), request.backport.id,
                               state_of_request(target, request.backport).status);
  }
}

// A request that a mark had closed is open again, until it is next looked for.
void reopen_requests(Workspace& workspace, const std::string& onto,
                     const std::vector<CommitId>& commits) {
  for (const auto& stored : store::load_backports(workspace.database(), workspace.repo_name())) {
    const Backport& backport = stored.backport;
    const bool closed =
        backport.status == BackportStatus::kWontFix || backport.status == BackportStatus::kLanded;
    const auto is_marked = [&](const CommitSummary& source) {
      return std::ranges::find(commits, source.id) != commits.end();
    };
    if (backport.onto != onto || !closed || std::ranges::none_of(backport.sources, is_marked))
      continue;
    store::set_backport_status(
        workspace.database(), backport.id,
        backport.commit.empty() ? BackportStatus::kConflict : BackportStatus::kPicked);
  }
}

}  // namespace

std::vector<store::StoredBackport> backport_status(Workspace& workspace,
                                                   const StatusRequest& request) {
  git::Repository& repository = workspace.repository();
  std::vector<store::StoredBackport> all;
  if (std::filesystem::exists(workspace.database_file())) {
    all = store::load_backports(workspace.database(), workspace.repo_name());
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

  for (const std::string& onto : shown) refresh_requests(workspace, onto, request.trunk);
  all = store::load_backports(workspace.database(), workspace.repo_name());
  std::erase_if(all, [&](const auto& stored) { return !shown.contains(stored.backport.onto); });
  return all;
}

std::vector<Marked> mark_changes(Workspace& workspace, const MarkRequest& request) {
  if (request.note.size() > kMaxNoteBytes) {
    throw input_error("the note is longer than {} bytes", kMaxNoteBytes);
  }
  git::Repository& repository = workspace.repository();
  const NamedChange named =
      resolve_change(workspace, {request.changes, request.targets, request.trunk});
  std::optional<store::StoredMark> mark;
  if (request.mark) mark = {*request.mark, request.note, git::committer_name(repository)};

  std::vector<Marked> marked;
  store::Transaction transaction(workspace.database());
  for (const git::Branch& target : named.targets) {
    for (const CommitId& id : named.commits) {
      store::save_mark(workspace.database(), workspace.repo_name(), target.name, id, mark);
      marked.push_back({target.name, {id, repository.commit(id).subject()}});
    }
    reopen_requests(workspace, target.name, named.commits);
  }
  transaction.commit();
  for (const git::Branch& target : named.targets)
    refresh_requests(workspace, target.name, request.trunk);
  return marked;
}

}  // namespace regraft::flow
