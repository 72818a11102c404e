// The commits of trunk and of one release branch, and what their messages say about each other.
// No I/O.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "git/history/log.hpp"
#include "git/history/message.hpp"
#include "model/backport.hpp"

namespace regraft::git {

struct Entry;

// A later commit, and the words by which it refers to this one.
struct Link {
  const Entry* commit;
  std::string evidence;
};

// Entries lie in one array, parents first, so comparing their addresses compares their age.
struct Entry {
  CommitId id;
  std::string subject{};
  std::vector<const Entry*> parents{};  // Those that the history holds.
  bool is_merge = false;
  bool on_trunk = false;
  bool on_branch = false;
  std::optional<Landing> landing{};
  std::vector<std::string> origins{};
  std::vector<std::string> change_ids{};

  const Entry* merged_by = nullptr;     // The merge that brought it to its branch.
  std::vector<const Entry*> brought{};  // The reverse, without other merges.
  std::vector<Link> reverts{};          // These three are oldest first, on either side.
  std::vector<Link> relands{};
  std::vector<Link> follow_ups{};
  std::vector<const Entry*> undoes{};  // The reverse of `reverts`.
  std::vector<Link> amends{};          // The reverse of `follow_ups`.
  bool undone_on_branch = false;

  [[nodiscard]] CommitSummary summary() const { return {id, subject}; }
  // Its own, else that of the merge that brought it.
  [[nodiscard]] std::optional<Landing> pull_request() const {
    return landing || merged_by == nullptr ? landing : merged_by->landing;
  }
};

struct HistoryTips {
  std::vector<CommitId> trunk;  // Trunk, then any commits to pick that may lie outside it.
  CommitId branch;
  // What this repository and its upstream are called, in lower case, as far as that is known.
  std::vector<std::string> names{};
  Wordings wordings{};
};

class History {
 public:
  History(const std::vector<LoggedCommit>& log, const HistoryTips& tips);
  History(const History&) = delete;
  History& operator=(const History&) = delete;

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  // By an id or its first digits. Null unless exactly one entry fits.
  [[nodiscard]] const Entry* find(std::string_view id) const;
  [[nodiscard]] const Entry& at(const CommitId& id) const;
  // Oldest first, on either side.
  [[nodiscard]] const std::vector<const Entry*>& with_number(std::int64_t pull_request) const;
  [[nodiscard]] const std::vector<const Entry*>& with_subject(std::string_view subject) const;
  [[nodiscard]] const std::vector<const Entry*>& with_change_id(const std::string& id) const;
  [[nodiscard]] const Wordings& wordings() const { return wordings_; }

 private:
  Entry& writable(const Entry* entry) { return entries_[entry - entries_.data()]; }
  void mark_side(const std::vector<CommitId>& tips, bool Entry::* side);
  void group_merges(const CommitId& tip);
  void link(const Entry& from, const std::vector<Mention>& mentions,
            std::vector<Link> Entry::* list);
  void drop_quoted_origins();
  void link_reverts_to_copies();
  [[nodiscard]] std::vector<const Entry*> resolve(const Entry& from, const Mention& mention) const;
  [[nodiscard]] std::vector<const Entry*> resolve_pull(const Entry& from,
                                                       const PullName& name) const;
  [[nodiscard]] bool may_mean(const Entry& from, const PullName& name, const Entry& entry) const;
  [[nodiscard]] bool numbering_restarts(const Entry& older, const Entry& newer) const;

  std::vector<std::string> names_;
  Wordings wordings_;
  std::vector<const Entry*> landings_;  // Trunk's.
  std::unordered_map<std::string, std::vector<const Entry*>> by_change_id_;
  std::vector<Entry> entries_;
  std::map<std::string_view, const Entry*> by_id_;
  std::unordered_map<std::int64_t, std::vector<const Entry*>> by_number_;
  std::unordered_map<std::string, std::vector<const Entry*>> by_subject_;
};

}  // namespace regraft::git
