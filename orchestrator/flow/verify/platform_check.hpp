// One platform's share of a verification: build, deal its suites to devices as shards, judge, and
// store the verdicts.
#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "flow/verify/platform_verdicts.hpp"
#include "flow/verify/run_watch.hpp"
#include "flow/verify/same_tests.hpp"
#include "flow/verify/task_group.hpp"

namespace regraft::flow {

// The references must outlive it.
class PlatformCheck {
 public:
  // `database` is its own. `history` are the commits whose stored results may speak for base.
  PlatformCheck(const Clone& clone, store::Database database, runner::Pool& runners,
                const Cancel& cancel, RunId run, RunWatch& watch, const Plan& plan,
                const PlatformPlan& part, const std::vector<CommitId>& history);

  [[nodiscard]] PlatformFindings check();

 private:
  // Shards that one thread works through, in order.
  using Queue = std::deque<Shard>;
  struct OpenShard {
    SuiteTrial trial;
    ShardFindings found;
  };

  void start(Queue queue);
  void check_somewhere(Queue& queue);
  void check_on(Executor& executor, Queue& queue);
  [[nodiscard]] bool builds(Executor& executor);
  [[nodiscard]] bool is_worth_spreading();
  void split(Executor& executor, SameTests& same_tests, Queue& queue, std::size_t at);
  void keep(OpenShard& open);
  void count_shards(int more);
  void tell_early(const std::vector<TestVerdict>& regressions);

  [[nodiscard]] runner::LeaseRequest lease_for(const Queue& queue) const;

  store::Database database_;
  RunWatch& watch_;
  const Plan& plan_;
  const PlatformPlan& part_;
  const std::string& name_;
  triage::Wording wording_;
  PlatformRecord record_;
  RerunBudget budget_;

  std::mutex mutex_;  // For the next three.
  PlatformVerdicts verdicts_;
  int shards_left_ = 0;
  bool has_told_ = false;

  TaskGroup tasks_;  // Idle outside `check`.
  PlatformContext context_;
  SharedBuilds builds_;
};

}  // namespace regraft::flow
