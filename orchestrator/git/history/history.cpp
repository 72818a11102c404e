#include "git/history/history.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace regraft::git {
namespace {

constexpr std::size_t kLinksToBeOurs = 3;
constexpr std::size_t kLandingsOfARestart = 100;

template <class Index, class Key>
const std::vector<const Entry*>& entries_under(const Index& index, const Key& key) {
  static const std::vector<const Entry*> kNone;
  const auto found = index.find(key);
  return found == index.end() ? kNone : found->second;
}

void add_link(std::vector<Link>& links, const Link& link) {
  const auto place = std::ranges::lower_bound(links, link.commit, {}, &Link::commit);
  if (place == links.end() || place->commit != link.commit) links.insert(place, link);
}

bool share_a_side(const Entry& left, const Entry& right) {
  return (left.on_trunk && right.on_trunk) || (left.on_branch && right.on_branch);
}

// A clone of a mirror, or of somebody's fork, has the project's name only in its messages' links.
std::vector<std::string> with_linked_name(std::vector<std::string> names,
                                          const std::vector<LoggedCommit>& log) {
  std::map<std::string, std::size_t> links;
  for (const LoggedCommit& commit : log) ++links[linked_repository(commit.message)];
  links.erase("");
  const auto most = std::ranges::max_element(links, {}, [](const auto& row) { return row.second; });
  if (most != links.end() && (names.empty() || most->second >= kLinksToBeOurs)) {
    names.push_back(most->first);
  }
  return names;
}

// Of two commits with one number: a stack, a merge and what it brought, or a land and its reland.
bool are_one_pull(const Entry& older, const Entry& newer) {
  return (!older.landing->pull.repo.empty() &&
          older.landing->pull.repo == newer.landing->pull.repo) ||
         older.merged_by == &newer || older.on_trunk != newer.on_trunk || !older.reverts.empty() ||
         std::ranges::find(newer.parents, &older) != newer.parents.end() ||
         plain_subject(older.subject) == plain_subject(newer.subject);
}

}  // namespace

History::History(const std::vector<LoggedCommit>& log, const HistoryTips& tips)
    : names_(with_linked_name(tips.names, log)), wordings_(tips.wordings) {
  entries_.reserve(log.size());
  for (const LoggedCommit& commit : log) {
    Entry& entry = entries_.emplace_back(
        Entry{.id = commit.id,
              .subject = to_valid_utf8(trim(first_line(trim(commit.message)))),
              .is_merge = commit.parents.size() > 1,
              .landing = landing_of(commit.message, wordings_),
              .origins = origins_of(commit.message, wordings_),
              .change_ids = change_ids_of(commit.message)});
    for (const CommitId& id : commit.parents) {
      if (const Entry* parent = find(id)) entry.parents.push_back(parent);
    }
    by_id_[entry.id] = &entry;
    by_subject_[plain_subject(entry.subject)].push_back(&entry);
    for (const std::string& id : entry.change_ids) by_change_id_[id].push_back(&entry);
    if (entry.landing) by_number_[entry.landing->pull.number].push_back(&entry);
  }
  mark_side(tips.trunk, &Entry::on_trunk);
  mark_side({tips.branch}, &Entry::on_branch);
  group_merges(tips.trunk.front());
  for (const Entry& entry : entries_) {
    if (entry.on_trunk && entry.landing) landings_.push_back(&entry);
  }

  for (std::size_t index = 0; index < log.size(); ++index) {
    const Entry& entry = entries_[index];
    link(entry, reverts_of(log[index].message), &Entry::reverts);
    link(entry, relands_of(log[index].message), &Entry::relands);
    if (!entry.on_branch) link(entry, amends_of(log[index].message), &Entry::follow_ups);
  }
  drop_quoted_origins();
  link_reverts_to_copies();
  for (const Entry& entry : entries_) {
    for (const Link& revert : entry.reverts) writable(revert.commit).undoes.push_back(&entry);
    for (const Link& fix : entry.follow_ups)
      writable(fix.commit).amends.push_back({&entry, fix.evidence});
  }
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    entry->undone_on_branch = std::ranges::any_of(entry->reverts, [](const Link& revert) {
      return revert.commit->on_branch && !revert.commit->undone_on_branch;
    });
  }
}

void History::mark_side(const std::vector<CommitId>& tips, bool Entry::* side) {
  for (const CommitId& id : tips) {
    if (const Entry* tip = find(id)) writable(tip).*side = true;
  }
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    if (!((*entry).*side)) continue;
    for (const Entry* parent : entry->parents) writable(parent).*side = true;
  }
}

// Each commit beside the line of first parents belongs to the oldest merge that reaches it.
void History::group_merges(const CommitId& tip) {
  std::vector<bool> on_line(entries_.size());
  for (const Entry* entry = find(tip); entry != nullptr;) {
    on_line[entry - entries_.data()] = true;
    // A merge at the history's edge may have lost its first parent.
    const bool whole = entry->parents.size() > (entry->is_merge ? 1U : 0U);
    entry = whole ? entry->parents.front() : nullptr;
  }
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    const Entry* merge = on_line[&*entry - entries_.data()] ? &*entry : entry->merged_by;
    if (merge == nullptr) continue;
    for (const Entry* parent : entry->parents) {
      const Entry*& known = writable(parent).merged_by;
      if (!on_line[parent - entries_.data()] && (known == nullptr || merge < known)) known = merge;
    }
  }
  for (const Entry& entry : entries_) {
    if (entry.merged_by != nullptr && !entry.is_merge) {
      writable(entry.merged_by).brought.push_back(&entry);
    }
  }
}

