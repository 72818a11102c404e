#include "triage/evidence.hpp"

#include <utility>

namespace regraft::triage {

void Evidence::add(Rerun where, Outcome outcome, Failure failure) {
  Observations& side = of(where.subject);
  if (outcome == Outcome::kSkipped || outcome == Outcome::kInfrastructure) {
    ++(outcome == Outcome::kSkipped ? side.skips : side.infrastructure);
    return;
  }
  const bool failed = outcome == Outcome::kFailed;
  steps.push_back({where, failed});
  (where.setting == Setting::kBatch ? side.batch : side.alone).add(failed);
  if (!failed) return;
  ++side.signatures[failure.signature];
  side.worst = worst_of(side.worst, failure.severity);
  side.failures.push_back(std::move(failure));
}

Tally History::about(const SignatureCounts& signatures) const {
  int alike = 0;
  for (const auto& [signature, count] : failures) {
    if (signatures.contains(signature)) alike += count;
  }
  if (alike == 0 && !failures.empty()) return {};
  return {passes + alike, alike};
}

Observations& Evidence::of(Subject subject) {
  if (subject == Subject::kHead) return head;
  return subject == Subject::kBase ? base : overlay;
}

const Observations& Evidence::of(Subject subject) const {
  if (subject == Subject::kHead) return head;
  return subject == Subject::kBase ? base : overlay;
}

}  // namespace regraft::triage
