// One run: its platforms, what it left out, each verdict's evidence, and its logs.
#include <algorithm>
#include <map>

#include "dashboard/commands.hpp"
#include "dashboard/pages/pages.hpp"
#include "dashboard/pages/verdicts.hpp"
#include "dashboard/rulings.hpp"
#include "dashboard/section.hpp"
#include "dashboard/words.hpp"
#include "store/browse/evidence.hpp"
#include "store/placement.hpp"

namespace regraft::dashboard {
namespace {

constexpr int kVerdictsShown = 25;
constexpr int kPassesShown = 100;
constexpr int kUnjudgedShown = 100;
constexpr int kLogsShown = 60;
constexpr int kOmissionsShown = 100;

void add_passes(View& page, const Request& request, RunId run, const store::VerdictFilter& filter) {
  auto passes = store::list_passes(request.database, run, filter, kPassesShown + 1);
  const bool more = trim_to_page(passes, kPassesShown);
  add_pager(page, request, more ? std::to_string(filter.offset + kPassesShown) : "");
  for (const store::PassRow& pass : passes) {
    View row = View()
                   .set("link", item_link("tests", pass.test))
                   .set("name", clip(pass.name))
                   .set("platform", clip(pass.platform))
                   .set("emulated", pass.emulated)
                   .set("took", format_duration(pass.duration));
    add_rulings(row, store::rulings_of(request.database, pass.test, pass.platform, 0));
    page.add("passes", std::move(row));
  }
}

void add_verdicts(View& page, const Request& request, const Verification& run,
                  const store::VerdictFilter& filter, const std::vector<BatchId>& logs) {
  auto rows = store::list_verdicts(request.database, run.run, filter, kVerdictsShown + 1);
  const bool more = trim_to_page(rows, kVerdictsShown);
  add_pager(page, request, more ? std::to_string(filter.offset + kVerdictsShown) : "");
  for (const store::VerdictRow& row : rows) {
    page.add("verdicts", verdict_view(request, run, row, logs, filter.test != 0));
  }
}

void add_unjudged(View& page, const Request& request, RunId run, const store::VerdictFilter& filter,
                  const std::vector<BatchId>& logs) {
  auto failures = store::unjudged_failures(request.database, run);
  std::erase_if(failures, [&](const store::UnjudgedFailure& it) {
    return (!filter.platform.empty() && it.platform != filter.platform) ||
           (filter.test != 0 && it.test != filter.test);
  });
  const Section section(request.url, "unjudged", kUnjudgedShown);
  page.set("unjudged_pager", section.pager(std::ssize(failures)));
  for (const store::UnjudgedFailure& failure : section.of(failures)) {
    View row;
    row.set("link", item_link("tests", failure.test))
        .set("name", clip(failure.name))
        .set("platform", clip(failure.platform));
    if (std::ranges::binary_search(logs, failure.log)) {
      row.set("failing_line", log_link(failure.log, failure.test));
    }
    page.add("unjudged", std::move(row));
  }
}

void add_chips(View& page, const Verification& run, const store::VerdictFilter& filter) {
  page.set("filtered", !filter.platform.empty() || filter.verdict || filter.test != 0)
      .set("platform_filter", clip(filter.platform));
  VerdictCounts counts = run.counts();
  const auto platform = std::ranges::find(run.platforms, filter.platform, &PlatformResult::name);
  if (platform != run.platforms.end()) counts = platform->counts;
  const Url all = item_link("runs", run.run).with("platform", filter.platform);
  using enum Verdict;
  for (const Verdict verdict : {kRegression, kInconclusive, kInfrastructure, kPreexisting, kFlaky,
                                kFixed, kPassed, kSkipped}) {
    if (counts[verdict] == 0 || (verdict == kSkipped && run.header.kind == RunKind::kIngest)) {
      continue;
    }
    const bool current = filter.verdict == verdict;
    page.add("chips", state_view(state_of(verdict))
                          .set("count", grouped(counts[verdict]))
                          .set("link", all.with("verdict", current ? "" : name_of(verdict)))
                          .set("current", current));
  }
}

void add_platforms(View& page, const Request& request, const Verification& run) {
  const bool run_goes_on = run.state == RunState::kRunning;
  std::map<std::string, Conclusion> finished;
  if (run_goes_on) finished = store::finished_platforms(request.database, run);
  for (PlatformResult platform : run.platforms) {
    const bool running = run_goes_on && !finished.contains(platform.name);
    if (finished.contains(platform.name)) platform.conclusion = finished[platform.name];
    std::string counts = counts_text(platform.counts);
    if (!running && (counts.empty() || platform.coverage != Coverage::kTested)) {
      counts = describe(platform);
    }
    View view;
    view.set("name", clip(platform.name))
        .set("link", item_link("runs", run.run).with("platform", platform.name))
        .set("emulated", platform.emulated)
        .set("state", state_view(state_of(platform, running), platform.counts))
        .set("counts", counts)
        .set("runner", clip(platform.runner))
        .set("device", clip(platform.device));
    if (run.header.kind == RunKind::kVerify) {
      view.set("placement",
               clip(store::describe_placement(request.database, run.run, platform), 2000));
    }
    page.add("platforms", std::move(view));
  }
}

void add_omissions(View& page, const Request& request, const Verification& run) {
  const Section section(request.url, "left-out", kOmissionsShown);
  page.set("left_out_pager", section.pager(std::ssize(run.left_out)));
  for (const Omission& omission : section.of(run.left_out)) {
    page.add("left_out", View()
                             .set("platform", clip(omission.platform, 100))
                             .set("suite", clip(omission.suite, 100))
                             .set("reason", clip(omission.reason, 1000))
                             .set("blocks", omission.blocks));
  }
}

// A bisection has no verdicts: it has an answer.
void add_bisection(View& page, const Request& request, const Verification& run) {
  const auto end = store::find_bisection(request.database, run.run);
  if (!end) return;
  page.set("answer",
           View()
               .set("reason", clip(end->reason, 1000))
               .set("culprit", end->culprit)
               .set("culprit_link", request.link("/search").with("q", end->culprit.hex())));
}

void add_logs(View& page, const Request& request, const Verification& run,
              const std::vector<BatchId>& logs) {
  const std::string platform = request.url.get("platform");
  std::vector<store::BatchRecord> batches = store::batches_of(request.database, run.run);
  std::erase_if(batches, [&](const store::BatchRecord& record) {
    return !std::ranges::binary_search(logs, record.batch.id) ||
           (!platform.empty() && record.platform != platform);
  });
  // In the order in which they began, so that a run that goes on shifts none to another page.
  std::ranges::sort(batches, {}, [](const store::BatchRecord& record) { return record.batch.id; });
  const auto is_running = [&](const store::BatchRecord& record) {
    return run.state == RunState::kRunning && !record.duration;
  };
  for (const store::BatchRecord& record : batches) {
    if (is_running(record)) page.add("in_progress", batch_view(record, true));
  }
  const Section section(request.url, "logs", kLogsShown);
  page.set("logs_pager", section.pager(std::ssize(batches)));
  for (const store::BatchRecord& record : section.of(batches)) {
    page.add("logs", batch_view(record, is_running(record)));
  }
}

}  // namespace

View run_page(Request& request) {
  const Verification run = found(store::read_run_summary(request.database, request.id), "run");
  request.enter(run.header.repository);
  const bool running = run.state == RunState::kRunning;
  View page = run_view(request, run);
  page.set("head", run.header.head)
      .set("base", short_id(run.header.base))
      .set("url", web_link(run.header.url))
      .set("interruption", clip(run.interruption, 1000))
      .set("running", running)
      .set("passed", run.state == RunState::kFinished && run.conclusion == Conclusion::kPassed);
  if (running) page.set("live", kLiveSeconds);
  if (run.finished_at && *run.finished_at > run.started_at && run.header.kind != RunKind::kIngest) {
    page.set("took", format_duration(std::chrono::seconds(*run.finished_at - run.started_at)));
  }
  const VerdictCounts counts = run.counts();
  if (run.header.kind == RunKind::kIngest &&
      counts[Verdict::kRegression] + counts[Verdict::kInconclusive] > 0) {
    // Left to itself, `verify` takes the parent, and warns of what that excuses.
    const std::string base = run.header.base.empty() ? "" : " --base " + run.header.base.hex();
    page.set("rerun",
             with_database(request.database, fmt::format("regraft verify {}{} --failed-in {}",
                                                         run.header.head, base, run.run)));
  }
  const std::vector<BatchId> logs = store::batches_with_logs(request.database, run.run);
  add_logs(page, request, run, logs);
  if (run.header.kind == RunKind::kBisect) {
    add_bisection(page, request, run);
    return page;
  }
  add_platforms(page, request, run);
  add_omissions(page, request, run);
  const store::VerdictFilter filter{request.url.get("platform"), request.verdict(),
                                    request.url.number("test").value_or(0), request.cursor(0)};
  add_chips(page, run, filter);
  if (run.state == RunState::kInterrupted) add_unjudged(page, request, run.run, filter, logs);
  if (filter.verdict == Verdict::kPassed) {
    add_passes(page, request, run.run, filter);
  } else {
    add_verdicts(page, request, run, filter, logs);
  }
  return page;
}

}  // namespace regraft::dashboard
