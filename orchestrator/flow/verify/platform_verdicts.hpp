// What one platform has found: its verdicts, what it left out, and whether that amounts to a test.
#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "flow/verify/platform_record.hpp"
#include "flow/verify/suite_findings.hpp"

namespace regraft::flow {

struct PlatformFindings {
  bool tested = false;                  // Some test passed or failed, or a build broke.
  std::set<std::string> named_tests{};  // Those of the plan's that this platform has.
};

// The references must outlive it.
class PlatformVerdicts {
 public:
  PlatformVerdicts(const git::Repository& repository, const Plan& plan, const PlatformPlan& part);

  [[nodiscard]] SuiteFindings& of(const SuitePlan& suite);
  // Each device may build, and a platform has one verdict on its build: the last, unless an earlier
  // one blocks. Returns `build` as it would be stored.
  TestVerdict add_build(TestVerdict build);
  // No runner got through a shard of this suite, or with none, through the build.
  void add_unfinished(const SuitePlan* suite, std::string_view fault);
  // The build cannot be tested where the devices are.
  void add_refusal(std::string_view why);
  void leave_out(Omission omission);

  // As they would be stored. Each is returned once.
  [[nodiscard]] std::vector<TestVerdict> take_certain_regressions(const SuitePlan& suite);

  // Adds what only the whole shows, and stores it all.
  [[nodiscard]] PlatformFindings finish(PlatformRecord& record);

 private:
  void add(TestVerdict test);
  void add_suite(const SuiteFindings& found);
  [[nodiscard]] TestVerdict described(Finding found, const config::Suite& suite) const;
  void compare_with_other_run(TestVerdict& test) const;
  [[nodiscard]] Coverage coverage();

  const git::Repository& repository_;  // Another thread's.
  const Plan& plan_;
  const PlatformPlan& part_;
  const std::string& name_;
  std::deque<SuiteFindings> suites_;  // As in the plan.
  std::optional<TestVerdict> build_;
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
