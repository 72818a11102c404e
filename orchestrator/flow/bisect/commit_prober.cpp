#include "flow/bisect/commit_prober.hpp"

#include <algorithm>

#include "triage/culprit.hpp"

namespace regraft::flow {

CommitProber::CommitProber(store::Database& database, Progress& progress, const Cancel& cancel,
                           runner::Pool& runners, RunId run, const BisectRequest& request,
                           const config::Project& project, const config::Platform& platform,
                           const config::Suite* suite)
    : request_(request),
      project_(project),
      suite_(suite),
      lease_{platform, suite == nullptr ? std::vector<std::string>{} : suite->needs},
      record_(database, run, platform),
      wording_(project.wording),
      context_{record_, runners, progress, wording_, cancel},
      builds_(context_, lease_),
      in_batch_(request.test == kSuiteTest) {}

bool CommitProber::reproduce() {
  constexpr int kRunsAlone = 60;  // A failure as rare as 1 in 20 shows 19 times in 20.
  constexpr int kRunsInBatch = 10;
  const auto fails_within = [&](int runs) {
    const BisectProbe& bad = probes_[request_.bad] = {request_.bad};
    while (bad.untestable.empty() && bad.tally.failures < triage::kFailuresToBegin &&
           bad.tally.runs < runs && has_budget()) {
      attempt(request_.bad);
    }
    return bad.tally.failures > 0;
  };
  if (fails_within(suite_ == nullptr ? 1 : kRunsAlone)) return true;
  const BisectProbe alone = known(request_.bad);
  if (suite_ == nullptr || !suite_->report || in_batch_ || !alone.untestable.empty()) return false;
  in_batch_ = true;
  if (fails_within(kRunsInBatch)) return true;
  probes_[request_.bad].tally.runs += alone.tally.runs;
  return false;
}

void CommitProber::probe(const CommitId& commit, int runs) {
  const BisectProbe& seen = probes_.try_emplace(commit, BisectProbe{commit}).first->second;
  const int failures = seen.tally.failures;
  for (int run = 0;
       run < runs && seen.untestable.empty() && seen.tally.failures == failures && has_budget();
       ++run) {
    attempt(commit);
  }
}

BisectProbe CommitProber::known(const CommitId& commit) const {
  const auto probe = probes_.find(commit);
  return probe == probes_.end() ? BisectProbe{commit} : probe->second;
}

void CommitProber::attempt(const CommitId& commit) {
  ++runs_;
  BisectProbe& probe = probes_[commit];
  std::string why_not;
  std::optional<triage::Attempt> made;
  try {
    if (!executor_)
      executor_.emplace(context_, builds_, lease_, SideSetup{.platform = lease_.platform},
                        SideSetup{}, true);
    made = run_test(commit, why_not);
  } catch (const runner::RunnerFault& fault) {
    executor_.reset();
    if (moves_++ == kMaxMoves) throw;
    context_.progress.warn(fault.what());
    lease_.avoid.push_back(fault.runner());
    return;
  } catch (const runner::ArtifactLost& lost) {
    executor_.reset();
    if (moves_++ == kMaxMoves) throw;
    context_.progress.warn(lost.what());
    return;
  }
  const bool failed = made && made->result.outcome == Outcome::kFailed;
  if (failed && commit == request_.bad) ++at_bad_[made->diagnosis.signature];
  // Another bug may break the test for a while. We can tell only if the failure at the bad commit
  // always has the same signature.
  const bool steady = at_bad_.size() == 1 && at_bad_.begin()->second > 1;
  if (failed && steady && !at_bad_.contains(made->diagnosis.signature)) {
    why_not = "it fails another way";
  } else if (made) {
    return probe.tally.add(failed);
  }
  if (probe.tally.runs == 0) probe.untestable = why_not;
}

std::optional<triage::Attempt> CommitProber::run_test(const CommitId& commit,
                                                      std::string& why_not) {
  Source source{commit};
  if (request_.with_tests && commit != request_.bad)
    source = {commit, request_.bad, project_.test_paths};
  const std::optional<triage::Attempt>& broken = executor_->build(Side::kHead, source);
  if (suite_ == nullptr) return broken.value_or(triage::Attempt{});
  why_not = "it does not build";
  if (broken) return std::nullopt;

  const triage::Execution execution = executor_->run(
      Side::kHead, *suite_, in_batch_ ? std::vector<std::string>{} : std::vector{request_.test});
  if (request_.test == kSuiteTest) return execution.problem.value_or(triage::Attempt{});
  std::optional<triage::Attempt> made;
  why_not = execution.problem ? "the suite gives no result" : "it has no such test";
  for (const triage::Attempt& attempt : execution.attempts) {
    if (attempt.result.id != request_.test) continue;
    why_not = "it skips the test";
    if (attempt.result.outcome != Outcome::kSkipped &&
        (!made || made->result.outcome == Outcome::kPassed))
      made = attempt;
  }
  return made;
}

}  // namespace regraft::flow
