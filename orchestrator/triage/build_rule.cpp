#include "triage/build_rule.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/text.hpp"
#include "triage/odds.hpp"

namespace regraft::triage {
namespace {

constexpr int kFewestRebuilds = 2;  // What a compiler's error takes.
constexpr int kMostRebuilds = 30;
constexpr int kBuildsToGiveUp = 3;  // Failures on each side, with no success on either.
// A race in head's build fails now and then, so one success does not clear an unexplained failure.
constexpr int kSuccessesPerFailure = 2;

bool is_by_chance(std::string_view message) {
  static const RE2 kWords(
      R"((?i)curl: \(\d+\)|connection (reset|refused|timed out|closed|aborted)|network is unreach|)"
      R"(could(n't| not) resolve|name resolution|failed to (connect|download|fetch)|early EOF|)"
      R"(read timed out|bad gateway|service unavailable|too many requests|no space left|)"
      R"(out of memory|cannot allocate memory|killed signal|internal compiler error)",
      RE2::Latin1);
  return RE2::PartialMatch({message.data(), message.size()}, kWords);
}

// What a compiler, a linker or a reader of the build's scripts says of the source itself. A missing
// file is not among that: another step may have been about to make it.
std::set<std::string> source_errors(std::string_view message) {
  static const RE2 kError(
      R"(([^\s/]+(?::\d+(?::\d+)?|\(\d+(?:,\d+)?\)) ?: error\b.*|)"
      R"((?:undefined reference to|undefined symbol:|multiple definition of) .*|)"
      R"(\d: [\w.]\S*(?:\.sh|\.py|configure): Permission denied|\d: [Ss]yntax error\b.*|)"
      R"(\d: \*\*\* missing separator.*|Parse error\. .*|Unknown CMake command .*|)"
      R"(^(?:Syntax|Indentation)Error: .*|^error\[E\d+\]: .*))",
      RE2::Latin1);
  static const RE2 kMissing("(?i)no such file|not found|cannot open|can't open", RE2::Latin1);
  std::set<std::string> errors;
  for (const std::string_view line : split_lines(message)) {
    std::string error;
    if (RE2::PartialMatch({line.data(), line.size()}, kError, &error) &&
        !RE2::PartialMatch(error, kMissing)) {
      errors.insert(std::move(error));
    }
  }
  return errors;
}

bool has_broken_source(const Builds& side) {
  return side.tally.always_failed() && !side.errors.empty();
}

bool head_is_cleared(const Builds& head, const Builds& base) {
  const int unexplained = head.tally.failures - head.by_chance - base.tally.failures;
  return !head.last_failed && head.tally.passes() >= kSuccessesPerFailure * unexplained;
}

BuildDecision decide_build(const Builds& head, const Builds& base) {
  const std::string counts =
      fmt::format("{} of {} builds failed on head, and {} of {} on base", head.tally.failures,
                  head.tally.runs, base.tally.failures, base.tally.runs);
  if (head.runner_failed || base.runner_failed) {
    return {Verdict::kInfrastructure, "The runner failed during the build."};
  }
  if (head_is_cleared(head, base)) {
    return {Verdict::kFlaky, fmt::format("Head built when it was tried again: {}.", counts)};
  }
  const bool repeats = has_broken_source(head) && head.tally.runs > 1 && base.tally.always_passed();
  if (repeats || is_worse(head.tally, base.tally)) {
    return {Verdict::kRegression, head.tally.always_failed()
                                      ? "Head does not build, and base does."
                                      : fmt::format("Head's build is unreliable: {}.", counts)};
  }
  // The sides take turns, so that an outage strikes both.
  const Side next =
      head.last_failed && base.tally.runs < head.tally.runs ? Side::kBase : Side::kHead;
  if (head.tally.always_failed() && base.tally.always_failed()) {
    BuildDecision neither{Verdict::kInconclusive, "Neither head nor base builds."};
    const bool certain = has_broken_source(head) && has_broken_source(base);
    if (!certain && base.tally.runs < kBuildsToGiveUp) neither.next = next;
    return neither;
  }
  return {Verdict::kInconclusive,
          fmt::format("The budget ran out before the odds were decisive: {}.", counts), next};
}

}  // namespace

void Builds::add(const std::optional<Attempt>& failure) {
  last_failed = failure.has_value();
  tally.add(last_failed);
  if (!failure) return;
  runner_failed = runner_failed || failure->result.outcome == Outcome::kInfrastructure;
  std::set<std::string> found;
  if (is_by_chance(failure->result.message)) {
    ++by_chance;
  } else {
    found = source_errors(failure->result.message);
  }
  if (tally.failures > 1) {
    std::erase_if(found, [&](const std::string& error) { return !errors.contains(error); });
  }
  errors = std::move(found);
}

bool is_worth_building_again(const Builds& side) {
  if (!side.last_failed || has_broken_source(side)) return false;
  // Downloads fail in more words than can be listed, so any other failure gets a second try.
  return side.tally.runs < (side.by_chance > 0 ? kBuildsToGiveUp : 2);
}

BuildDecision judge_build(const Builds& head, const Builds& base, int max_reruns) {
  BuildDecision decision = decide_build(head, base);
  const int rebuilds = head.tally.runs + base.tally.runs - 1;
  if (rebuilds >= std::clamp(max_reruns, kFewestRebuilds, kMostRebuilds)) decision.next.reset();
  return decision;
}

}  // namespace regraft::triage
