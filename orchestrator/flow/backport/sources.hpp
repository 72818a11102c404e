// Which commits a backport is to pick, given what trunk has since done with those that were named.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "flow/backport/plan.hpp"

namespace regraft::flow {

using SourceSet = std::set<const git::Entry*>;  // In the order of ancestry.

// Each function notes what it finds in `result`.
class SourceFinder {
 public:
  SourceFinder(Target& target, const BackportRequest& request, const PlaceInBatch& place)
      : target_(target), request_(request), place_(place) {}

  // Each commit, or its reland if trunk reverted it. One that is asked for with its revert is kept.
  [[nodiscard]] SourceSet effective_sources(const std::vector<CommitId>& commits, Backport& result);
  // Those that the target lacks. They join `sources` where the request asks for them.
  void note_follow_ups(SourceSet& sources, Backport& result);
  // A fix of a commit that the branch never got may be needless there, or wrong.
  void warn_of_absent_originals(const SourceSet& sources, Backport& result);

  // What stands in for a commit that was named.
  [[nodiscard]] const std::map<CommitId, CommitId>& relands() const { return relands_; }

 private:
  void note_revert(const git::Entry& commit, const git::Entry& revert, Backport& result);

  Target& target_;
  const BackportRequest& request_;
  const PlaceInBatch& place_;
  std::map<CommitId, CommitId> relands_;
};

}  // namespace regraft::flow
