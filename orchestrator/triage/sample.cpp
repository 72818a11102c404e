#include "triage/sample.hpp"

#include <array>

namespace regraft::triage {
namespace {

Sample take_sample(const Evidence& e, bool batch_only,
                   const std::function<bool(const Failure&)>& counts) {
  Sample sample{.setting = batch_only ? Setting::kBatch : e.cheapest()};
  bool unanswered = false;
  std::array<bool, 2> unanswered_in{};
  auto failure = e.head.failures.begin();
  for (const auto& [where, went_wrong, is_comparable] : e.steps) {
    bool failed = went_wrong && !counts;
    if (went_wrong && counts && where.subject == Subject::kHead) failed = counts(*failure++);
    if (batch_only && where.setting != Setting::kBatch) continue;
    bool& unanswered_here = unanswered_in.at(static_cast<std::size_t>(where.setting));
    if (where.subject == Subject::kBase) {
      sample.base.add(failed);
      unanswered = unanswered_here = false;
    } else if (where.subject == Subject::kHead) {
      sample.head.add(failed);
      if (unanswered || unanswered_here || !is_comparable) continue;
      sample.paired.add(failed);
      unanswered = unanswered_here = failed;
    }
  }
  sample.base_is_due = unanswered || unanswered_in.at(static_cast<std::size_t>(sample.setting));
  if (!counts) sample.history = e.history.about(e.head.signatures);
  // Where other tests have broken with their calm past, this one's says nothing of today.
  if (e.noisy_day && sample.history.failures == 0) sample.history = {};
  return sample;
}

}  // namespace

Sample whole_sample(const Evidence& evidence) { return take_sample(evidence, false, {}); }

Sample batch_sample(const Evidence& evidence) { return take_sample(evidence, true, {}); }

Sample sample_of_failures(const Evidence& evidence, bool batch_only,
                          const std::function<bool(const Failure&)>& counts) {
  return take_sample(evidence, batch_only, counts);
}

}  // namespace regraft::triage
