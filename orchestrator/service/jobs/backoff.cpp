#include "service/jobs/backoff.hpp"

#include <algorithm>

#include "flow/backport/publish.hpp"
#include "forge/forge.hpp"

namespace regraft::service {
namespace {

constexpr UnixTime kLongestPauseSeconds = 600;
constexpr int kMaxFailures = 150;
constexpr int kMaxVerifyFailures = 3;

template <class Kind>
const Kind* as_problem(const std::exception& problem) {
  return dynamic_cast<const Kind*>(&problem);
}

}  // namespace

bool is_refusal(const Error& error) {
  return error.kind() == Error::Kind::kInput && as_problem<forge::Unauthorized>(error) == nullptr;
}

store::JobEnding ending_after(const std::exception& problem, const store::Job& job, UnixTime time) {
  using store::JobState;
  const Error* error = as_problem<Error>(problem);
  if (error != nullptr && error->kind() == Error::Kind::kCancelled) return {JobState::kQueued};
  if (const auto* limit = as_problem<forge::RateLimited>(problem)) {
    // The extra second makes up for the fraction that `time` leaves out.
    const UnixTime wait = std::chrono::ceil<std::chrono::seconds>(limit->wait()).count() + 1;
    return {JobState::kQueued, problem.what(), time + wait};
  }
  const bool needs_a_person =
      as_problem<flow::PushRefused>(problem) != nullptr || (error != nullptr && is_refusal(*error));
  const bool builds = job.heading.kind == "verify" || job.heading.kind == "bisect";
  const int allowed = builds ? kMaxVerifyFailures : kMaxFailures;
  if (needs_a_person || job.failures + 1 >= allowed) return {JobState::kFailed, problem.what()};
  const UnixTime pause = UnixTime{2} << std::min(job.failures, 10);
  return {JobState::kQueued, problem.what(), time + std::min(pause, kLongestPauseSeconds)};
}

}  // namespace regraft::service
