// Runs one test at one commit after another, for a bisection, and keeps what each showed.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "flow/bisect/bisect.hpp"
#include "flow/verify/executor.hpp"
#include "runner/pool.hpp"
#include "triage/evidence.hpp"

namespace regraft::flow {

class CommitProber {
 public:
  // `suite` is null where the build itself is the test.
  CommitProber(store::Database& database, Progress& progress, const Cancel& cancel,
               runner::Pool& runners, RunId run, const BisectRequest& request,
               const config::Project& project, const config::Platform& platform,
               const config::Suite* suite);

  // Runs the test at the bad commit until it fails a few times: alone, or else with its whole
  // suite. False if it never fails there.
  [[nodiscard]] bool reproduce();
  // Up to `runs` attempts, stopping at a failure.
  void probe(const CommitId& commit, int runs);

  [[nodiscard]] BisectProbe known(const CommitId& commit) const;
  [[nodiscard]] bool has_budget() const { return runs_ < request_.max_runs; }
  [[nodiscard]] bool in_batch() const { return in_batch_; }

 private:
  void attempt(const CommitId& commit);
  // The attempt, or why there was none.
  [[nodiscard]] std::optional<triage::Attempt> run_test(const CommitId& commit,
                                                        std::string& why_not);

  const BisectRequest& request_;
  const config::Project& project_;
  const config::Suite* suite_;
  runner::LeaseRequest lease_;
  PlatformRecord record_;
  triage::Wording wording_;
  PlatformContext context_;
  SharedBuilds builds_;
  std::optional<Executor> executor_;
  std::map<CommitId, BisectProbe> probes_;
  triage::SignatureCounts at_bad_;
  bool in_batch_ = false;
  int runs_ = 0;
  int moves_ = 0;  // How often a runner or an artifact was lost.
};

}  // namespace regraft::flow
