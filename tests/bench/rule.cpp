// Simulates the sequential rule beside three retries and Chromium's rule.
//
//   bench_rule [RATES.csv [DRAWS]]
//
// RATES.csv has a heading, and then a flaky test's failure rate in the last column of each line.
// Without it, rates are interpolated between quantiles of the 811 flaky tests that FlakeFlagger
// measured (Alshammari, Morris, Hilton and Bell, ICSE 2021). Exits 1 when a target is missed.
#include <fmt/core.h>

#include <array>
#include <cmath>
#include <fstream>
#include <functional>
#include <string>
#include <vector>

#include "../triage/simulation.hpp"

namespace {

using regraft::Verdict;
using regraft::triage::draw_failure;
using regraft::triage::Simulated;
using regraft::triage::SimulatedTest;
using Random = std::mt19937_64;

std::vector<double> interpolated_rates() {
  constexpr std::array<std::pair<double, double>, 7> kQuantiles = {{{0, 0.0001},
                                                                    {0.25, 0.0004},
                                                                    {0.5, 0.0071},
                                                                    {0.75, 0.166},
                                                                    {0.9, 0.554},
                                                                    {0.99, 0.7},
                                                                    {1, 0.885}}};
  std::vector<double> rates;
  for (std::size_t i = 1; i < kQuantiles.size(); ++i) {
    const auto [from, low] = kQuantiles.at(i - 1);
    const auto [to, high] = kQuantiles.at(i);
    const int count = static_cast<int>(std::lround((to - from) * 800));
    for (int n = 0; n < count; ++n) rates.push_back(low * std::pow(high / low, (n + 0.5) / count));
  }
  return rates;
}

std::vector<double> read_rates(const std::string& path) {
  std::ifstream file(path);
  std::vector<double> rates;
  std::string line;
  std::getline(file, line);
  while (std::getline(file, line)) rates.push_back(std::stod(line.substr(line.rfind(',') + 1)));
  return rates;
}

// Any pass in three retries excuses the failure.
Simulated retry_three(const SimulatedTest& test, Random& random) {
  for (int retry = 1; retry <= 3; ++retry) {
    if (!draw_failure(test.head_rate, random)) return {Verdict::kFlaky, retry};
  }
  return {Verdict::kRegression, 3};
}

// Repeat, then run without the change; only fail, fail, pass is blamed.
Simulated chromium(const SimulatedTest& test, Random& random) {
  if (!draw_failure(test.head_rate, random)) return {Verdict::kFlaky, 1};
  return {draw_failure(test.base_rate, random) ? Verdict::kPreexisting : Verdict::kRegression, 2};
}

struct Figures {
  double blamed = 0;  // Percentages.
  double undecided = 0;
  double reruns = 0;
};

struct Scenario {
  const char* truth;
  int draws;
  std::function<SimulatedTest(Random&)> draw;
};

Figures measure(const Scenario& scenario, Simulated (*rule)(const SimulatedTest&, Random&),
                int stored_runs) {
  Random random(1);  // NOLINT(cert-msc*): the figures are meant to repeat.
  Figures figures;
  for (int n = 0; n < scenario.draws; ++n) {
    SimulatedTest test = scenario.draw(random);
    test.stored_runs = stored_runs;
    const Simulated result = rule(test, random);
    if (result.verdict == Verdict::kRegression) figures.blamed += 100.0 / scenario.draws;
    if (result.verdict == Verdict::kInconclusive) figures.undecided += 100.0 / scenario.draws;
    figures.reruns += static_cast<double>(result.reruns) / scenario.draws;
  }
  return figures;
}

// Prints one row, and returns the figures of the rule with history.
Figures report(const Scenario& scenario) {
  const std::array all = {measure(scenario, retry_three, 0), measure(scenario, chromium, 0),
                          measure(scenario, regraft::triage::simulate, 0),
                          measure(scenario, regraft::triage::simulate, 50)};
  fmt::print("| {} ({} draws) |", scenario.truth, scenario.draws);
  for (const Figures& figures : all) {
    fmt::print(" {:.3f}% / {:.2f}% / {:.2f} |", figures.blamed, figures.undecided, figures.reruns);
  }
  fmt::print("\n");
  return all.back();
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const std::vector<double> rates =
      arguments.empty() ? interpolated_rates() : read_rates(arguments[0]);
  const int draws = arguments.size() > 1 ? std::stoi(arguments[1]) : 100'000;
  if (rates.empty() || draws < 50) {
    fmt::print(stderr,
               "usage: bench_rule [RATES.csv [DRAWS]], with some rates and 50 draws or more\n");
    return 2;
  }
  std::discrete_distribution<std::size_t> by_rate(rates.begin(), rates.end());
  const auto weighted = [&](Random& random) { return rates[by_rate(random)]; };
  const auto even = [&](Random& random) { return rates[random() % rates.size()]; };
  const auto fixed = [](double head, double base) {
    return [=](Random&) { return SimulatedTest{head, base}; };
  };

  fmt::print(
      "Cells: called a regression / undecided / mean reruns.\n\n"
      "| Truth | Three retries | Chromium | Regraft | Regraft, 50 stored runs |\n"
      "|---|---|---|---|---|\n");
  const Figures flaky = report({"Equally flaky on both", draws, [&](Random& random) {
                                  const double rate = weighted(random);
                                  return SimulatedTest{rate, rate};
                                }});
  const int few = draws / 50;
  report({"Head always fails, base never", 1, fixed(1, 0)});
  report({"Head fails 50%, base never", few, fixed(0.5, 0)});
  report({"Head fails 30%, base never", few, fixed(0.3, 0)});
  const Figures evenly = report({"Flaky on base, head always fails; rates drawn evenly", few,
                                 [&](Random& random) { return SimulatedTest{1, even(random)}; }});
  const Figures in_proportion =
      report({"The same, drawn in proportion to the rate", few,
              [&](Random& random) { return SimulatedTest{1, weighted(random)}; }});
  report({"Both always fail", 1, fixed(1, 1)});

  const bool met = flaky.blamed <= 0.05 && flaky.reruns <= 4 && evenly.blamed >= 95 &&
                   in_proportion.blamed >= 95;
  fmt::print("\nTargets with history: {}\n", met ? "met" : "MISSED");
  return met ? 0 : 1;
}
