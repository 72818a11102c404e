// One run: its platforms, what it left out, each verdict's evidence, and its logs.
#include <algorithm>
#include <cmath>

#include "dashboard/pages/pages.hpp"
#include "dashboard/words.hpp"
#include "store/browse/evidence.hpp"
#include "triage/excerpt.hpp"

namespace regraft::dashboard {
namespace {

constexpr int kVerdictsShown = 25;
constexpr int kPassesShown = 100;
constexpr std::size_t kAttemptsShown = 50;
constexpr std::size_t kLogsShown = 60;
constexpr std::size_t kOmissionsShown = 100;

std::string tally_text(Tally tally) {
  if (tally.runs == 0) return "no result";
  return fmt::format("failed {} of {}", grouped(tally.failures), grouped(tally.runs));
}

View side_view(store::Database& database, const store::VerdictRow& row, Side side) {
  const TestVerdict& test = row.verdict;
  const std::vector<Outcome> outcomes = store::outcomes_of(database, row, side);
  const Tally tally = side == Side::kHead ? test.head : test.base;
  View view;
  view.set("side", side == Side::kHead ? "Head" : "Base")
      .set("tally", outcomes.empty() && tally.runs == 0 ? "not run" : tally_text(tally))
      .set("history", side == Side::kBase && test.history.runs > 0 ? tally_text(test.history) : "");
  for (std::size_t at = 0; at < std::min(outcomes.size(), kAttemptsShown); ++at) {
    view.add("attempts", View().set("style", name_of(outcomes[at])));
  }
  if (outcomes.size() > kAttemptsShown) view.set("more", outcomes.size() - kAttemptsShown);
  return view;
}

std::string odds_text(std::optional<double> odds) {
  if (!odds || *odds <= 0) return {};
  const double ratio = std::max(*odds, 1 / *odds);
  return fmt::format("{} to 1 that head is {}",
                     ratio > 1e6 ? "over a million" : grouped(std::lround(ratio)),
                     *odds >= 1 ? "worse" : "no worse");
}

View verdict_view(const Request& request, const Verification& run, const store::VerdictRow& row,
                  const std::vector<BatchId>& logs) {
  const TestVerdict& test = row.verdict;
  const bool alone = !request.url.get("test").empty();
  const auto platform = std::ranges::find(run.platforms, test.platform, &PlatformResult::name);
  const bool logged = test.log && std::ranges::binary_search(logs, *test.log);
  const Url own_page = item_link("runs", run.run).with("test", row.test);
  // Half a command is of no use: a long one is shown only on the test's own page.
  const bool command_fits = alone || escaped_size(test.reproduce) <= 1500;
  View view;
  view.set("key", fmt::format("{}-{}", row.platform_run, row.test))
      .set("state", state_view(state_of(test.verdict)))
      .set("name", clip(test.id))
      .set("link", item_link("tests", row.test))
      .set("own_page", alone ? "" : own_page.text())
      .set("suite", clip(test.suite))
      .set("platform", clip(test.platform))
      .set("emulated", platform != run.platforms.end() && platform->emulated)
      .set("reason", clip(test.reason, 600))
      .set("odds", odds_text(test.odds))
      .set("batch_only", test.batch_only)
      .set("quarantine", clip(test.quarantine))
      .set("waiver", test.waiver ? clip(test.waiver->author + ": " + test.waiver->reason) : "")
      .set("excused", test.excused)
      .set("message", alone || test.message.size() <= 1500
                          ? clip(test.message, 20'000)
                          : clip(triage::message_excerpt(test.message, 12), 1500))
      .set("command", command_fits ? test.reproduce : "")
      .set("detailed", !test.message.empty() || !test.reproduce.empty())
      .set("open", alone || blocks(test))
      .set("log", logged ? log_link(*test.log, row.test) : "");
  if (test.verdict == Verdict::kSkipped) return view;
  view.add("sides", side_view(request.database, row, Side::kHead));
  if (!run.header.base.empty()) view.add("sides", side_view(request.database, row, Side::kBase));
  return view;
}

void add_passes(View& page, const Request& request, RunId run, const store::VerdictFilter& filter) {
  auto passes = store::list_passes(request.database, run, filter, kPassesShown + 1);
  const bool more = trim_to_page(passes, kPassesShown);
  add_pager(page, request, more ? std::to_string(filter.offset + kPassesShown) : "");
  for (const store::PassRow& pass : passes) {
    page.add("passes", View()
                           .set("link", item_link("tests", pass.test))
                           .set("name", clip(pass.name))
                           .set("platform", clip(pass.platform))
                           .set("emulated", pass.emulated)
                           .set("took", format_duration(pass.duration)));
  }
}

void add_verdicts(View& page, const Request& request, const Verification& run,
                  const store::VerdictFilter& filter, const std::vector<BatchId>& logs) {
  auto rows = store::list_verdicts(request.database, run.run, filter, kVerdictsShown + 1);
  const bool more = trim_to_page(rows, kVerdictsShown);
  add_pager(page, request, more ? std::to_string(filter.offset + kVerdictsShown) : "");
  for (const store::VerdictRow& row : rows) {
    page.add("verdicts", verdict_view(request, run, row, logs));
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

void add_platforms(View& page, const Verification& run) {
  for (const PlatformResult& platform : run.platforms) {
    const bool tested = platform.coverage == Coverage::kTested;
    const std::string counts = counts_text(platform.counts);
    const bool running = run.state == RunState::kRunning;
    page.add("platforms",
             View()
                 .set("name", clip(platform.name))
                 .set("link", item_link("runs", run.run).with("platform", platform.name))
                 .set("emulated", platform.emulated)
                 .set("state", state_view(state_of(platform, running)))
                 .set("counts", !counts.empty() && (tested || running) ? counts
                                : running                              ? ""
                                                                       : describe(platform))
                 .set("runner", clip(platform.runner))
                 .set("device", clip(platform.device)));
  }
  std::vector<Omission> left_out = run.left_out;

  if (left_out.size() > kOmissionsShown) {
    page.set("more_left_out", left_out.size() - kOmissionsShown);
    left_out.resize(kOmissionsShown);
  }
  for (const Omission& omission : left_out) {
    page.add("left_out", View()
                             .set("platform", clip(omission.platform, 100))
                             .set("suite", clip(omission.suite, 100))
                             .set("reason", clip(omission.reason, 400))
                             .set("blocks", omission.blocks));
  }
}

void add_logs(View& page, const Request& request, const Verification& run,
              const std::vector<BatchId>& logs) {
  const std::string platform = request.url.get("platform");
  std::vector<store::BatchRecord> batches = store::batches_of(request.database, run.run);
  const BatchId from = request.url.number("logs").value_or(0);
  std::erase_if(batches, [&](const store::BatchRecord& record) {
    return record.batch.id < from || !std::ranges::binary_search(logs, record.batch.id) ||
           (!platform.empty() && record.platform != platform);
  });
  if (batches.size() > kLogsShown) {
    page.set("more_logs", request.url.with("logs", batches[kLogsShown].batch.id));
  }
  for (std::size_t at = 0; at < batches.size(); ++at) {
    const bool running = run.state == RunState::kRunning && !batches[at].duration;
    if (running) page.add("in_progress", batch_view(batches[at], running));
    if (at < kLogsShown) page.add("logs", batch_view(batches[at], running));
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
    const std::string& head = run.header.head;
    page.set("rerun", fmt::format("regraft verify {} --base {} --failed-in {}", head,
                                  run.header.base.empty() ? head + "~" : run.header.base, run.run));
  }
  const std::vector<BatchId> logs = store::batches_with_logs(request.database, run.run);
  add_platforms(page, run);
  const store::VerdictFilter filter{request.url.get("platform"), request.verdict(),
                                    request.url.number("test").value_or(0), request.cursor(0)};
  add_chips(page, run, filter);
  if (filter.verdict == Verdict::kPassed) {
    add_passes(page, request, run.run, filter);
  } else {
    add_verdicts(page, request, run, filter, logs);
  }
  add_logs(page, request, run, logs);
  return page;
}

}  // namespace regraft::dashboard
