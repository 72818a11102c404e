#include "flow/backport/resolve.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "flow/backport/finish.hpp"
#include "flow/backport/members.hpp"
#include "flow/backport/planning.hpp"
#include "flow/backport/resolutions.hpp"
#include "flow/backport/resolve_state.hpp"
#include "git/commit_writer.hpp"
#include "git/work_tree.hpp"

namespace regraft::flow {
namespace {

// Picks all that it can. A conflict goes into the work tree; otherwise that is closed. `resolution`
// is what was just made of the last one.
Resolving advance_resolving(const Clone& clone, store::LazyDatabase& store, ResolveState state,
                            const CommitId& resolution = {}) {
  git::Repository& repository = clone.repository;
  git::Picker picker(repository);
  const auto lock = lock_batch(repository, state.request.batch);
  const BackportPlan plan =
      plan_for_target(clone, store, picker, state.named, state.named.targets.front(), state.request,
                      state.decisions);
  Resolving result{finish_backports(clone, store, {plan}, state.request).front()};
  Backport& backport = result.backport;
  // Of a batch, only the changes that were named, if any were.
  const auto is_stuck = [&](const BackportItem& item) {
    return item.status == ItemStatus::kConflict &&
           (state.decisions.afresh.empty() || state.decisions.afresh.contains(item.commit.id));
  };
  if (!plan.stop || std::ranges::none_of(backport.items, is_stuck)) {
    if (has_resolve_state(state.work_tree)) close_resolving(repository, state.work_tree);
    return result;
  }
  backport.conflicting = plan.stop->source;
  backport.conflicts = plan.stop->conflicts;
  // The work that went into a resolution is where the next try starts from.
  const bool is_outdated = !resolution.empty() && plan.stop->source.id == state.source;
  if (is_outdated) {
    backport.warnings.push_back(
        fmt::format("{} has moved, and your resolution of {} conflicts with it", backport.onto,
                    short_id(state.source)));
  }
  state.source = plan.stop->source.id;
  state.parent =
      write_steps(repository, plan.result.base, plan.stop->after, state.request.sign_off);
  clone.progress.step("Checking out the conflict");
  git::check_out_conflict(repository, state.work_tree, state.parent,
                          repository.commit(is_outdated ? resolution : state.source));
  if (const git::Proposal& partial = plan.stop->partial;
      !is_outdated && !partial.adaptations.empty()) {
    git::start_from(repository, state.work_tree, partial);
    std::ranges::copy(partial.adaptations, std::back_inserter(backport.adaptations));
    std::erase_if(backport.conflicts, [&](const Conflict& conflict) {
      return std::ranges::count(partial.open, conflict.path) == 0;
    });
    for (Conflict& conflict : backport.conflicts) {
      if (std::ranges::count(partial.adaptations, conflict.path, &Adaptation::path) != 0) {
        conflict = {conflict.path, conflict.kind,
                    "Some of its hunks are settled; the rest have markers."};
      }
    }
  }
  // A batch has taken in what was named, and must not take back what is dropped meanwhile.
  if (backport.is_batch()) {
    state.named.commits.clear();
    state.request = {.changes = {}, .targets = state.request.targets, .trunk = state.request.trunk};
  }
  save_resolve_state(state);
  result.work_tree = state.work_tree;
  return result;
}

// A conflict can take days, and a verdict on the tip of that time says nothing of today's.
void catch_up_with_branches(const Clone& clone, ResolveState& state) {
  git::Repository& repository = clone.repository;
  git::Branch& target = state.named.targets.front();
  // One that was named as a revision, such as HEAD, stays where it was.
  if (const auto today = git::find_branch(repository, state.request.targets.front());
      today && today->name == target.name) {
    target = *today;
  }
  git::Branch& trunk = state.named.trunk;
  const auto today = find_trunk(clone, state.request.trunk);
  if (today && repository.is_ancestor(trunk.commit, today->commit)) trunk = *today;
}

CommitId remember_staged(git::Repository& repository, ResolveState& state) {
  const git::ObjectId tree = git::resolved_tree(repository, state.work_tree, state.parent);
  if (tree == repository.commit(state.parent).tree) {
    throw input_error(
        "the resolution of {} changes nothing. If {} has the change already, say so with "
        "`--continue --present`; if it is to go without, use `--skip`",
        short_id(state.source), state.named.targets.front().name);
  }
  CommitId resolution = git::CommitWriter(repository, false)
                            .write_pick(repository.commit(state.source), tree, state.parent);
  remember_resolution(repository, state.source, state.named.targets.front().name, resolution);
  state.decisions.resolved.insert(state.source);
  return resolution;
}

void mark_as_present(const Clone& clone, store::LazyDatabase& store, ResolveState& state) {
  git::Repository& repository = clone.repository;
  if (git::resolved_tree(repository, state.work_tree, state.parent) !=
      repository.commit(state.parent).tree) {
    throw input_error("--present is for a resolution that changes nothing, and this one does");
  }
  store::save_mark(store.open(), clone.name, state.named.targets.front().name, state.source,
                   store::StoredMark{Mark::kPresent, "Its conflict was resolved to no change.",
                                     git::committer_name(repository)});
  state.decisions.resolved.insert(state.source);
}

}  // namespace

Resolving start_resolving(const Clone& clone, store::LazyDatabase& store,
                          const BackportRequest& asked) {
  const BackportRequest request = with_batch_defaults(clone, store, asked);
  NamedChange named = resolve_change(clone, request);
  if (named.targets.size() != 1) throw input_error("--resolve takes one branch at a time");
  const Path folder = resolve_folder(clone.repository, named.targets.front().name);
  if (has_resolve_state(folder)) {
    throw input_error(
        "a conflict is already being resolved for {}, in {}: end it with --continue, --skip "
        "or --abort",
        named.targets.front().name, folder.string());
  }
  Decisions decisions{.all_afresh = request.batch.empty()};
  if (!decisions.all_afresh) decisions.afresh = {named.commits.begin(), named.commits.end()};
  return advance_resolving(clone, store, {folder, std::move(named), request, {}, {}, decisions});
}

Resolving continue_resolving(const Clone& clone, store::LazyDatabase& store, ResolveState state,
                             Settle how) {
  CommitId resolution;
  if (how == Settle::kResolved) resolution = remember_staged(clone.repository, state);
  if (how == Settle::kPresent) mark_as_present(clone, store, state);
  if (how == Settle::kSkipped) state.decisions.skipped.insert(state.source);
  catch_up_with_branches(clone, state);
  return advance_resolving(clone, store, std::move(state), resolution);
}

void close_resolving(git::Repository& repository, const Path& work_tree) {
  git::remove_work_tree(repository, work_tree);
  remove_resolve_state(work_tree);
}

}  // namespace regraft::flow
