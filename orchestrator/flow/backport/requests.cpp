#include "flow/backport/requests.hpp"

#include "git/history/lineage.hpp"

namespace regraft::flow {
namespace {

// A forge's squash keeps neither ids nor origin lines, and a resolved conflict no patch id.
bool branch_has_landed(Target& target, const Backport& request) {
  git::Repository& repository = target.picker().repository();
  if (request.commit.empty() || !repository.find_commit(request.commit)) return false;
  const git::Merged merged = target.picker().apply(
      git::change_between(request.base, repository.commit(request.commit).tree), target.tree());
  return merged.clean() && merged.tree == target.tree();
}

}  // namespace

std::vector<store::StoredBackport> open_requests_for(store::Database& database,
                                                     const std::string& repository,
                                                     const std::string& onto) {
  auto requests = store::load_backports(database, repository);
  std::erase_if(requests, [&](const store::StoredBackport& request) {
    const BackportStatus status = request.backport.status;
    const bool is_open = status == BackportStatus::kPicked || status == BackportStatus::kConflict ||
                         status == BackportStatus::kClosed;
    return request.backport.onto != onto || !is_open;
  });
  return requests;
}

std::vector<CommitId> known_sources(git::Repository& repository,
                                    const std::vector<store::StoredBackport>& requests) {
  std::vector<CommitId> commits;
  for (const store::StoredBackport& request : requests) {
    for (const CommitSummary& source : request.backport.sources) {
      if (repository.objects().find_at_hand(source.id)) commits.push_back(source.id);
    }
  }
  return commits;
}

RequestState state_of_request(Target& target, const Backport& request) {
  if (branch_has_landed(target, request)) return {BackportStatus::kLanded};
  RequestState state{BackportStatus::kLanded};
  bool unknown = false;
  for (const CommitSummary& source : request.sources) {
    const git::Entry* commit = target.history().find(source.id);
    unknown = unknown || commit == nullptr;
    if (commit == nullptr || target.attempt(*commit, target.tree()).presence.match) continue;
    const git::Entry* current = git::fate_of(target.history(), target.picker(), *commit).current;
    if (target.mark_of(*commit) != nullptr) {
      state.status = BackportStatus::kWontFix;
    } else if (current == nullptr) {
      state.status = BackportStatus::kReverted;
    } else if (current == commit || !target.holds(*current)) {
      state.lacking.push_back(current);
    }
  }
  if (unknown || !state.lacking.empty()) state.status = request.status;
  return state;
}

}  // namespace regraft::flow
