#include "dashboard/states.hpp"

#include <algorithm>
#include <array>

namespace regraft::dashboard {
namespace {

constexpr std::array<std::string_view, 9> kGravestFirst{"regression",  "conflict",    "undecided",
                                                        "interrupted", "preexisting", "running",
                                                        "passed",      "skipped",     "none"};

auto place_of(std::string_view style) { return std::ranges::find(kGravestFirst, style); }

State named(std::string_view word) { return {word, word}; }

State marked_if_adapted(State state, const store::BackportRow& backport) {
  static constexpr std::array<std::string_view, 6> kWords{
      "adapted, passed",  "adapted, regression",   "adapted, undecided",
      "adapted, running", "adapted, not verified", "adapted, partly verified"};
  if (!any_adapted(backport.items)) return state;
  const auto* word =
      std::ranges::find_if(kWords, [&](auto it) { return it.ends_with(state.word); });
  return {state.style, word == kWords.end() ? "adapted" : *word};
}

State verification_state(const store::BackportRow& backport) {
  if (!backport.run) return {"waiting", "not verified"};
  const State state = state_of(*backport.run);
  return backport.run->header.narrowed && state.word == name_of(Conclusion::kPassed)
             ? State{"waiting", "partly verified"}
             : state;
}

}  // namespace

State state_of(std::optional<Verdict> verdict) {
  return verdict ? named(name_of(*verdict)) : kNotRun;
}

State state_of(const Verification& run) {
  if (run.state == RunState::kFinished) return named(name_of(run.conclusion));
  return named(name_of(run.state));
}

State state_of(const PlatformResult& platform, bool running) {
  if (platform.coverage == Coverage::kLeftOut) return {"skipped", "left out"};
  if (platform.counts[Verdict::kRegression] > 0 && running) return named("regression");
  if (running) return kRunning;
  if (platform.conclusion != Conclusion::kPassed) return named(name_of(platform.conclusion));
  return {"passed", platform.coverage == Coverage::kBuildOnly ? "built" : "passed"};
}

State state_of(const store::BackportRow& backport) {
  switch (backport.status) {
    case BackportStatus::kPicked:
      return marked_if_adapted(verification_state(backport), backport);
    case BackportStatus::kWontFix:
      return {"skipped", "won't fix"};
    case BackportStatus::kClosed:
      return {"skipped", "closed"};
    case BackportStatus::kRetired:
      return {"skipped", "retired"};
    case BackportStatus::kUndone:
      return {"reverted", "undone"};
    default:
      return named(name_of(backport.status));
  }
}

State state_of(policy::HealthState health) {
  constexpr std::array kStyles{"regression", "preexisting", "undecided",
                               "running",    "none",        "passed"};
  return {kStyles.at(static_cast<std::size_t>(health)), name_of(health)};
}

State state_of(const BackportItem& item) {
  if (item.blame.is_culprit) return {"regression", "culprit"};
  if (!item.blame.what.empty()) return {"undecided", "suspect"};
  if (item.status == ItemStatus::kAdapted) return {"undecided", "adapted"};
  if (item.status == ItemStatus::kWontFix) return {"skipped", "won't fix"};
  const std::string_view name = name_of(item.status);
  if (item.status == ItemStatus::kPicked) return {"present", name};
  return {item.status == ItemStatus::kDropped ? "skipped" : name, name};
}

State graver(State left, State right) {
  return place_of(right.style) < place_of(left.style) ? right : left;
}

}  // namespace regraft::dashboard
