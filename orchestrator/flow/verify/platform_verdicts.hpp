// What one platform has found: its verdicts, what it left out, and whether that amounts to a test.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "flow/verify/suite_trial.hpp"

namespace regraft::flow {

using SuiteGroup = std::vector<const SuitePlan*>;  // They share a session. None: only the build.

struct PlatformFindings {
  bool tested = false;                  // Some test passed or failed, or a build broke.
  std::set<std::string> named_tests{};  // Those of the plan's that this platform has.
};

// The references must outlive it.
class PlatformVerdicts {
 public:
  PlatformVerdicts(const git::Repository& repository, const Plan& plan, const PlatformPlan& part)
      : repository_(repository), plan_(plan), part_(part), name_(part.platform.name) {}

  // Each group of suites builds, and a platform has one verdict on its build: the last.
  void add_build(TestVerdict build);
  void add_suite(SuiteTrial& trial, const Executor& executor);
  // No runner got through these suites.
  void add_unfinished(const SuiteGroup& group, std::string_view fault);
  void leave_out(Omission omission) { left_out_.push_back(std::move(omission)); }

  [[nodiscard]] bool build_is_broken() const { return broken_; }

  // Adds what only the whole shows, and stores it all.
  [[nodiscard]] PlatformFindings finish(store::Database& database, RunId run,
                                        store::PlatformWriter& writer);

 private:
  void add(TestVerdict test);
  void compare_with_other_run(TestVerdict& test) const;
  [[nodiscard]] Coverage coverage();

  const git::Repository& repository_;  // Another thread's.
  const Plan& plan_;
  const PlatformPlan& part_;
  const std::string& name_;
  bool broken_ = false;
  bool any_passed_ = false;
  bool any_shared_failure_ = false;
  bool unfinished_ = false;
  VerdictCounts counts_;
  std::vector<TestVerdict> tests_;
  std::vector<Omission> left_out_;
  PlatformFindings findings_;
};

}  // namespace regraft::flow
