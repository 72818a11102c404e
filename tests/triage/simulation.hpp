// A simulated suite behind the real casebook and schedule, for their tests and their benchmark.
#pragma once

#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "triage/schedule.hpp"

namespace regraft::triage {

using Random = std::mt19937_64;

inline bool chance(double rate, Random& random) {
  return static_cast<double>(random() >> 11U) * 0x1.0p-53 < rate;
}

struct SimulatedSuite {
  // What test number `test` does in the current process. Its id is filled in afterwards.
  using Play = std::function<Attempt(int test, Rerun where)>;

  int size = 2;
  Play play{};
  std::function<History(int test)> history = [](int) { return History{}; };
  std::optional<Outcome> recorded{};  // Of every test. Without it, base's suite runs first.
  std::function<void()> on_process = [] {};
  int time = 0;  // For reruns, counted in processes. 0 is no limit.
};

struct Simulated {
  std::map<int, Judged> tests;
  std::map<int, int> reruns;  // That each asked for.
  int processes = 0;
  int batches = 0;

  [[nodiscard]] Verdict verdict(int test) const { return tests.at(test).test.verdict; }
};

inline Attempt failing_if(bool failed, const char* message = "") {
  return {{"", failed ? Outcome::kFailed : Outcome::kPassed, {}, failed ? message : ""}};
}

inline Simulated simulate(const SimulatedSuite& suite) {
  Simulated result;
  Casebook casebook(Budget{},
                    [&](const std::string& test) { return suite.history(std::stoi(test)); });
  std::vector<std::string> all;
  all.reserve(static_cast<std::size_t>(suite.size));
  for (int test = 0; test < suite.size; ++test) all.push_back(std::to_string(test));
  const auto attempt = [&](Rerun rerun, const std::vector<std::string>& asked) {
    const bool whole = rerun.setting == Setting::kBatch;
    result.batches += whole ? 1 : 0;
    Execution execution;
    for (const std::string& test : whole ? all : asked) {
      if (execution.attempts.empty() || execution.attempts.back().ended_process) {
        ++result.processes;
        suite.on_process();
      }
      execution.attempts.push_back(suite.play(std::stoi(test), rerun));
      execution.attempts.back().result.id = test;
    }
    casebook.add(rerun, execution);
  };
  attempt({Subject::kHead, Setting::kBatch}, {});
  if (suite.recorded) {
    std::vector<RecordedTest> list;
    list.reserve(all.size());
    for (const std::string& test : all) list.push_back({test, *suite.recorded});
    casebook.expect(list);
  } else {
    attempt({Subject::kBase, Setting::kBatch}, {});
  }
  const int deadline = result.processes + suite.time;
  make_reruns(casebook, [&] { return suite.time > 0 && result.processes >= deadline; }, attempt);
  for (Judged& judged : casebook.verdicts()) {
    const int test = std::stoi(judged.test.id);
    result.reruns[test] = casebook.find(judged.test.id)->reruns;
    result.tests.emplace(test, std::move(judged));
  }
  return result;
}

}  // namespace regraft::triage
