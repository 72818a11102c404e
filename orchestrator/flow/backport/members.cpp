#include "flow/backport/members.hpp"

#include <algorithm>

#include "git/range.hpp"

namespace regraft::flow {
namespace {

// A retired batch's name is free again.
std::vector<store::StoredBackport> batches_named(const Clone& clone, store::LazyDatabase& store,
                                                 const std::string& name) {
  const Change change = batch_change(name);
  if (store.find() == nullptr) return {};
  auto batches = store::load_backports(store.open(), clone.name, change.key);
  std::erase_if(batches, [](const store::StoredBackport& stored) {
    return stored.backport.status == BackportStatus::kRetired;
  });
  return batches;
}

// A commit that the repository has lost can still be named by its id.
std::set<CommitId> commits_to_drop(const Clone& clone, const std::string& text,
                                   const std::vector<BackportItem>& items,
                                   BackportRequest request) {
  constexpr std::size_t kShortestId = 7;
  std::set<CommitId> commits;
  for (const BackportItem& item : items) {
    if (text.size() >= kShortestId && item.commit.id.hex().starts_with(text)) {
      commits.insert(item.commit.id);
    }
  }
  if (commits.size() == 1) return commits;
  request.changes = {text};
  try {
    const NamedChange named = resolve_change(clone, request);
    return {named.commits.begin(), named.commits.end()};
  } catch (const NotLanded&) {
    return {};  // Then no batch holds it, and there is nothing to wait for.
  }
}

void drop_changes(const Clone& clone, const NamedChange& named, const git::Branch& target,
                  const BackportRequest& request, std::vector<BackportItem>& items) {
  bool partner_is_gone = false;
  for (const std::string& text : request.drops) {
    const std::set<CommitId> commits = commits_to_drop(clone, text, items, request);
    bool found = false;
    for (BackportItem& item : items) {
      if (!commits.contains(item.commit.id) && !commits.contains(item.source())) continue;
      if (std::ranges::binary_search(named.commits, item.commit.id)) {
        throw input_error("{} is both added and dropped", short_id(item.commit.id));
      }
      found = item.is_named = true;
      partner_is_gone |= !item.blame.what.empty() && !item.blame.is_culprit;
      if (item.status != ItemStatus::kDropped) item.reason = item.blame.what;
      item.status = ItemStatus::kDropped;
    }
    if (!found) {
      throw input_error("batch {} on {} does not hold {}", request.batch, target.name, text);
    }
  }
  // Without its partner a culprit may be harmless, which only another search can tell.
  for (BackportItem& item : items) {
    if (partner_is_gone) item.blame = {};
    if (!request.drop_culprits || !item.blame.is_culprit) continue;
    if (std::ranges::binary_search(named.commits, item.commit.id)) continue;  // It is tried again.
    item.status = ItemStatus::kDropped;
    item.reason = item.blame.what;
    item.is_named = true;
  }
  // What was blamed along with a change that has gone is cleared with it.
  const bool culprit_stays = std::ranges::any_of(items, [](const BackportItem& item) {
    return item.blame.is_culprit && item.status != ItemStatus::kDropped;
  });
  for (BackportItem& item : items) {
    if (item.status == ItemStatus::kDropped || !culprit_stays) item.blame = {};
  }
}

// Naming a commit again takes back its drop or its skip.
void add_changes(git::Repository& repository, const NamedChange& named,
                 std::vector<BackportItem>& items) {
  for (const CommitId& id : named.commits) {
    const auto known =
        std::ranges::find(items, id, [](const BackportItem& item) { return item.commit.id; });
    BackportItem& item =
        known != items.end()
            ? *known
            : items.emplace_back(
                  BackportItem{{id, repository.commit(id).subject()}, std::string(short_id(id))});
    if (named.pull_requests.contains(id)) item.change = named.pull_requests.at(id);
    if (item.status == ItemStatus::kDropped) item.options = {};
    item.status = ItemStatus::kPicked;
    item.is_named = true;
  }
}

}  // namespace

std::string name_of_target(const BackportRequest& request, const std::string& onto) {
  const auto longer = std::ranges::find_if(
      request.targets, [&](const std::string& name) { return name.ends_with("/" + onto); });
  return longer == request.targets.end() || std::ranges::count(request.targets, onto) > 0 ? onto
                                                                                          : *longer;
}

BackportRequest with_batch_defaults(const Clone& clone, store::LazyDatabase& store,
                                    BackportRequest request) {
  if (request.batch.empty()) {
    if (request.drops.empty() && !request.drop_culprits) return request;
    throw input_error("only a batch can drop a change: name it with --batch");
  }
  if (request.force && request.changes.empty()) throw input_error("name the changes to force");
  const std::vector<store::StoredBackport> batches = batches_named(clone, store, request.batch);
  if (request.targets.empty() && batches.size() == 1) {
    request.targets = {batches.front().backport.onto};
  }
  for (const store::StoredBackport& batch : batches) {
    const std::string name = name_of_target(request, batch.backport.onto);
    if (request.trunk.empty() && std::ranges::count(request.targets, name) > 0) {
      request.trunk = batch.batch.trunks.back();
    }
  }
  return request;
}

Members members_of_batch(const Clone& clone, store::LazyDatabase& store, const NamedChange& named,
                         const git::Branch& target, const BackportRequest& request) {
  Members members;
  for (store::StoredBackport& batch : batches_named(clone, store, request.batch)) {
    if (batch.backport.onto != target.name) continue;
    members.items = batch.backport.items;
    members.settings = batch.batch;
    members.before = std::move(batch);
  }
  members.settings.sign_off |= request.sign_off;
  std::erase(members.settings.trunks, request.trunk);
  members.settings.trunks.push_back(request.trunk);
  if (members.items.empty() && named.commits.empty()) {
    throw input_error("there is no batch {} on {}: name a change to start it with", request.batch,
                      target.name);
  }
  drop_changes(clone, named, target, request, members.items);
  add_changes(clone.repository, named, members.items);
  if (members.items.size() > git::kMaxSources) {
    throw input_error("a batch holds at most {} commits", git::kMaxSources);
  }
  for (BackportItem& item : members.items) {
    if (item.status == ItemStatus::kDropped || (!item.is_named && !named.commits.empty())) continue;
    members.chosen.insert(item.commit.id);
    item.options.force |= request.force;
    // With none named, these are meant for the conflicts that there are today.
    if (!item.is_named && item.status != ItemStatus::kConflict) continue;
    item.options.with_resolutions |= request.with_resolutions;
    item.options.adapt |= request.adapt;
  }
  return members;
}

}  // namespace regraft::flow
