#include "policy/promises.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace regraft::policy {

using Shown = CommitStatus::State;

std::string Promises::first_broken() {
  check_branch();
  for (const PullNumber number : kIntoBranch) check_pull(number);
  check_requests();
  return broken_;
}

void Promises::check_branch() {
  if (forge_.tip == CommitId("0")) return;
  const auto shown = service_.shown(forge_.tip);
  const bool is_spoilt = std::ranges::count(spoilt, forge_.tip, &CommitPair::first) > 0;
  if (shown == Shown::kError && is_spoilt) return;
  expect(shown == Shown::kSuccess || shown == Shown::kFailure, "unanswered: the branch's tip");
  expect((forge_.bugs.at(forge_.tip) & ~reported) == 0,
         "hidden: no run named a regression of the branch");
}

void Promises::check_pull(PullNumber number) {
  const SimulatedPull& pull = forge_.pulls.at(number);
  const auto shown = service_.shown(pull.head);
  const std::string said = service_.said(number, Section::kVerdict);
  const auto approval = approved_now.find(number);
  const bool is_approved = approval != approved_now.end() && approval->second == pull.head;
  if (!pull.open) return;
  // An approval may or may not outlive a closing that was seen after it.
  const bool may_be_approved = ever_approved.contains(pull.head) && shown != Shown::kPending;
  if (number == kOutsiders && !is_approved && !may_be_approved) {
    expect(shown == Shown::kPending, "unapproved: an outsider's commit has a verdict");
    awaiting_approval_ = pull.head;
    return;
  }
  if (shown == Shown::kError &&
      (cancelled.contains(pull.head) || spoilt.contains({pull.head, forge_.tip}))) {
    return;
  }
  expect(shown == Shown::kSuccess || shown == Shown::kFailure,
         fmt::format("unanswered: #{} says {}", number, said));
  const bool fails = forge_.is_broken(pull.head, forge_.tip) && !waived.contains(pull.head);
  expect(shown == (fails ? Shown::kFailure : Shown::kSuccess),
         fmt::format("hidden: #{} does not show what merging it would do", number));
}

void Promises::check_requests() {
  for (const auto& [commit, bugs] : forge_.bugs) {
    expect(service_.shown(commit) != Shown::kPending || commit == awaiting_approval_,
           fmt::format("unanswered: {} stays pending", commit));
  }
  for (const auto& [place, asks] : asking) {
    const std::string said = service_.said(place, Section::kBackport);
    const bool is_owed = contains(said, "once the change lands") || contains(said, "held up");
    if (asks) {
      expect(forge_.merged ? contains(said, "Backported") : !said.empty(),
             fmt::format("unanswered: the request on #{} says {}", place, said));
    } else if (place != kSource) {
      expect(!is_owed, fmt::format("unanswered: the cancel on #{} found nothing", place));
    }
  }
}

}  // namespace regraft::policy
