// Same tests: head's tests are compared with base's, which come from the record or else from
// listing or running base once. So a test that vanishes or newly skips is noticed, whatever hides
// it.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "flow/verify/suite_trial.hpp"

namespace regraft::flow {

// For the shards of one platform on one device. The references must outlive it.
class SameTests {
 public:
  SameTests(const Plan& plan, const PlatformPlan& part, PlatformRecord& record, Executor& executor)
      : plan_(plan), part_(part), record_(record), executor_(executor) {}

  // Call it before head's tests are listed or run, so that those whose ids vary keep the record's.
  [[nodiscard]] BaseRecord look_up(const SuitePlan& suite);

  // Makes the shard's first runs: on head, and on base as far as its tests are not on record. Says
  // in `found` where they stay unknown. A machine that fails on base is a RunnerFault.
  void run_first(SuiteTrial& trial, ShardFindings& found);

 private:
  [[nodiscard]] std::string digest_of(Side side, const SuitePlan& suite);
  void find_base_tests(SuiteTrial& trial, ShardFindings& found);
  [[nodiscard]] bool list_base(SuiteTrial& trial, ShardFindings& found);
  void run_base(SuiteTrial& trial, ShardFindings& found);
  void do_without(SuiteTrial& trial, std::string_view why, ShardFindings& found);

  const Plan& plan_;
  const PlatformPlan& part_;
  PlatformRecord& record_;
  Executor& executor_;
};

// Of a suite's tests that head lacks, those that the change means to remove. It reads the changed
// files only if there are any.
[[nodiscard]] std::set<std::string> removed_tests(const std::vector<Finding>& findings,
                                                  const git::Repository& repository,
                                                  const ChangeUnderTest& change);

// A test that the change moves has a new id, and may bring an old failure along: that is no
// regression of a new test.
void doubt_moved_failures(std::vector<Finding>& findings);

}  // namespace regraft::flow
