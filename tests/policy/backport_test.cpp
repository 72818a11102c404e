// Requests for one backport, and the pull requests that finish it.

#include "policy/backport.hpp"

#include <gtest/gtest.h>

#include "base/text.hpp"
#include "policy/backport_record.hpp"
#include "policy/service_model.hpp"

namespace regraft::policy {
namespace {

const BackportEvent kLabel = LabelSeen{{1, "backport rel", "ann", 100}};
const BackportEvent kRelabel = LabelSeen{{1, "backport rel", "ann", 300}};
const BackportEvent kUnlabel = LabelRemoved{1, "backport rel"};

BackportEvent ask_on(PullNumber place, bool with_prerequisites = false) {
  return BackportAsked{{place, "", "bob", 200, with_prerequisites}};
}

BackportEvent picked(Ticket ticket) { return BackportTried{ticket, 7, "Backported", true}; }

struct BackportStory {
  const char* name;
  std::vector<BackportEvent> events;
  bool is_queued;         // After the last event. The job ends after each `picked`.
  const char* on_first;   // A part of what #1 is told; empty for nothing.
  const char* on_second;  // The same for #2.
};

TEST(BackportRequests, EachIsAnsweredAndWithdrawnWhereItWasMade) {
  const std::vector<BackportStory> stories = {
      {"both hear", {kLabel, ask_on(2), picked(2)}, false, "Backported", "Backported"},
      {"both wait", {kLabel, ask_on(2), ChangeNotLanded{2}}, true, "once the", "once the"},
      {"the first cancels",
       {kLabel, ask_on(2), BackportCancelled{1}},
       true,
       "still asked for in #2",
       ""},
      {"and hears no more",
       {kLabel, ask_on(2), BackportCancelled{1}, picked(3)},
       false,
       "withdrawn",
       "Backported"},
      {"both cancel",
       {kLabel, ask_on(2), BackportCancelled{2}, BackportCancelled{1}},
       false,
       "Not backported",
       "withdrawn"},
      {"the API cancels all",
       {kLabel, ask_on(2), BackportCancelled{}},
       false,
       "cancelled",
       "cancelled"},
      {"a cancel elsewhere", {kLabel, BackportCancelled{2}}, true, "", ""},
      {"a comment outlives the label", {kLabel, ask_on(1), kUnlabel}, true, "", ""},
      {"a label is withdrawn", {kLabel, kUnlabel}, false, "label was removed", ""},
      {"and asks anew", {kLabel, picked(1), kUnlabel, kLabel}, true, "Backported", ""},
      {"what was made stays said",
       {ask_on(1), picked(1), ask_on(1), BackportCancelled{1}},
       false,
       "Backported",
       ""},
      {"a label asks once", {kLabel, picked(1), kLabel}, false, "Backported", ""},
      {"also once cancelled", {kLabel, BackportCancelled{1}, kLabel}, false, "cancelled", ""},
      {"its removal was missed",
       {kLabel, BackportFailed{1, {"no", true}}, kRelabel},
       true,
       "failed",
       ""},
      {"which asks once too",
       {kLabel, kRelabel, picked(2), kRelabel, kLabel},
       false,
       "Backported",
       ""},
      {"or older than an answer", {ask_on(1), picked(1), kLabel}, false, "Backported", ""},
      {"a reader's label",
       {LabelSeen{{1, "backport rel", "eve"}, false}},
       false,
       "write permission",
       ""},
      {"a cancel comes too late",
       {kLabel, BackportCancelled{1}, picked(1)},
       false,
       "Backported",
       ""},
      {"an old job answers nothing new",
       {kLabel, ask_on(2), BackportFailed{1, {"no", true}}},
       true,
       "",
       ""},
      {"a failure",
       {kLabel, ask_on(2), BackportFailed{2, {"no", true}}, ChangeMayHaveLanded{}},
       false,
       "failed",
       "failed"},
      {"a retry", {kLabel, BackportCancelled{1}, BackportRetried{1}}, true, "cancelled", ""},
      {"asking again keeps the link",
       {kLabel, picked(1), ConflictResolved{9}, ask_on(2), BackportTried{2, 7, "Has it"}},
       false,
       "in #9",
       "Has it"},
      {"a resolution",
       {kLabel, ask_on(2), picked(2), ConflictResolved{9}},
       false,
       "in #9",
       "in #9"}};
  for (const BackportStory& story : stories) {
    ServiceModel service;
    for (const BackportEvent& event : story.events) {
      const bool was_wanted = is_current(service.wanted(), service.wanted().ticket);
      service.submit(event);
      if (was_wanted && !is_current(service.wanted(), service.wanted().ticket) &&
          (std::holds_alternative<BackportTried>(event) ||
           std::holds_alternative<BackportFailed>(event))) {
        service.jobs.begin()->second.finish(ModelJob::State::kEnded);
      }
    }
    const bool is_queued =
        !service.jobs.empty() && service.jobs.begin()->second.state == ModelJob::State::kQueued;
    EXPECT_EQ(is_queued, story.is_queued) << story.name;
    for (const auto& [place, part] : {std::pair{1, story.on_first}, {2, story.on_second}}) {
      const std::string said = service.said(place, Section::kBackport);
      EXPECT_TRUE(*part == 0 ? said.empty() : contains(said, part)) << story.name << ": " << said;
    }
  }
}

TEST(BackportRequests, TheJobHasTheOptionsOfThoseThatStand) {
  ServiceModel service;
  const auto queued = [&] { return std::get<job::Backport>(service.jobs.begin()->second.payload); };
  service.submit(ask_on(2, true));
  service.submit(kLabel);
  EXPECT_TRUE(queued().order.with_prerequisites);
  EXPECT_EQ(queued().requested_by, "bob");
  service.submit(BackportCancelled{2});
  EXPECT_FALSE(queued().order.with_prerequisites);
  EXPECT_EQ(queued().requested_by, "ann");
}

TEST(BackportRecords, FollowThePullRequestThatFinishesThem) {
  using enum BackportStatus;
  using PullState = TargetPullRequestSeen::State;
  constexpr PullState kOpen = PullState::kOpen;
  constexpr PullState kMerged = PullState::kMerged;
  const PullRequestHead head{9, CommitId("f00d")};
  struct Row {
    const char* name;
    BackportStatus before;
    std::optional<PullNumber> linked;
    TargetPullRequestSeen seen;
    BackportStatus after;
    std::optional<PullNumber> linked_after;
  };
  const std::vector<Row> rows = {
      {"our own commands", kConflict, {}, {head, kOpen, true, "backport/rel/pr-1"}, kPicked, 9},
      {"with dashes", kConflict, {}, {head, kOpen, true, "backport-rel-pr-1"}, kPicked, 9},
      {"seen only once merged",
       kConflict,
       {},
       {head, kMerged, true, "backport/rel/pr-1"},
       kLanded,
       9},
      {"squashed", kPicked, 9, {head, kMerged}, kLanded, 9},
      {"by hand, with -x",
       kConflict,
       {},
       {head, kOpen, true, "fix", "", {"aaaaaaa", "bbbbbbbb"}},
       kPicked,
       9},
      {"only a part of it",
       kConflict,
       {},
       {head, kMerged, true, "fix", "", {"aaaaaaa"}},
       kConflict,
       {}},
      {"another change", kConflict, {}, {head, kMerged, true, "backport/rel/pr-12"}, kConflict, {}},
      {"an outsider's word",
       kConflict,
       {},
       {head, kOpen, false, "backport/rel/pr-1"},
       kConflict,
       {}},
      {"an abandoned try",
       kConflict,
       {},
       {head, PullState::kClosed, true, "backport/rel/pr-1"},
       kConflict,
       {}},
      {"merged, then reverted", kConflict, 9, {head, kMerged, true, "", "", {}, -1}, kConflict, 9},
      {"merged since it was tried", kConflict, 9, {head, kMerged}, kLanded, 9},
      {"merged as its run began", kPicked, 9, {head, kMerged, true, "", "", {}, -1}, kLanded, 9},
      {"closed", kPicked, 9, {head, PullState::kClosed}, kClosed, 9},
      {"reopened", kClosed, 9, {head, kOpen}, kPicked, 9},
      {"landed by a bot", kLanded, 9, {head, PullState::kClosed}, kLanded, 9}};
  for (const Row& row : rows) {
    const BackportRecord before{
        5, row.before, "pr-1", "rel", {CommitId("aaaaaaaa"), CommitId("bbbbbbbb")}, row.linked};
    const auto [after, actions] = reconcile(before, row.seen);
    EXPECT_EQ(after.status, row.after) << row.name;
    EXPECT_EQ(after.pull_request, row.linked_after) << row.name;
    EXPECT_EQ(std::ssize(actions), (row.after != row.before) + (row.linked_after != row.linked))
        << row.name;
    EXPECT_TRUE(reconcile(after, row.seen).actions.empty()) << row.name;
  }
}

}  // namespace
}  // namespace regraft::policy
