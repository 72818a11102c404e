#include "triage/evidence.hpp"

namespace regraft::triage {

void Observations::add(Setting setting, Outcome outcome, const std::string& signature) {
  if (outcome == Outcome::kSkipped) {
    ++skips;
  } else if (outcome == Outcome::kInfrastructure) {
    ++infrastructure;
  } else {
    (setting == Setting::kBatch ? batch : alone).add(outcome == Outcome::kFailed);
    if (outcome == Outcome::kFailed) ++signatures[signature];
  }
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
