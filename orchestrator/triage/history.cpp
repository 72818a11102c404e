#include "triage/history.hpp"

#include <algorithm>

namespace regraft::triage {
namespace {

constexpr int kMaxHistoryAttempts = 200;

bool has_failures(const PastRun& run) { return !run.failures.empty(); }
bool has_passes(const PastRun& run) { return run.passes > 0; }

// Where the runs that still count end.
std::vector<PastRun>::const_iterator end_of_relevance(const std::vector<PastRun>& runs) {
  const auto first_pass = std::ranges::find_if(runs, has_passes);
  const auto end =
      std::find_if(first_pass, runs.end(), [](const PastRun& run) { return run.judged_broken; });
  const auto spell = std::find_if(runs.begin(), end, has_failures);
  const auto after = std::find_if(spell, end, has_passes);
  const bool is_spell =
      std::count_if(spell, after, has_failures) >= 2 || (spell != after && spell->judged_broken);
  if (!is_spell || std::any_of(after, end, has_failures)) return end;
  return spell < first_pass ? after : spell;
}

}  // namespace

History summarise_history(const std::vector<PastRun>& runs) {
  History history;
  history.passed_at_base = std::ranges::any_of(runs, [](const PastRun& run) {
    return run.at_base && has_passes(run) && !has_failures(run);
  });
  int attempts = 0;
  const auto end = end_of_relevance(runs);
  for (auto run = runs.begin(); run != end && attempts < kMaxHistoryAttempts; ++run) {
    if (!history.latest) {
      history.latest = has_failures(*run) ? Outcome::kFailed
                       : has_passes(*run) ? Outcome::kPassed
                                          : Outcome::kSkipped;
    }
    history.passes += run->passes;
    history.worst = worst_of(history.worst, run->worst);
    attempts += run->passes;
    for (const auto& [signature, count] : run->failures) {
      history.failures[signature] += count;
      attempts += count;
    }
  }
  return history;
}

}  // namespace regraft::triage
