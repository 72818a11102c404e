#include "flow/backport/requests.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "flow/backport/undone.hpp"
#include "git/history/lineage.hpp"
#include "git/history/standing.hpp"
#include "git/tree_diff.hpp"

namespace regraft::flow {
namespace {

// Looks for a request on its branch. A merge that conflicts costs a run of git, and most open
// requests conflict or are untouched, so none is tried where the files show that nothing happened.
class RequestCheck {
 public:
  RequestCheck(Target& target, const Backport& request)
      : target_(target), repository_(target.picker().repository()), request_(request) {
    if (!repository_.has_commit(request.base)) return;
    base_tree_ = repository_.commit(request.base).tree;
    if (repository_.has_commit(request.commit)) {
      picked_tree_ = repository_.commit(request.commit).tree;
    }
  }

  // A forge's squash keeps neither ids nor origin lines, and a resolved conflict no patch id.
  bool branch_has_landed() {
    if (picked_tree_.empty() || picked_tree_ == base_tree_) return false;
    const auto files = git::diff_trees(repository_.objects(), base_tree_, picked_tree_);
    if (!std::ranges::all_of(files, [&](const auto& file) { return has_moved(file.path); })) {
      return false;
    }
    const git::Commit change = git::change_between(request_.base, picked_tree_);
    return !lacks_a_line_of(change) && git::is_whole_in(target_.picker(), change, target_.tree());
  }

  // kConflict stands for one that is still lacking, and is added to `state`.
  ItemStatus look_for(const git::Entry& commit, bool was_present, RequestState& state) {
    if ((was_present || target_.holds(commit) || may_have_arrived(commit)) &&
        target_.attempt(commit, target_.tree()).presence.match) {
      return ItemStatus::kPresent;
    }
    if (target_.mark_of(commit) != nullptr) return ItemStatus::kWontFix;
    const git::Entry* current = git::fate_of(target_.history(), target_.picker(), commit).current;
    if (current == nullptr) return ItemStatus::kReverted;
    if (current != &commit && target_.holds(*current)) return ItemStatus::kPresent;
    state.lacking.push_back(current);
    return ItemStatus::kConflict;
  }

  bool is_reverted_on_trunk(const CommitId& id) {
    const git::Entry* commit = target_.history().find(id);
    return commit != nullptr &&
           git::fate_of(target_.history(), target_.picker(), *commit).current == nullptr;
  }

 private:
  bool has_moved(const std::string& path) {
    git::ObjectStore& objects = repository_.objects();
    return objects.lookup(base_tree_, path) != objects.lookup(target_.tree(), path);
  }

  // A file that the branch knows by another name could be any that has changed.
  bool may_have_arrived(const git::Entry& entry) {
    if (base_tree_ == target_.tree()) return false;
    if (base_tree_.empty()) return true;
    git::ObjectStore& objects = repository_.objects();
    const git::Commit commit = repository_.commit(entry.id);
    const auto is_touched = [&](const git::FileChange& file) {
      return has_moved(file.path) ||
             (file.before.exists() && !objects.lookup(base_tree_, file.path).exists());
    };
    return std::ranges::any_of(target_.picker().changes(commit), is_touched) &&
           !lacks_a_line_of(commit);
  }

  // Then picking the change again would not come out empty.
  bool lacks_a_line_of(const git::Commit& change) {
    git::ObjectStore& objects = repository_.objects();
    for (const auto& [path, lines] : target_.picker().patch(change).files) {
      const git::Node node = objects.lookup(target_.tree(), path);
      if (!git::is_regular(node.mode)) continue;
      const git::Object file = objects.read(node.id, "blob");
      for (const auto& [line, count] : lines) {
        if (count > 0 && line != node.id && !contains(file.bytes, line)) return true;
      }
    }
    return false;
  }

