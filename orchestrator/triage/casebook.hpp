// The evidence about every test of one suite, and what the rule makes of it.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "triage/interpret.hpp"
#include "triage/rule.hpp"

namespace regraft::triage {

struct Judged {
  TestVerdict test;
  Ground ground;
};

// A test on base's stored list.
struct RecordedTest {
  std::string id;
  Outcome outcome;  // The best of its attempts at this very base: passed, failed or skipped.
  bool has_failed = false;  // In any of them.
};

class Casebook {
 public:
  // Asked once for each test that does anything but pass.
  using HistoryLookup = std::function<History(const std::string& test)>;

  Casebook(Budget budget, HistoryLookup history) : budget_(budget), history_(std::move(history)) {}

  // The first must be of head's batch.
  void add(Rerun rerun, const Execution& execution);
  void note_unbuildable(Subject subject);
  // What follows is on another lease. Head's attempts that base has not yet answered still need
  // explaining, but add nothing to the odds of blame.
  void compare_afresh();
  // Base is known to have these tests. Those that head lacks are looked into.
  void expect(const std::vector<std::string>& tests);
  // Base's list of tests, where it comes from the record and not from a batch of today. It may be
  // given at any time.
  void expect(const std::vector<RecordedTest>& tests);
  // Head lacks this test, and need not have it.
  void dismiss(const std::string& test) { cases_.erase(test); }

  // The tests that want this attempt next. Each is charged one rerun.
  [[nodiscard]] std::vector<std::string> take(Rerun rerun);
  // The same for one test only, which has hung in each of several attempts on head and in none on
  // base.
  [[nodiscard]] std::vector<std::string> take_hang(Rerun rerun);
  // Each test as things stand. The suite's process is among them only if it has failed on head.
  [[nodiscard]] std::vector<Judged> verdicts();

  [[nodiscard]] const Evidence* find(const std::string& test) const;

 private:
  struct Case {
    Evidence evidence;
    std::optional<Decision> decision;  // Nothing once there is new evidence.
    bool has_history = false;
    bool named_by_head = false;
    bool ends_its_process = false;
    bool waits = false;  // For the tests that are rerun on behalf of its group of crashes.
  };

  Case& open(const std::string& test);
  void observe(Rerun rerun, const Attempt& attempt, bool timed_out);
  void add_batch(Rerun rerun, const Execution& execution);
  void reconsider_all();
  void look_for_noise();
  void group_crashes();
  // While head's tests are not all known, the failure of its process stands for those it left out.
  [[nodiscard]] bool is_judged(const Case& entry) const {
    return entry.named_by_head || head_is_complete_;
  }
  const Decision& decision_of(const std::string& test, Case& entry);
  static void charge(Case& entry);

  Budget budget_;
  HistoryLookup history_;
  std::map<std::string, Case> cases_;
  bool head_is_complete_ = false;  // Some batch ran to its end, so its tests are all known.
  bool base_is_complete_ = false;
  bool has_several_ = false;
  bool has_crashes_ = false;
  bool noisy_day_ = false;
  bool base_is_unbuildable_ = false;
};

}  // namespace regraft::triage
