// The answers about a release as a whole: what it might take, what it must carry, what it changed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/backport.hpp"

namespace regraft {

struct Candidate {
  CommitSummary commit;
  std::int64_t pull_request = 0;
  double score = 0;
  std::vector<std::string> reasons{};  // Clauses, the weightiest first.
  std::vector<std::string> doubts{};
  bool applies = false;  // Alone, with no conflict.
};

struct CandidateList {
  std::string onto;
  std::string trunk;
  std::vector<Candidate> rows{};  // The likeliest first.
  std::size_t more = 0;           // Commits that pass the filters, beyond the limit.
};

enum class CarryStatus { kApplies, kConflict, kPresent, kReverted };

struct CarriedPatch {
  CommitSummary commit;
  CarryStatus status = CarryStatus::kApplies;
  std::string reason{};  // A clause.
  CommitId copy{};       // The new branch's commit that has it, where one is known.
  std::optional<Mark> mark{};
};

struct CarryReport {
  std::string from;
  std::string onto;
  std::vector<CarriedPatch> patches{};  // Oldest first.
  std::vector<std::string> warnings{};
};

struct ReleaseChange {
  CommitSummary commit;
  std::vector<CommitId> sources{};  // What it was picked from. A squash has several.
  std::int64_t pull_request = 0;    // Its first source's, else its own.
  std::string pull_request_repo{};  // OWNER/NAME, where that is known not to be this repository.
  std::string author{};
};

struct ReleaseNotes {
  std::string range;
  std::vector<ReleaseChange> changes{};   // Oldest first.
  std::vector<CommitSummary> reverted{};  // Made and undone within the range.
};

}  // namespace regraft
