#include "git/history/history.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace regraft::git {
namespace {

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

}  // namespace

History::History(const std::vector<LoggedCommit>& log, const HistoryTips& tips)
    : names_(tips.names) {
  entries_.reserve(log.size());
  for (const LoggedCommit& commit : log) {
    Entry& entry = entries_.emplace_back(
        Entry{.id = commit.id,
              .subject = to_valid_utf8(trim(first_line(trim(commit.message)))),
              .is_merge = commit.parents.size() > 1,
              .landing = landing_of(commit.message),
              .origins = origins_of(commit.message)});
    for (const CommitId& id : commit.parents) {
      if (const Entry* parent = find(id)) entry.parents.push_back(parent);
    }
    by_id_[entry.id] = &entry;
    by_subject_[plain_subject(entry.subject)].push_back(&entry);
    if (entry.landing) by_number_[entry.landing->pull.number].push_back(&entry);
  }
  mark_side(tips.trunk, &Entry::on_trunk);
  mark_side({tips.branch}, &Entry::on_branch);
  group_merges(tips.trunk.front());

  for (std::size_t index = 0; index < log.size(); ++index) {
    const Entry& entry = entries_[index];
    link(entry, reverts_of(log[index].message), &Entry::reverts);
    link(entry, relands_of(log[index].message), &Entry::relands);
    if (!entry.on_branch) link(entry, amends_of(log[index].message), &Entry::follow_ups);
  }
  drop_quoted_origins();
  link_reverts_to_copies();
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
    }
  }
}

// A revert that was picked onto the branch still names the commit on trunk.
void History::link_reverts_to_copies() {
  for (Entry& copy : entries_) {
    if (copy.on_trunk) continue;
    for (const std::string& id : copy.origins) {
      const Entry* origin = find(id);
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
  std::vector<const Entry*> found;
  const bool by_subject = mention.pull.number == 0;
  for (const Entry* entry :
       by_subject ? with_subject(mention.subject) : with_number(mention.pull.number)) {
    if (entry >= &from || !share_a_side(from, *entry)) continue;
    if (by_subject) found.clear();  // Only the newest.
    if (by_subject || may_mean(mention.pull, *entry)) found.push_back(entry);
  }
  return found;
}

bool History::may_mean(const PullName& name, const Entry& entry) const {
  const std::string& repo = entry.landing->pull.repo;
  if (name.repo.empty() || name.repo == repo) return true;
  return repo.empty() && (names_.empty() || std::ranges::find(names_, name.repo) != names_.end());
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

const std::vector<const Entry*>& History::with_subject(std::string_view subject) const {
  return entries_under(by_subject_, plain_subject(subject));
}

}  // namespace regraft::git
