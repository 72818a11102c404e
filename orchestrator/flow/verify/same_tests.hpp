// Same tests: head's tests are compared with base's, which come from the record or else from
// running base once. So a test that vanishes or newly skips is noticed, whatever hides it.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "flow/verify/suite_trial.hpp"
#include "store/test_lists.hpp"
#include "triage/removals.hpp"

namespace regraft::flow {

// For the suites of one platform on one device. The references must outlive it.
class SameTests {
 public:
  SameTests(store::Database& database, const Plan& plan, const PlatformPlan& part,
            const store::BaseHistory& history, Executor& executor);

  // Makes the suite's first runs: on head, and on base unless its tests are on record. Returns what
  // the result must say where they stay unknown. A machine that fails on base is a RunnerFault.
  [[nodiscard]] std::optional<Omission> run_first(SuiteTrial& trial);

  // Keeps the lists that these runs gave, for later runs.
  void save(RunId run) const;

 private:
  [[nodiscard]] std::string digest_of(Side side, const SuitePlan& suite) const;
  [[nodiscard]] std::optional<Omission> run_base(SuiteTrial& trial);
  [[nodiscard]] Omission do_without(SuiteTrial& trial, std::string_view why);

  store::Database& database_;
  const Plan& plan_;
  const PlatformPlan& part_;
  const store::BaseHistory& history_;
  Executor& executor_;
  std::vector<store::TestListKey> lists_;
};

// Of a suite's tests that head lacks, those that the change means to remove. It reads the changed
// files only if there are any.
[[nodiscard]] std::set<std::string> removed_tests(const std::vector<triage::Judged>& verdicts,
                                                  const triage::Casebook& casebook,
                                                  const git::Repository& repository,
                                                  const ChangeUnderTest& change);

// A test that the change moves has a new id, and may bring an old failure along: that is no
// regression of a new test.
void doubt_moved_failures(std::vector<triage::Judged>& verdicts, const triage::Casebook& casebook);

}  // namespace regraft::flow
