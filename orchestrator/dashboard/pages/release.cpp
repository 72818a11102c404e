// A release branch: whether it can ship, its batches, what it lacks, and its candidates.
#include "policy/release.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "base/text.hpp"
#include "dashboard/actions.hpp"
#include "dashboard/commands.hpp"
#include "dashboard/forms.hpp"
#include "dashboard/health_view.hpp"
#include "dashboard/pages/operations.hpp"
#include "dashboard/pages/pages.hpp"
#include "dashboard/section.hpp"
#include "dashboard/words.hpp"
#include "store/freezes.hpp"
#include "store/health.hpp"
#include "store/surveys.hpp"
#include "store/wanted_backports.hpp"

namespace regraft::dashboard {
namespace {

constexpr int kReleaseListSize = 25;

std::string why_missing(const Missing& row) {
  if (row.reason == MissingReason::kRequested) return row.evidence;
  return fmt::format("{} {}: {}", row.reason == MissingReason::kRevert ? "Reverts" : "Follows",
                     short_id(row.of.id), row.evidence);
}

View survey_view(const policy::Survey& survey) {
  return View()
      .set("checked", time_view(survey.checked_at))
      .set("tip", short_id(survey.tip))
      .set("trunk", clip(survey.trunk))
      .set("doubt", clip(policy::doubt_about(survey, now())));
}

View batch_of_release(store::BackportRow batch) {
  View view;
  view.set("name", clip(batch_name(batch.change_key)))
      .set("link", item_link("backports", batch.id))
      .set("state", state_view(state_of(batch)))
      .set("summary", describe(batch.items));
  std::ranges::stable_partition(batch.items, &BackportItem::needs_a_person);
  for (const BackportItem& item : batch.items | std::views::take(kReleaseListSize)) {
    view.add("items", item_view(item));
  }
  const auto rest = std::ssize(batch.items) - kReleaseListSize;
  return std::move(view.set("more_items", rest > 0 ? grouped(rest) : ""));
}

class ReleasePage {
 public:
  ReleasePage(const Request& request, std::string branch)
      : request_(request),
        database_(request.database),
        repo_(request.repository.name),
        branch_(std::move(branch)),
        surveys_(database_, repo_) {}

  View fill() && {
    page_.set("title", clip(branch_))
        .set("branch", branch_)
        .set("live", kIdleSeconds)
        .set("grid_link", request_.branch_link(branch_))
        .set("backports_link", request_.link("/backports").with("onto", branch_));
    if (const auto freeze = store::find_freeze(database_, repo_, branch_)) {
      page_.set("frozen", View()
                              .set("by", clip(freeze->by))
                              .set("reason", clip(freeze->reason))
                              .set("since", time_view(freeze->since)));
    }
    add_health();
    add_unlanded();
    add_lacks();
    add_survey_job();
    add_candidates();
    for (const auto& [kind, what] : policy::loose_ends(facts_, now())) {
      using enum policy::LooseEnd::Kind;
      page_.add("loose_ends", View()
                                  .set("style", kind == kUnsurveyed ? "undecided" : "conflict")
                                  .set("anchor", kind == kUnlanded ? "unlanded" : "lacks")
                                  .set("what", clip(what)));
    }
    return std::move(page_);
  }

 private:
  // Only its health says whether it can ship, as for `regraft health`.
  void add_health() {
    store::StoredSummaries summaries(database_);
    const ShownBranch shown(request_, branch_, summaries);
    const policy::BranchHealth& health = shown.health();
    facts_.tip = health.tip;
    page_.set("can_ship", health.state == policy::HealthState::kHealthy)
        .set("state", state_view(state_of(health.state)))
        .set("reason", clip(health.reason))
        .set("health", health_view(request_, shown, HealthDetail::kCommitsAndTests))
        .set("tip", short_id(health.tip));
  }

  // Closing a pull request settles nothing: the fix may land another way, or be forgotten.
  void add_unlanded() {
    struct Unlanded {
      State state;
      std::string what;
      Url link;
    };
    std::vector<Unlanded> all;
    for (const BackportStatus status : {BackportStatus::kConflict, BackportStatus::kUndone,
                                        BackportStatus::kClosed, BackportStatus::kPicked}) {
      for (const store::BackportRow& row : store::list_backport_rows(
               database_, {.repository = request_.repository.id, .onto = branch_, .status = status},
               -1)) {
        all.push_back({state_of(row), row.title, item_link("backports", row.id)});
        for (const CommitSummary& source : row.sources) {
          if (status == BackportStatus::kPicked) on_their_way_.emplace(source.id, row.id);
        }
        if (!batch_name(row.change_key).empty()) page_.add("batches", batch_of_release(row));
      }
    }
    for (const store::JobId id : store::untried_backport_jobs(database_, repo_, branch_)) {
      const store::Job job = store::find_job(database_, id).value();
      all.push_back({job_state(job.state), job.heading.summary, item_link("jobs", id)});
    }
    facts_.unlanded = all.size();
    const Section section(request_.url, "unlanded", kReleaseListSize);
    for (const auto& [state, what, link] : section.of(all)) {
      page_.add("unlanded",
                View().set("state", state_view(state)).set("what", clip(what)).set("link", link));
    }
    page_.set("unlanded_pager", section.pager(std::ssize(all)));
  }

