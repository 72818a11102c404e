#include "triage/odds.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace regraft::triage {
namespace {

constexpr double kPriorOdds = 0.002;
constexpr double kLogOddsLimit = 30;
constexpr double kNegligible = 25;  // A difference of logarithms past which a term adds nothing.
constexpr double kNever = -std::numeric_limits<double>::infinity();

// A failure rate and how much is believed of it, as logarithms: long tallies underflow otherwise.
struct Rate {
  Rate(double rate, double belief)
      : log_fail(std::log(rate)), log_pass(std::log1p(-rate)), log_belief(std::log(belief)) {}

  [[nodiscard]] double likelihood(Tally tally) const {
    const int passes = tally.runs - tally.failures;
    return (tally.failures > 0 ? tally.failures * log_fail : 0) +
           (passes > 0 ? passes * log_pass : 0);
  }

  double log_fail;
  double log_pass;
  double log_belief;
};

struct BaseRate {
  Rate shared;
  std::vector<Rate> worse;  // What head's rate may be if the change adds failures.
};

BaseRate base_rate(double rate, double belief) {
  BaseRate result{{rate, belief}, {}};
  if (rate == 1) return result;
  result.worse.emplace_back(1, 0.7);
  for (const double added : {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85}) {
    result.worse.emplace_back(1 - (1 - rate) * (1 - added), 0.3 / 8);
  }
  return result;
}

// Most tests never fail, a few always do, and the rates of the rest spread over four decades.
const std::vector<BaseRate>& base_rates() {
  static const std::vector<BaseRate> rates = [] {
    constexpr int kSteps = 25;
    std::vector<BaseRate> all{base_rate(0, 0.958), base_rate(1, 0.002)};
    const double ratio = std::pow(9550.0, 1 / (kSteps - 1.0));
    for (int step = 0; step < kSteps; ++step) {
      // High rates are measured sharply, and one between two steps must not look like a rise.
      const double rate = 0.0001 * std::pow(ratio, step);
      const int parts = rate > 0.12 ? 4 : 1;
      const double low = rate / std::sqrt(ratio);
      const double high = std::min(rate * std::sqrt(ratio), 1.0);
      for (int part = 0; part < parts; ++part) {
        all.push_back(
            base_rate(low * std::pow(high / low, (part + 0.5) / parts), 0.04 / kSteps / parts));
      }
    }
    return all;
  }();
  return rates;
}

// A sum of terms that are given as logarithms.
class LogSum {
 public:
  void add(double term) {
    if (term > scale_) {
      sum_ = sum_ * std::exp(scale_ - term) + 1;
      scale_ = term;
    } else if (term > scale_ - kNegligible) {
      sum_ += std::exp(term - scale_);
    }
  }
  [[nodiscard]] double log() const { return scale_ + std::log(sum_); }

 private:
  double scale_ = kNever;
  double sum_ = 0;
};

// Longer tallies would resolve rates more finely than the model holds them.
Tally shortened(Tally tally) {
  constexpr int kMostRuns = 400;
  if (tally.runs <= kMostRuns) return tally;
  const auto failures =
      static_cast<int>(std::lround(1.0 * tally.failures * kMostRuns / tally.runs));
  return {kMostRuns, std::clamp(failures, tally.failures > 0 ? 1 : 0,
                                kMostRuns - (tally.passes() > 0 ? 1 : 0))};
}

}  // namespace

double log_likelihood(double rate, Tally tally) { return Rate(rate, 1).likelihood(tally); }

bool is_worse(Tally head, Tally base, Tally history) {
  const bool streak = head.always_failed() && base.failures == 0;
  return base.passes() > 0 &&
         odds_head_is_worse(head, base, history) > (streak ? kStreakOdds : kBlameOdds);
}

double odds_head_is_worse(Tally head, Tally base, Tally history, double stale) {
  head = shortened(head);
  base = shortened(base);
  history = shortened(history);
  LogSum of_history;
  for (const BaseRate& rate : base_rates()) {
    of_history.add(rate.shared.log_belief + rate.shared.likelihood(history));
  }
  const double log_history = of_history.log();
  LogSum same;
  LogSum worse;
  for (const BaseRate& rate : base_rates()) {
    const double update =
        std::log(stale + (1 - stale) * std::exp(rate.shared.likelihood(history) - log_history));
    const double belief = rate.shared.log_belief + update + rate.shared.likelihood(base);
    same.add(belief + rate.shared.likelihood(head));
    for (const Rate& raised : rate.worse) {
      worse.add(belief + raised.log_belief + raised.likelihood(head));
    }
  }
  return std::exp(
      std::clamp(std::log(kPriorOdds) + worse.log() - same.log(), -kLogOddsLimit, kLogOddsLimit));
}

}  // namespace regraft::triage
