#include "flow/backport/undone.hpp"

#include "git/history/edits.hpp"
#include "git/history/standing.hpp"
#include "git/object_store.hpp"

namespace regraft::flow {
namespace {

std::vector<CommitId> sources_undone_in(git::Picker& picker, const Backport& backport,
                                        const git::ObjectId& tree) {
  git::Repository& repository = picker.repository();
  git::ObjectStore& objects = repository.objects();
  const auto is_at_hand = [&](const CommitId& id) {
    return !id.empty() && objects.find_at_hand(id);
  };
  // This settles most, with no run of git.
  std::vector<CommitId> sources = ids_of(backport.sources);
  std::erase_if(sources, [&](const CommitId& id) {
    return !is_at_hand(id) ||
           git::Edits(objects, picker.changes(repository.commit(id))).are_all_in(tree);
  });
  if (sources.empty()) return sources;

  git::Commit whole;
  if (is_at_hand(backport.commit) && is_at_hand(backport.base)) {
    whole = repository.commit(backport.commit);
    whole.parents = {backport.base};
    if (git::is_undone_in(picker, whole, tree)) return sources;
  }
  const git::Picks picks = git::read_picks(repository, backport.commit, backport.base);
  std::erase_if(sources, [&](const CommitId& id) {
    const auto pick = picks.by_source.find(id);
    if (pick == picks.by_source.end())
      return !git::is_undone_in(picker, repository.commit(id), tree);
    // A later pick, or a mend, may have replaced it before it landed.
    return !git::is_undone_in(picker, pick->second, tree) ||
           git::is_undone_in(picker, pick->second, whole.tree);
  });
  return sources;
}

}  // namespace

std::vector<CommitId> lost_sources(git::Picker& picker, const store::StoredBackport& request,
                                   const CommitId& tip) {
  if (!request.backport.has_arrived()) return {};
  git::Repository& repository = picker.repository();
  std::vector<CommitId> lost =
      sources_undone_in(picker, request.backport, repository.commit(tip).tree);
  if (!lost.empty() && request.pull_request != 0 && !has_left_a_trace(repository, request, tip)) {
    return {};
  }
  return lost;
}

bool has_left_a_trace(git::Repository& repository, const store::StoredBackport& request,
                      const CommitId& tip) {
  const Backport& backport = request.backport;
  if (!repository.objects().find_at_hand(backport.base)) return false;
  git::Args names = {"--max-count=1", "--extended-regexp"};
  if (request.pull_request != 0) {
    names.push_back(fmt::format("--grep=#{}([^0-9]|$)", request.pull_request));
  }
  for (const CommitSummary& source : backport.sources) names.push_back("--grep=" + source.id);
  return !repository.rev_list(names, {tip, "^" + backport.base}).empty();
}

}  // namespace regraft::flow