  void add_lacks() {
    const std::vector<Missing> rows = surveys_.missing(branch_);
    facts_.lacking = rows.size();
    facts_.survey = surveys_.find(branch_, store::SurveyKind::kMissing);
    if (facts_.survey) page_.set("lacks_survey", survey_view(*facts_.survey));
    const Section section(request_.url, "lacks", kReleaseListSize);
    for (const Missing& row : section.of(rows)) {
      page_.add("lacks", offer(row.commit, row.applies, why_missing(row)));
    }
    page_.set("lacks_pager", section.pager(std::ssize(rows)))
        .set("missing_command", command("missing"));
  }

  void add_survey_job() {
    const auto job = store::find_job(database_, repo_, job::Survey{branch_});
    const bool is_active = job && job->is_active();
    page_.set("can_survey", offers_jobs(request_) && !is_active);
    if (is_active) page_.set("live", kLiveSeconds);
    if (is_active || (job && job->state == store::JobState::kFailed)) {
      page_.set("surveying", View()
                                 .set("style", job_state(job->state).style)
                                 .set("word", is_active ? "looking" : "the last look failed")
                                 .set("link", item_link("jobs", job->id)));
    }
  }

  void add_candidates() {
    const auto survey = surveys_.find(branch_, store::SurveyKind::kCandidates);
    const std::vector<Candidate> rows = surveys_.candidates(branch_);
    const Section section(request_.url, "candidates", kReleaseListSize);
    for (const Candidate& row : section.of(rows)) {
      std::string why = join(row.reasons, "; ");
      if (!row.doubts.empty()) why += (why.empty() ? "" : "; but ") + join(row.doubts, "; ");
      page_.add("candidates", offer(row.commit, row.applies, why));
    }
    page_.set("candidates_pager", section.pager(std::ssize(rows)));
    if (!survey) {
      page_.set("candidates_note", "Nobody has looked.")
          .set("candidates_command", command("candidates"));
      return;
    }
    page_.set("candidates_survey", survey_view(*survey));
    if (survey->unlisted == 0) return;
    const auto unlisted = static_cast<std::int64_t>(survey->unlisted);
    page_.set("candidates_note", "Trunk has " + amount(unlisted, "less likely commit") + ".")
        .set("candidates_command",
             fmt::format("{} --limit {}", command("candidates"), std::ssize(rows) + unlisted));
  }

  [[nodiscard]] View offer(const CommitSummary& commit, bool applies, std::string_view why) const {
    View view;
    view.set("commit", short_id(commit.id))
        .set("subject", clip(commit.subject))
        .set("fit", applies ? "applies" : "conflicts")
        .set("why", clip(why, 600));
    if (const auto backport = on_their_way_.find(commit.id); backport != on_their_way_.end()) {
      return std::move(view.set("on_its_way", item_link("backports", backport->second)));
    }
    if (!offers_jobs(request_)) return view;
    const auto link = [&](std::string_view form, const char* field) {
      return form_link(request_, form).with("branch", branch_).with(field, commit.id.hex());
    };
    view.set("backport_link", link("backport", "changes")).set("mark_link", link("mark", "change"));
    return view;
  }

  [[nodiscard]] std::string command(std::string_view name) const {
    return with_database(database_,
                         fmt::format("regraft {} --onto {}", name, shell_quote(branch_)));
  }

  const Request& request_;
  store::Database& database_;
  std::string repo_;
  std::string branch_;
  store::Surveys surveys_;
  policy::ReleaseFacts facts_;
  std::map<CommitId, store::RowId> on_their_way_;  // Commits, and the backports that hold them.
  View page_;
};

}  // namespace

View release_page(Request& request) {
  std::string branch = request.url.get("name");
  if (branch.empty() || request.repository.name.empty()) throw NotFound("branch");
  return ReleasePage(request, std::move(branch)).fill();
}

}  // namespace regraft::dashboard