// A subject, or a number beside an id, only stands in for a mention that leads nowhere.
void History::link(const Entry& from, const std::vector<Mention>& mentions,
                   std::vector<Link> Entry::* list) {
  bool found = false;
  bool found_by_id = false;
  for (const Mention& mention : mentions) {
    if (found && !mention.subject.empty()) continue;
    if (found_by_id && mention.commit.empty() && list == &Entry::reverts) continue;
    for (const Entry* target : resolve(from, mention)) {
      add_link(writable(target).*list, {&from, mention.evidence});
      for (const Entry* part : target->brought) {
        add_link(writable(part).*list, {&from, mention.evidence});
      }
      found = true;
      found_by_id = found_by_id || !mention.commit.empty();
    }
  }
}

// A revert may quote the message that it undoes, origin line and all. That makes it no copy.
void History::drop_quoted_origins() {
  for (const Entry& undone : entries_) {
    for (const Link& revert : undone.reverts) {
      for (const std::string& id : undone.origins) std::erase(writable(revert.commit).origins, id);
      for (const std::string& id : undone.change_ids) {
        std::erase(writable(revert.commit).change_ids, id);
        std::erase(by_change_id_[id], revert.commit);
      }
    }
  }
}

// A revert that was picked onto the branch still names the commit on trunk.
void History::link_reverts_to_copies() {
  for (Entry& copy : entries_) {
    if (copy.on_trunk) continue;
    std::vector<const Entry*> origins;
    for (const std::string& id : copy.origins) origins.push_back(find(id));
    for (const std::string& id : copy.change_ids)
      origins.insert(origins.end(), with_change_id(id).begin(), with_change_id(id).end());
    for (const Entry* origin : origins) {
      if (origin == nullptr || origin == &copy) continue;
      for (const Link& revert : origin->reverts) {
        if (!revert.commit->on_trunk && revert.commit > &copy) add_link(copy.reverts, revert);
      }
    }
  }
}

std::vector<const Entry*> History::resolve(const Entry& from, const Mention& mention) const {
  if (!mention.commit.empty()) {
    const Entry* named = find(mention.commit);
    // Across the two sides, the order of entries is only that of their clocks.
    if (named == nullptr || (named >= &from && share_a_side(from, *named))) return {};
    return {named};
  }
  if (mention.pull.number != 0) return resolve_pull(from, mention.pull);
  std::vector<const Entry*> newest;
  for (const Entry* entry : with_subject(mention.subject)) {
    if (entry < &from && share_a_side(from, *entry)) newest = {entry};
  }
  return newest;
}

// Imported history brings another repository's numbers, so a number means its latest use.
std::vector<const Entry*> History::resolve_pull(const Entry& from, const PullName& name) const {
  std::vector<const Entry*> found;
  for (const Entry* entry : with_number(name.number)) {
    if (entry >= &from || !share_a_side(from, *entry) || !may_mean(from, name, *entry)) continue;
    if (!found.empty() && !are_one_pull(*found.back(), *entry)) found.clear();
    found.push_back(entry);
  }
  return found;
}

bool History::may_mean(const Entry& from, const PullName& name, const Entry& entry) const {
  const PullName& landed = entry.landing->pull;
  if (landed.numbered_apart && !name.numbered_apart) return false;
  // A bare number is one of the repository in which it was written.
  const std::string& meant =
      name.repo.empty() && from.landing ? from.landing->pull.repo : name.repo;
  const auto is_ours = [&](const std::string& repo) {
    return repo.empty() || std::ranges::find(names_, repo) != names_.end();
  };
  if (!meant.empty() && meant == landed.repo) return true;
  if (!name.repo.empty() && !(landed.repo.empty() && is_ours(name.repo))) return false;
  // Under two names, it is one repository that was renamed only if its numbers went on rising.
  if (name.repo.empty() && !meant.empty() && !landed.repo.empty() &&
      (from.landing->pull.number < landed.number || (is_ours(meant) && is_ours(landed.repo)))) {
    return false;
  }
  return !numbering_restarts(entry, from);
}

// A project that moves starts again at #1: for a long while, numbers stay far below the old ones.
bool History::numbering_restarts(const Entry& older, const Entry& newer) const {
  std::size_t far_below = 0;  // Those that were, less those that were not, in the latest stretch.
  for (auto at = std::ranges::upper_bound(landings_, &older); at != landings_.end() && *at < &newer;
       ++at) {
    if ((*at)->landing->pull.number < older.landing->pull.number / 2) {
      if (++far_below == kLandingsOfARestart) return true;
    } else if (far_below > 0) {
      --far_below;
    }
  }
  return false;
}

const Entry* History::find(std::string_view id) const {
  auto found = by_id_.lower_bound(id);
  if (found == by_id_.end() || !found->first.starts_with(id)) return nullptr;
  const auto next = std::next(found);
  const bool ambiguous = next != by_id_.end() && next->first.starts_with(id);
  return ambiguous ? nullptr : found->second;
}

const Entry& History::at(const CommitId& id) const {
  if (const Entry* entry = find(id)) return *entry;
  throw external_error("git left commit {} out of the history", id);
}

const std::vector<const Entry*>& History::with_number(std::int64_t pull_request) const {
  return entries_under(by_number_, pull_request);
}

const std::vector<const Entry*>& History::with_change_id(const std::string& id) const {
  return entries_under(by_change_id_, id);
}

const std::vector<const Entry*>& History::with_subject(std::string_view subject) const {
  return entries_under(by_subject_, plain_subject(subject));
}

}  // namespace regraft::git
