#include "flow/backport/resolve.hpp"

#include "base/text.hpp"
#include "flow/backport/finish.hpp"
#include "flow/backport/resolutions.hpp"
#include "flow/backport/resolve_state.hpp"
#include "git/commit_writer.hpp"
#include "git/work_tree.hpp"

namespace regraft::flow {
namespace {

// The workspace may lie in the very work tree that is to be removed.
void leave_work_tree(Workspace& workspace, const Path& work_tree) {
  git::Repository& repository = workspace.repository();
  if (repository.work_tree() == work_tree) workspace.move_to(git::main_folder(repository));
}

void close_resolving(Workspace& workspace, const Path& work_tree) {
  git::remove_work_tree(workspace.repository(), work_tree);
  remove_resolve_state(work_tree);
}

// Picks all that it can. A conflict goes into the work tree; otherwise that is closed.
Resolving advance_resolving(Workspace& workspace, ResolveState state) {
  git::Repository& repository = workspace.repository();
  git::Picker picker(repository);
  Target target(workspace, picker, state.named.targets.front(), state.named.trunk,
                state.named.commits);
  const BackportPlan plan =
      plan_backport(workspace, target, state.named, state.request, state.resolved);
  Resolving result{finish_backports(workspace, {plan}, state.request).front()};
  if (result.backport.status != BackportStatus::kConflict) {
    if (has_resolve_state(state.work_tree)) close_resolving(workspace, state.work_tree);
    return result;
  }
  state.source = result.backport.conflicting->id;
  state.parent = write_steps(repository, plan, state.request.sign_off);
  workspace.progress().step("Checking out the conflict");
  git::check_out_conflict(repository, state.work_tree, state.parent,
                          repository.commit(state.source));
  save_resolve_state(state);
  result.work_tree = state.work_tree;
  return result;
}

}  // namespace

Resolving start_resolving(Workspace& workspace, const BackportRequest& request) {
  NamedChange named = resolve_change(workspace, request);
  if (named.targets.size() != 1) throw input_error("--resolve takes one branch at a time");
  const Path folder = resolve_folder(workspace.repository(), named.targets.front().name);
  if (has_resolve_state(folder)) {
    throw input_error(
        "a conflict is already being resolved for {}, in {}: end it with --continue "
        "or --abort",
        named.targets.front().name, folder.string());
  }
  return advance_resolving(workspace, {folder, std::move(named), request});
}

Resolving continue_resolving(Workspace& workspace, const std::string& onto) {
  ResolveState state = find_resolve_state(workspace.repository(), onto);
  leave_work_tree(workspace, state.work_tree);
  git::Repository& repository = workspace.repository();
  const git::ObjectId tree = git::resolved_tree(repository, state.work_tree, state.parent);
  const CommitId resolution = git::CommitWriter(repository, false)
                                  .write_pick(repository.commit(state.source), tree, state.parent);
  remember_resolution(repository, state.source, state.named.targets.front().name, resolution);
  state.resolved.insert(state.source);
  return advance_resolving(workspace, std::move(state));
}

std::string abort_resolving(Workspace& workspace, const std::string& onto) {
  const ResolveState state = find_resolve_state(workspace.repository(), onto);
  leave_work_tree(workspace, state.work_tree);
  close_resolving(workspace, state.work_tree);
  return state.named.targets.front().name;
}

}  // namespace regraft::flow
