#include "triage/culprit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "triage/odds.hpp"

namespace regraft::triage {
namespace {

constexpr double kSure = 0.999;
constexpr double kPriorNoDifference = 0.1;

struct Believed {
  double rate;
  double belief;
};

// How often the test failed before the culprit, and the chance of failure that the culprit adds.
constexpr std::array<Believed, 6> kRatesBefore = {
    {{0, 0.96}, {0.01, 0.015}, {0.03, 0.01}, {0.1, 0.008}, {0.25, 0.005}, {0.5, 0.002}}};
constexpr std::array<Believed, 7> kRatesAdded = {
    {{1, 0.6}, {0.9, 0.04}, {0.7, 0.06}, {0.5, 0.08}, {0.3, 0.08}, {0.15, 0.08}, {0.05, 0.06}}};

// Culprits that no run can tell apart: those from one testable commit up to the next.
struct Group {
  std::size_t first;
  std::size_t last;
  double belief = 0;
};

// The first group is the good commit alone, and stands for "it failed so all along".
std::vector<Group> groups_of(const std::vector<Probe>& line) {
  std::vector<Group> groups{{0, 0}};
  for (std::size_t i = 1; i < line.size(); ++i) {
    if (i == 1 || !line[i - 1].untestable) groups.push_back({i, i});
    groups.back().last = i;
  }
  return groups;
}

// The chance of these attempts, in proportion, if the culprit lies between the two tallies.
double log_evidence(Tally before, Tally after) {
  std::vector<double> terms;
  for (const auto [rate, belief] : kRatesBefore) {
    for (const auto [added, added_belief] : kRatesAdded) {
      if (added < rate) continue;  // So small a rise could not be told from chance.
      terms.push_back(std::log(belief * added_belief) + log_likelihood(rate, before) +
                      log_likelihood(1 - (1 - rate) * (1 - added), after));
    }
  }
  const double most = *std::ranges::max_element(terms);
  double sum = 0;
  for (const double term : terms) sum += std::exp(term - most);
  return most + std::log(sum);
}

void weigh(std::vector<Group>& groups, const std::vector<Probe>& line) {
  Tally all;
  for (const Probe& probe : line) all = all + probe.tally;
  Tally before;
  double evidence = log_evidence(before, all);
  double most = -std::numeric_limits<double>::infinity();
  for (Group& group : groups) {
    const auto share =
        static_cast<double>(group.last - group.first + 1) / static_cast<double>(line.size() - 1);
    // A good end that cannot be tested is taken at the user's word.
    const double at_good = line.front().untestable ? 0 : kPriorNoDifference;
    group.belief = evidence + std::log(group.last == 0 ? at_good : share);
    most = std::max(most, group.belief);
    if (const Tally here = line[group.last].tally; here.runs > 0) {
      before = before + here;
      evidence = log_evidence(before, {all.runs - before.runs, all.failures - before.failures});
    }
  }
  double sum = 0;
  for (Group& group : groups) sum += group.belief = std::exp(group.belief - most);
  for (Group& group : groups) group.belief /= sum;
}

void add_candidates(SearchStep& step, std::vector<Group> groups) {
  std::ranges::stable_sort(groups,
                           [](const Group& a, const Group& b) { return a.belief > b.belief; });
  double covered = 0;
  for (const Group& group : groups) {
    if (covered >= kSure) break;
    covered += group.belief;
    if (group.last == 0) continue;
    step.confidence += group.belief;
    for (std::size_t i = group.first; i <= group.last; ++i) step.candidates.push_back(i);
  }
  std::ranges::sort(step.candidates);
}

// Building a commit is dear and running it cheap: stay until a bad one would probably have failed.
int runs_for_a_probe(const std::vector<Probe>& line) {
  Tally failing;
  for (const Probe& probe : line) {
    if (probe.tally.failures > 0) failing = failing + probe.tally;
  }
  if (failing.passes() == 0) return 1;
  const double rate = (failing.failures + 0.5) / (failing.runs + 1.0);
  return static_cast<int>(std::clamp(std::ceil(std::log(0.1) / std::log1p(-rate)), 1.0, 20.0));
}

}  // namespace

SearchStep next_search_step(const std::vector<Probe>& line) {
  std::vector<Group> groups = groups_of(line);
  weigh(groups, line);
  SearchStep step{.runs = runs_for_a_probe(line)};
  add_candidates(step, groups);

  const Group& best = *std::ranges::max_element(groups, {}, &Group::belief);
  if (best.last == 0 && best.belief >= 0.95) return {.state = SearchStep::State::kNoDifference};
  if (best.belief >= kSure) {
    step.state = SearchStep::State::kFound;
    return step;
  }
  // Probe where belief is split most evenly between "at or before" and "after".
  double below = 0;
  double least_imbalance = 1;
  for (std::size_t i = 0; i + 1 < groups.size(); ++i) {
    below += groups[i].belief;
    if (!line[groups[i].last].untestable && std::abs(below - 0.5) < least_imbalance) {
      least_imbalance = std::abs(below - 0.5);
      step.probe = groups[i].last;
    }
  }
  // A commit's rate means something only beside the bad end's, so that must be as well known.
  const Probe& bad = line.back();
  const Tally here = line[step.probe].tally;
  if (!bad.untestable && here.failures > 0 && here.passes() > 0 && bad.tally.runs < here.runs) {
    step.probe = line.size() - 1;
  }
  return step;
}

}  // namespace regraft::triage
