#include "dashboard/trend.hpp"

#include <cmath>
#include <numeric>

#include "triage/confidence.hpp"

namespace regraft::dashboard {
namespace {

// The log of how much better two rates must explain a series than one does.
constexpr double kDecisiveGain = 8;

Tally without(Tally whole, Tally part) {
  return {whole.runs - part.runs, whole.failures - part.failures};
}

double log_likelihood(Tally tally) {
  const auto term = [&](double count) {
    return count == 0 ? 0 : count * std::log(count / tally.runs);
  };
  return term(tally.failures) + term(tally.passes());
}

std::optional<Change> best_split(std::span<const Tally> series, std::size_t from) {
  const Tally whole = std::accumulate(series.begin() + std::ptrdiff_t(from), series.end(), Tally{});
  std::optional<Change> best;
  double best_fit = log_likelihood(whole) + kDecisiveGain;
  Tally before;
  for (std::size_t at = from; at < series.size(); before = before + series[at++]) {
    const Tally after = without(whole, before);
    const double fit = log_likelihood(before) + log_likelihood(after);
    if (series[at].runs == 0 || fit <= best_fit) continue;
    best_fit = fit;
    best = {at, before, after};
  }
  return best;
}

}  // namespace

std::optional<Change> find_change(std::span<const Tally> series) {
  // A short spell of failures in a long history shows no single split, so shorter ends are tried.
  std::optional<Change> latest;
  for (std::size_t length = series.size(); length >= 2; length = length * 3 / 4) {
    std::size_t from = series.size() - length;
    if (latest && latest->at > from) from = latest->at;
    while (const std::optional<Change> change = best_split(series, from)) {
      latest = change;
      from = change->at;
    }
  }
  return latest;
}

std::optional<Gathering> find_gathering(const std::vector<Group>& groups) {
  Tally whole;
  for (const Group& group : groups) whole = whole + group.tally;
  std::optional<Gathering> best;
  double widest = 0;
  for (const Group& group : groups) {
    const Tally elsewhere = without(whole, group.tally);
    if (elsewhere.runs == 0 || group.tally.failures < 3) continue;
    const double gap =
        triage::wilson_interval(group.tally).low - triage::wilson_interval(elsewhere).high;
    if (gap <= widest) continue;
    widest = gap;
    best = {group, elsewhere};
  }
  return best;
}

}  // namespace regraft::dashboard
