// Finding the commit by which a branch got a change of trunk's.
#pragma once

#include <map>
#include <optional>

#include "git/history/history.hpp"
#include "git/picker.hpp"

namespace regraft::git {

class CopyFinder {
 public:
  CopyFinder(const History& history, Picker& picker);

  // By ancestry, origin line, change id, patch id or pull request, in that order. A copy that the
  // branch has reverted does not count.
  [[nodiscard]] std::optional<Match> find(const Entry& source);
  // A commit of the branch's own with the same subject. It proves nothing.
  [[nodiscard]] std::optional<Match> guess(const Entry& source) const;

 private:
  [[nodiscard]] const Entry* by_origin(const Entry& source) const;
  [[nodiscard]] const Entry* by_change_id(const Entry& source) const;
  [[nodiscard]] const Entry* by_patch(const Entry& source);
  [[nodiscard]] const Entry* by_pull_request(const Entry& source);
  [[nodiscard]] bool copies_another(const Entry& copy, const Entry& source) const;
  [[nodiscard]] Patch patch_of(const Entry& entry);
  void note_origins(const Entry& copy, const std::vector<std::string>& origins, int hops);

  const History& history_;
  Picker& picker_;
  std::vector<const Entry*> own_;  // The branch's commits that trunk lacks.
  std::multimap<const Entry*, const Entry*> by_origin_;
  std::multimap<std::int64_t, const Entry*> by_number_;
  std::optional<std::multimap<std::vector<std::string>, const Entry*>> by_paths_;
};

}  // namespace regraft::git
