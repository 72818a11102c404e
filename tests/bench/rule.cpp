// Measures how often the rule blames the wrong side, with the real casebook and order of attempts.
//
//   bench_rule [test_results.csv [DRAWS]]
//
// The file is FlakeFlagger's (Alshammari, Morris, Hilton and Bell, ICSE 2021), as published. With
// "-" or nothing, rates are interpolated between quantiles of its 811 flaky tests. Exits 1 when a
// target is missed.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <functional>
#include <string>
#include <vector>

#include "../triage/simulation.hpp"
#include "base/text.hpp"

namespace {

using regraft::Outcome;
using regraft::Verdict;
namespace triage = regraft::triage;
using triage::chance;
using triage::Random;

constexpr int kMany = 100;
constexpr int kStoredRuns = 50;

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

// The failure rates of the tests that both failed and passed. None if this is another file.
std::vector<double> read_rates(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  if (!line.starts_with("Project,Test,IsFlaky,NumFailingRuns,NumPassingRuns,")) return {};
  std::vector<double> rates;
  while (std::getline(file, line)) {
    const auto fields = regraft::split(line, ',');
    if (fields.size() < 5) continue;
    const auto failed = static_cast<double>(regraft::parse_integer(fields[3]).value_or(0));
    const auto passed = static_cast<double>(regraft::parse_integer(fields[4]).value_or(0));
    if (failed > 0 && passed > 0) rates.push_back(failed / (failed + passed));
  }
  return rates;
}

// A test, whose failure rates hold during a spell. Outside one it passes.
struct Rates {
  double head = 0;
  double base = 0;
  double stored = base;  // On the days of its history.
  bool needs_suite = false;
};

// Spells take a fifth of all processes, whichever side those run. Their lengths are geometric.
struct Spells {
  double length = 0;    // The mean, in processes. With 0 there is one endless spell.
  bool shared = false;  // By all tests.

  [[nodiscard]] bool goes_on(bool in_spell, Random& random) const {
    return length == 0 || chance(in_spell ? 1 - 1 / length : 0.25 / length, random);
  }
};

struct Scenario {
  const char* truth;
  std::function<Rates(Random&)> draw;
  Spells spells{};
};

struct Figures {
  int tests = 0;
  int blamed = 0;
  int undecided = 0;
  int reruns = 0;

