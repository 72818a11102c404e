// Reading what the ranking needs to know of a commit.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "flow/backport/target.hpp"
#include "git/tree_diff.hpp"
#include "policy/commit_signs.hpp"

namespace regraft::flow {

class FactReader {
 public:
  explicit FactReader(Target& target);

  // From its message and its trees. Of files, only changelog fragments are opened.
  [[nodiscard]] policy::CommitFacts facts_of(const git::Entry& commit);
  // Adds what it amends. `held` are the commits of trunk's that the branch has a copy of.
  static void add_causes(const git::Entry& commit, const std::set<const git::Entry*>& held,
                         policy::CommitFacts& facts);
  // In a partial clone, fetches in one go what `lines_of` will read.
  void prefetch(const std::vector<const git::Entry*>& commits);
  [[nodiscard]] policy::LineCounts lines_of(const git::Entry& commit,
                                            const policy::CommitFacts& facts);
  // When the branch's newest tag was committed, or its tip where it has none.
  [[nodiscard]] UnixTime released_at();

 private:
  [[nodiscard]] git::Object text_of(const git::Node& node);
  [[nodiscard]] std::string entry_added_by(const git::FileChange& change);
  void add_series(const git::Entry& commit, policy::CommitFacts& facts);

  Target& target_;
  git::Repository& repository_;
  std::map<const git::Entry*, std::vector<const git::Entry*>> fixes_by_merge_;
};

}  // namespace regraft::flow
