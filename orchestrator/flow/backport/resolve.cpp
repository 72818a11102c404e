#include "flow/backport/resolve.hpp"

#include "base/text.hpp"
#include "flow/backport/finish.hpp"
#include "flow/backport/resolutions.hpp"
#include "flow/backport/resolve_state.hpp"
#include "git/commit_writer.hpp"
#include "git/work_tree.hpp"

namespace regraft::flow {
namespace {

// Picks all that it can. A conflict goes into the work tree; otherwise that is closed.
Resolving advance_resolving(const Clone& clone, store::LazyDatabase& store, ResolveState state) {
  git::Repository& repository = clone.repository;
  git::Picker picker(repository);
  Target target(clone, store, picker, state.named.targets.front(), state.named.trunk,
                state.named.commits);
  const BackportPlan plan =
      plan_backport(clone.progress, target, state.named, state.request, state.resolved);
  Resolving result{finish_backports(clone, store, {plan}, state.request).front()};
  if (result.backport.status != BackportStatus::kConflict) {
    if (has_resolve_state(state.work_tree)) close_resolving(repository, state.work_tree);
    return result;
  }
  state.source = result.backport.conflicting->id;
  state.parent = write_steps(repository, plan, state.request.sign_off);
  clone.progress.step("Checking out the conflict");
  git::check_out_conflict(repository, state.work_tree, state.parent,
                          repository.commit(state.source));
  save_resolve_state(state);
  result.work_tree = state.work_tree;
  return result;
}

}  // namespace

Resolving start_resolving(const Clone& clone, store::LazyDatabase& store,
                          const BackportRequest& request) {
  NamedChange named = resolve_change(clone, request);
  if (named.targets.size() != 1) throw input_error("--resolve takes one branch at a time");
  const Path folder = resolve_folder(clone.repository, named.targets.front().name);
  if (has_resolve_state(folder)) {
    throw input_error(
        "a conflict is already being resolved for {}, in {}: end it with --continue "
        "or --abort",
        named.targets.front().name, folder.string());
  }
  return advance_resolving(clone, store, {folder, std::move(named), request});
}

Resolving continue_resolving(const Clone& clone, store::LazyDatabase& store, ResolveState state) {
  git::Repository& repository = clone.repository;
  const git::ObjectId tree = git::resolved_tree(repository, state.work_tree, state.parent);
  const CommitId resolution = git::CommitWriter(repository, false)
                                  .write_pick(repository.commit(state.source), tree, state.parent);
  remember_resolution(repository, state.source, state.named.targets.front().name, resolution);
  state.resolved.insert(state.source);
  return advance_resolving(clone, store, std::move(state));
}

void close_resolving(git::Repository& repository, const Path& work_tree) {
  git::remove_work_tree(repository, work_tree);
  remove_resolve_state(work_tree);
}

}  // namespace regraft::flow