  Target& target_;
  git::Repository& repository_;
  const Backport& request_;
  git::ObjectId base_tree_;  // These two are empty where the repository lacks them.
  git::ObjectId picked_tree_;
};

bool is_source(const Backport& request, const CommitId& id) {
  return std::ranges::count(request.sources, id, &CommitSummary::id) > 0;
}

bool had_arrived(const Backport& request) {
  return request.has_arrived() || request.status == BackportStatus::kUndone;
}

}  // namespace

std::vector<store::StoredBackport> unsettled_requests(Progress& progress, git::Picker& picker,
                                                      std::vector<store::StoredBackport> requests,
                                                      const CommitId& tip) {
  std::erase_if(requests, [&](const store::StoredBackport& stored) {
    const Backport& request = stored.backport;
    if (request.is_open()) return false;
    try {
      return !request.has_arrived() || lost_sources(picker, stored, tip).commits.empty();
    } catch (const Error& error) {  // A partial clone that cannot fetch the files.
      if (error.kind() == Error::Kind::kCancelled) throw;
      progress.warn(fmt::format("cannot tell whether {} still holds {}: {}", request.onto,
                                request.change.key, error.what()));
      return true;
    }
  });
  return requests;
}

std::vector<CommitId> known_sources(git::Repository& repository,
                                    const std::vector<store::StoredBackport>& requests) {
  std::vector<CommitId> commits;
  for (const store::StoredBackport& request : requests) {
    std::ranges::copy(ids_of(request.backport.sources), std::back_inserter(commits));
    for (const BackportItem& item : request.backport.items) {
      if (item.is_left_out() || item.status == ItemStatus::kLanded)
        commits.push_back(item.source());
    }
  }
  std::ranges::sort(commits);
  commits.erase(std::ranges::unique(commits).begin(), commits.end());
  std::erase_if(commits, [&](const CommitId& id) { return !repository.has_commit(id); });
  return commits;
}

std::set<CommitId> landed_items(Target& target, const store::StoredBackport& stored) {
  const Backport& request = stored.backport;
  const bool is_in = had_arrived(request) || RequestCheck(target, request).branch_has_landed();
  LostSources lost;
  if (had_arrived(request)) lost = lost_sources(target.picker(), stored, target.branch().commit);
  std::set<CommitId> landed;
  for (const BackportItem& item : request.items) {
    if ((item.status == ItemStatus::kLanded || (is_in && item.is_taken())) &&
        std::ranges::count(lost.commits, item.source()) == 0 &&
        std::ranges::count(lost.dependents, item.source()) == 0) {
      landed.insert(item.commit.id);
    }
  }
  return landed;
}

RequestState state_of_request(Target& target, const store::StoredBackport& stored) {
  const Backport& request = stored.backport;
  RequestCheck check(target, request);
  RequestState state{.status = BackportStatus::kLanded, .items = request.items};
  const auto was_present = [&](const CommitId& id) {
    const auto item = std::ranges::find(request.items, id, &BackportItem::source);
    if (item == request.items.end()) return request.sources.size() > 1;  // An older record.
    // After a conflict, the commits behind it were not tried.
    return item->status == ItemStatus::kPresent ||
           (!item->is_taken() && request.sources.size() > 1);
  };
  bool is_open = false;
  const auto note = [&](ItemStatus found) {
    is_open = is_open || found == ItemStatus::kConflict;
    if (found == ItemStatus::kWontFix) state.status = BackportStatus::kWontFix;
    if (found == ItemStatus::kReverted) state.status = BackportStatus::kReverted;
  };
  const auto find_lost = [&] {
    return lost_sources(target.picker(), stored, target.branch().commit);
  };
  const auto look_for = [&](const CommitId& id, bool was_there) {
    const git::Entry* commit = target.history().find(id);
    note(commit == nullptr ? ItemStatus::kConflict : check.look_for(*commit, was_there, state));
  };
  BackportStatus while_open = request.status;
  if (had_arrived(request) || check.branch_has_landed()) {
    if (request.has_arrived()) state.status = request.status;
    const LostSources lost = find_lost();
    for (const CommitId& id : lost.commits) {
      look_for(id, true);  // This takes what went from trunk too for present.
      if (check.is_reverted_on_trunk(id)) note(ItemStatus::kReverted);
    }
    for (const CommitId& id : lost.dependents) {
      const git::Entry* commit = target.history().find(id);
      if (is_open && commit != nullptr && !check.is_reverted_on_trunk(id))
        state.dependents.push_back(commit);
    }
    // A merge that was reset away can be made again.
    const bool was_reset =
        !lost.was_reverted && request.status == BackportStatus::kLanded && !request.commit.empty();
    if (is_open) while_open = was_reset ? BackportStatus::kPicked : BackportStatus::kUndone;
  } else {
    for (const CommitSummary& source : request.sources) look_for(source.id, was_present(source.id));
    // Merging its branch again would bring nothing.
    const git::Entry* head =
        request.commit.empty() ? nullptr : target.history().find(request.commit);
    if (is_open && head != nullptr && head->on_branch && find_lost().was_reverted) {
      while_open = BackportStatus::kUndone;
    }
  }
  // What a branch went without is looked for even after the branch has landed.
  for (BackportItem& item : state.items) {
    if (!item.is_left_out() || is_source(request, item.source())) continue;
    const git::Entry* commit = target.history().find(item.source());
    const ItemStatus found =
        commit == nullptr ? ItemStatus::kConflict : check.look_for(*commit, false, state);
    if (request.status == BackportStatus::kConflict) note(found);
    if (found == ItemStatus::kConflict) continue;
    item.status = found;
    item.reason.clear();
  }
  if (is_open) state.status = while_open;
  return state;
}

void record_state(store::Database& database, const Backport& request, const RequestState& state) {
  store::Transaction transaction(database);
  const auto is_same = [](const BackportItem& left, const BackportItem& right) {
    return left.commit.id == right.commit.id && left.status == right.status;
  };
  // Another request may have changed the batch meanwhile, and what it added has not landed.
  if (std::ranges::equal(store::load_backport_items(database, request.id), request.items,
                         is_same)) {
    if (state.status != request.status)
      store::set_backport_status(database, request.id, state.status);
    if (!std::ranges::equal(state.items, request.items, is_same)) {
      store::save_backport_items(database, request.id, state.items);
    }
  }
  transaction.commit();
}

}  // namespace regraft::flow