  [[nodiscard]] double percent(int count) const { return 100.0 * count / tests; }
  [[nodiscard]] double mean_reruns() const { return 1.0 * reruns / tests; }
};

// One run, in which `count` tests fail their first attempt on head and one more always passes.
void run_once(const Scenario& scenario, int count, bool has_history, Random& random,
              Figures& figures) {
  std::vector<Rates> rates(static_cast<std::size_t>(count));
  std::ranges::generate(rates, [&] { return scenario.draw(random); });
  std::vector<bool> in_spell(scenario.spells.shared ? 1 : rates.size(), true);
  int process = 0;
  triage::SimulatedSuite suite{.size = count + 1};
  suite.on_process = [&] {
    if (process++ == 0) return;
    for (auto&& spell : in_spell) spell = scenario.spells.goes_on(spell, random);
  };
  suite.play = [&](int test, triage::Rerun where) {
    if (test == count || process == 1) return triage::failing_if(test != count);
    const auto index = static_cast<std::size_t>(test);
    const Rates& rate = rates[index];
    return triage::failing_if(
        in_spell[index % in_spell.size()] &&
        (!rate.needs_suite || where.setting == triage::Setting::kBatch) &&
        chance(where.subject == triage::Subject::kHead ? rate.head : rate.base, random));
  };
  if (has_history) {
    suite.recorded = rates.front().stored < 1 ? Outcome::kPassed : Outcome::kFailed;
    suite.history = [&](int test) {
      triage::History history;
      for (int run = 0; run < kStoredRuns; ++run) {
        const bool failed = chance(rates.at(static_cast<std::size_t>(test)).stored, random);
        ++(failed ? history.failures[""] : history.passes);
      }
      return history;
    };
  }
  const triage::Simulated result = triage::simulate(suite);
  for (int test = 0; test < count; ++test) {
    ++figures.tests;
    figures.blamed += result.verdict(test) == Verdict::kRegression ? 1 : 0;
    figures.undecided += result.verdict(test) == Verdict::kInconclusive ? 1 : 0;
    figures.reruns += result.reruns.at(test);
  }
}

struct Range {
  double least_blamed = 100;
  double most_blamed = 0;
  double most_reruns = 0;
};

// Prints one row.
Range report(const Scenario& scenario, int draws) {
  Range range;
  fmt::print("| {} |", scenario.truth);
  for (const int count : {1, kMany}) {
    for (const bool has_history : {false, true}) {
      Random random(1);  // NOLINT(cert-msc*): the figures are meant to repeat.
      Figures figures;
      while (figures.tests < draws) run_once(scenario, count, has_history, random, figures);
      const double blamed = figures.percent(figures.blamed);
      fmt::print(" {:.{}f} / {:.1f} / {:.1f} |", blamed, blamed < 10 ? 2 : 1,
                 figures.percent(figures.undecided), figures.mean_reruns());
      range = {std::min(range.least_blamed, blamed), std::max(range.most_blamed, blamed),
               std::max(range.most_reruns, figures.mean_reruns())};
    }
  }
  fmt::print("\n");
  return range;
}

auto always(Rates rates) {
  return [=](Random&) { return rates; };
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const std::vector<double> rates =
      arguments.empty() || arguments[0] == "-" ? interpolated_rates() : read_rates(arguments[0]);
  const int draws = arguments.size() > 1 ? std::stoi(arguments[1]) : 20'000;
  if (rates.empty() || draws < kMany) {
    fmt::print(stderr,
               "usage: bench_rule [FlakeFlagger's test_results.csv [DRAWS, 100 or more]]\n");
    return 2;
  }
  std::discrete_distribution<std::size_t> by_rate(rates.begin(), rates.end());
  const auto flaky = [&](Random& random) {
    const double rate = rates[by_rate(random)];
    return Rates{rate, rate};
  };
  const std::vector<Scenario> innocent = {
      {"Equally flaky, independent draws", flaky},
      {"Both fail 20% after a calm past", always({0.2, 0.2, 0})},
      {"Both fail 50% after a calm past", always({0.5, 0.5, 0})},
      {"Bursts of 3 processes", always({1, 1, 0}), {3}},
      {"Bursts of 10 processes", always({1, 1, 0}), {10}},
      {"Bursts of 10 that fail half the attempts", always({0.5, 0.5, 0}), {10}},
      {"The machine spoils one process in five", always({0.8, 0.8, 0}), {1.25, true}},
      {"The same in bursts of 10", always({0.8, 0.8, 0}), {10, true}},
      {"Both fail 30%, only among the suite", always({0.3, 0.3, 0, true})},
  };
  fmt::print(
      "Cells: % called a regression / % undecided / mean reruns.\n\n"
      "| Truth | Lone test | Lone, with history | Among {0} | Among {0}, with history |\n"
      "|---|---|---|---|---|\n",
      kMany);
  double worst = 0;
  for (const Scenario& each : innocent) worst = std::max(worst, report(each, draws).most_blamed);
  const int few = draws / 10;
  const Range certain = report({"Head always fails, base never", always({1, 0})}, 1);
  report({"Head fails 50%, base never", always({0.5, 0})}, few);
  const Range intermittent = report({"Head fails 30%, base never", always({0.3, 0})}, few);
  report({"Head fails 50%, only among the suite", always({0.5, 0, 0, true})}, few);
  report({"Flaky on base, head always fails",
          [&](Random& random) { return Rates{1, flaky(random).base}; }},
         few);
  report({"Both always fail", always({1, 1})}, 1);

  const bool met = worst <= 0.3 && intermittent.least_blamed >= 85 && certain.least_blamed == 100 &&
                   certain.most_reruns <= 12;
  fmt::print("\nWrong blames in the worst row: {:.2f}%. Targets: {}\n", worst,
             met ? "met" : "MISSED");
  return met ? 0 : 1;
}
