// Drives the rule with attempts drawn at random, for its tests and its benchmark.
#pragma once

#include <random>

#include "triage/rule.hpp"

namespace regraft::triage {

// A test that has just failed on head, and whose later attempts are independent draws.
struct SimulatedTest {
  double head_rate = 0;
  double base_rate = 0;
  int stored_runs = 0;  // Of base.
};

struct Simulated {
  Verdict verdict;
  int reruns;  // By id or of the batch, on either side.
};

inline bool draw_failure(double rate, std::mt19937_64& random) {
  return static_cast<double>(random() >> 11U) * 0x1.0p-53 < rate;
}

inline Simulated simulate(const SimulatedTest& test, std::mt19937_64& random) {
  Evidence evidence;
  for (int run = 0; run < test.stored_runs; ++run) {
    ++(draw_failure(test.base_rate, random) ? evidence.history.failures[""]
                                            : evidence.history.passes);
  }
  evidence.head.add(Setting::kBatch, Outcome::kFailed);
  while (true) {
    const Decision decision = judge(evidence);
    if (!decision.next) return {decision.verdict, evidence.reruns};
    const auto [subject, setting] = *decision.next;
    const double rate = subject == Subject::kHead ? test.head_rate : test.base_rate;
    evidence.of(subject).add(setting,
                             draw_failure(rate, random) ? Outcome::kFailed : Outcome::kPassed);
    ++evidence.reruns;
  }
}

}  // namespace regraft::triage
