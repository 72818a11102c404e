#include "git/history/lineage.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "git/tree_diff.hpp"

namespace regraft::git {
namespace {

const Link* last_on_trunk(const std::vector<Link>& links) {
  const auto found = std::find_if(links.rbegin(), links.rend(),
                                  [](const Link& link) { return link.commit->on_trunk; });
  return found == links.rend() ? nullptr : &*found;
}

const Entry* find_reland(const History& history, Picker& picker, const Entry& commit,
                         const Entry& revert) {
  const auto is_later = [&](const Entry* entry) { return entry > &revert && entry->on_trunk; };
  for (const std::vector<Link>* links : {&revert.reverts, &commit.relands}) {
    for (const Link& link : *links) {
      if (is_later(link.commit)) return link.commit;
    }
  }
  const auto same_pull = [&](const Entry* entry) {
    return commit.landing && entry->landing &&
           commit.landing->pull.number == entry->landing->pull.number &&
           commit.landing->pull.repo == entry->landing->pull.repo;
  };
  // Many commits are called "Fix a typo", so a subject needs the pull request or the diff beside
  // it.
  Repository& repository = picker.repository();
  for (const Entry* entry : history.with_subject(commit.subject)) {
    if (!is_later(entry)) continue;
    if (same_pull(entry) || likeness(picker.patch(repository.commit(commit.id)),
                                     picker.patch(repository.commit(entry->id))) >= kHalfAlike) {
      return entry;
    }
  }
  if (!commit.landing) return nullptr;
  for (const Entry* entry : history.with_number(commit.landing->pull.number)) {
    if (is_later(entry) && same_pull(entry)) return entry;
  }
  return nullptr;
}

}  // namespace

Fate fate_of(const History& history, Picker& picker, const Entry& commit) {
  Fate fate{.current = &commit, .last = &commit};
  while (fate.current != nullptr) {
    const Link* revert = last_on_trunk(fate.current->reverts);
    if (revert == nullptr || revert->commit < fate.current) break;
    const Entry* reland = find_reland(history, picker, *fate.current, *revert->commit);
    fate = {reland, revert, reland != nullptr ? reland : fate.last};
  }
  return fate;
}

ChainPlace place_in_chain(const Entry& commit) {
  ChainPlace place{&commit};
  while (!place.change->undoes.empty() && place.change->undoes.back() < place.change) {
    place = {place.change->undoes.back(), !place.undoes};
  }
  return place;
}

std::vector<const Entry*> follow_ups_of(const History& history, Picker& picker,
                                        const std::vector<const Entry*>& commits) {
  std::set<const Entry*> seen(commits.begin(), commits.end());
  std::vector<const Entry*> waiting = commits;
  std::vector<const Entry*> found;
  while (!waiting.empty()) {
    const Entry* fixed = waiting.back();
    waiting.pop_back();
    for (const Link& link : fixed->follow_ups) {
      const Entry* current = fate_of(history, picker, *link.commit).current;
      if (current == nullptr || !seen.insert(current).second) continue;
      found.push_back(current);
      waiting.push_back(current);
    }
  }
  std::ranges::sort(found);
  return found;
}

double likeness(const Patch& patch, const Patch& other) {
  const LineBalance theirs = other.balance();
  std::size_t telling = 0;
  std::size_t shared = 0;
  for (const auto& [line, count] : patch.balance()) {
    if (!is_telling(line)) continue;
    ++telling;
    const auto same = theirs.find(line);
    if (same != theirs.end() && (same->second > 0) == (count > 0)) ++shared;
  }
  return telling == 0 ? 0 : static_cast<double>(shared) / static_cast<double>(telling);
}

std::vector<std::string> files_left_out(const Patch& patch, const Patch& other) {
  std::set<std::string_view> names;
  for (const auto& [path, lines] : other.files) names.insert(file_name(path));
  std::vector<std::string> left_out;
  for (const auto& [path, lines] : patch.files) {
    if (!names.contains(file_name(path))) left_out.push_back(path);
  }
  return left_out;
}

bool is_telling(std::string_view line) {
  return std::ranges::any_of(line,
                             [](unsigned char byte) { return byte > 127 || std::isalnum(byte); });
}

}  // namespace regraft::git
