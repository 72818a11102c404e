// One shard on one device: run it on head, then make the attempts that the rule asks for.
#pragma once

#include <atomic>
#include <set>
#include <string>
#include <vector>

#include "flow/verify/executor.hpp"
#include "flow/verify/shard.hpp"
#include "triage/casebook.hpp"

namespace regraft::flow {

// The time that a platform's shards have left for reruns, between them. Thread-safe.
class RerunBudget {
 public:
  explicit RerunBudget(Duration time) : left_(time.count()) {}

  void spend(Duration time) { left_ -= time.count(); }
  [[nodiscard]] bool is_spent() const { return left_ <= 0; }

 private:
  std::atomic<Duration::rep> left_;
};

class SuiteTrial {
 public:
  SuiteTrial(const Plan& plan, Shard shard, Executor& executor, PlatformRecord& record,
             RerunBudget& budget);

  void run_head();
  // Runs the shard's batch on base. False where base does not build.
  [[nodiscard]] bool run_base();
  // For the rest: its batch is these tests of base's, in place of the whole suite.
  void narrow(std::vector<std::string> tests) { shard_.tests = std::move(tests); }
  // Whether a run of the batch on this side reached every test, on a machine that worked.
  [[nodiscard]] bool has_listed(Side side) const { return listed_.contains(side); }
  // Whether the test is this shard's to account for.
  [[nodiscard]] bool covers(std::string_view test) const;
  // Whether head reported tests that its listing does not name, such as a Bazel target's cases.
  [[nodiscard]] bool has_unlisted_results() const;
  // Runs the batch on base, with head's tests laid over it where the change has any.
  // Returns why that showed nothing, or an empty text.
  [[nodiscard]] std::string prove();
  // Reruns until each test has its verdict, or the budget is spent.
  void settle();
  // Each test as things stand. A listed one that never ran on head is inconclusive.
  [[nodiscard]] std::vector<Finding> findings();

  [[nodiscard]] const std::string& gpus() const { return gpus_; }
  [[nodiscard]] const Shard& shard() const { return shard_; }
  [[nodiscard]] const SuitePlan& plan() const { return suite_; }
  [[nodiscard]] triage::Casebook& casebook() { return casebook_; }

 private:
  // Makes one attempt of these tests, or of the whole batch. False where the subject does not
  // build.
  bool attempt(triage::Rerun rerun, const std::vector<std::string>& tests);
  bool rerun(triage::Rerun rerun, const std::vector<std::string>& tests);
  [[nodiscard]] triage::Execution execute(Side side, triage::Setting setting,
                                          const std::vector<std::string>& tests);
  void repeat_failures_seen_elsewhere();
  [[nodiscard]] std::vector<std::string> never_ran() const;

  const Plan& plan_;
  Shard shard_;
  const SuitePlan& suite_;
  Executor& executor_;
  RerunBudget& budget_;
  TestSet own_;       // A part's tests.
  TestSet reported_;  // The ids that head gave a result for, in a part.
  int lease_ = 0;     // The executor's count at the last attempt.
  std::string gpus_;
  std::set<Side> listed_;
  triage::Casebook casebook_;
};

}  // namespace regraft::flow
