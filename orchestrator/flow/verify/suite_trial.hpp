// One suite on one device: run it on head, then make the attempts that the rule asks for.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "flow/verify/executor.hpp"
#include "flow/verify/plan.hpp"
#include "store/history.hpp"
#include "triage/casebook.hpp"

namespace regraft::flow {

class SuiteTrial {
 public:
  SuiteTrial(const Plan& plan, const SuitePlan& suite, Executor& executor,
             const store::BaseHistory& history);

  void run_head();
  // Runs the whole suite on base. False where base does not build.
  [[nodiscard]] bool run_base();
  // Whether a run of the whole suite on this side reached every test, on a machine that worked.
  [[nodiscard]] bool has_listed(Side side) const { return listed_.contains(side); }
  // Runs the suite on base, with head's tests laid over it where the change has any.
  // Returns why that showed nothing, or an empty text.
  [[nodiscard]] std::string prove();
  // Reruns until each test has its verdict, or the executor's running time reaches `deadline`.
  void settle(Duration deadline);

  [[nodiscard]] const SuitePlan& plan() const { return suite_; }
  [[nodiscard]] triage::Casebook& casebook() { return casebook_; }

 private:
  // Makes one attempt of these tests, or of the whole batch. False where the subject does not
  // build.
  bool attempt(triage::Rerun rerun, const std::vector<std::string>& tests);
  void repeat_failures_seen_elsewhere(Duration deadline);

  const Plan& plan_;
  const SuitePlan& suite_;
  Executor& executor_;
  std::set<Side> listed_;
  triage::Casebook casebook_;
};

}  // namespace regraft::flow
