#include "dashboard/parts.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "dashboard/commands.hpp"
#include "dashboard/rulings.hpp"
#include "dashboard/words.hpp"
#include "report/conclusion.hpp"
#include "store/browse/evidence.hpp"

namespace regraft::dashboard {

Url item_link(std::string_view list, store::RowId id) {
  return Url(fmt::format("/{}/{}", list, id));
}

Url verdict_link(RunId run, store::RowId test, Verdict verdict) {
  const Url link = item_link("runs", run);
  return verdict == Verdict::kPassed || verdict == Verdict::kSkipped ? link
                                                                     : link.with("test", test);
}

std::string log_link(BatchId log, store::RowId test) {
  return item_link("logs", log).with("test", test).text() + "#failure";
}

View state_view(State state) { return View().set("style", state.style).set("word", state.word); }

View state_view(State state, const VerdictCounts& counts) {
  using enum Verdict;
  View view = state_view(state);
  // Whatever passed in spite of such verdicts has had them all excused.
  const int excused = counts[kRegression] + counts[kInconclusive] + counts[kInfrastructure];
  if (state.word == name_of(Conclusion::kPassed)) {
    view.set("word", report::describe_conclusion(Conclusion::kPassed, std::size_t(excused)));
  }
  return view;
}

View time_view(UnixTime time) { return View().set("iso", format_time(time)).set("ago", ago(time)); }

View tile_view(State state, const Url& link, std::string_view about) {
  return state_view(state).set("link", link).set("about", about);
}

std::string counts_text(const VerdictCounts& counts) {
  using enum Verdict;
  std::vector<std::string> parts;
  if (counts[kRegression] > 0) parts.push_back(amount(counts[kRegression], "regression"));
  for (const Verdict verdict :
       {kInconclusive, kInfrastructure, kPreexisting, kFlaky, kFixed, kPassed, kSkipped}) {
    if (counts[verdict] == 0) continue;
    parts.push_back(fmt::format("{} {}", grouped(counts[verdict]), name_of(verdict)));
  }
  for (std::string& part : parts) part = replace_all(part, " ", "\u00a0");  // Never broken apart.
  return join(parts, " · ");
}

std::string title_of(const Verification& run) {
  if (!run.header.title.empty()) return clip(run.header.title, 200);
  return fmt::format("{} {}", run.header.kind == RunKind::kIngest ? "Reports of" : "Commit",
                     short_id(run.header.head));
}

std::string verify_command(const Request& request, const std::string& branch) {
  return with_database(request.database,
                       shell_join({"regraft", "verify", branch, "--branch", branch, "--all"}));
}

std::string label_of(const store::BackportRow& backport) {
  return backport.pull_request ? fmt::format("#{}", *backport.pull_request) : backport.change_key;
}

View item_view(const BackportItem& item) {
  return View()
      .set("commit", short_id(item.commit.id))
      .set("subject", clip(item.commit.subject))
      .set("state", state_view(state_of(item)))
      .set("why", clip(item.note()));
}

View batch_view(const store::BatchRecord& record, bool running) {
  const auto& batch = record.batch;
  const std::string what = batch.kind == store::BatchKind::kBuild     ? "Build"
                           : batch.kind == store::BatchKind::kByIds   ? "Rerun of " + batch.suite
                           : batch.kind == store::BatchKind::kListing ? "Tests of " + batch.suite
                                                                      : "Suite " + batch.suite;
  return View()
      .set("link", item_link("logs", batch.id))
      .set("what", clip(what))
      .set("side", name_of(batch.side))
      .set("overlaid", batch.overlaid)
      .set("platform", clip(record.platform))
      .set("running", running)
      .set("ending", clip(record.ending))
      .set("took", record.duration ? format_duration(*record.duration) : "");
}

View run_view(const Request& request, const Verification& run) {
  const RunHeader& header = run.header;
  View view;
  view.set("id", run.run)
      .set("link", item_link("runs", run.run))
      .set("title", title_of(run))
      .set("state", state_view(state_of(run), run.counts()))
      .set("commit", short_id(header.head))
      .set("branch", clip(header.branch))
      .set("branch_link", request.branch_link(header.branch))
      .set("imported", header.kind == RunKind::kIngest)
      .set("bisection", header.kind == RunKind::kBisect)
      .set("narrowed", header.narrowed && header.kind != RunKind::kBisect)
      .set("untrusted", !header.trusted)
      .set("emulated", std::ranges::any_of(run.platforms, &PlatformResult::emulated))
      .set("counts", counts_text(run.counts()))
      .set("started", time_view(run.started_at))
      .set("date", moment_of(run.started_at));
  if (header.kind == RunKind::kBisect && run.state == RunState::kFinished) {
    const auto end = store::find_bisection(request.database, run.run);
    if (end && !end->culprit.empty()) view.set("state", state_view({"fixed", "culprit found"}));
  }
  std::vector<std::string> platforms;
  for (const PlatformResult& platform : run.platforms) {
    if (platform.coverage != Coverage::kLeftOut) platforms.push_back(platform.name);
  }
  view.set("platform_names", clip(join(platforms, ", ")));
  return view;
}

View test_view(const Request& request, const store::TestRow& test) {
  return View()
      .set("link", item_link("tests", test.id))
      .set("name", clip(test.name))
      .set("suite", clip(test.suite))
      .set("suite_link", request.link("/tests").with("suite", test.suite));
}

View listed_test_view(const Request& request, const store::TestRow& test) {
  View view = test_view(request, test);
  add_rulings(view, store::rulings_of(request.database, test.id, ""));
  return view;
}

View failure_view(const store::FailureGroup& group) {
  const VerdictCounts& verdicts = group.verdicts;
  const int reproducible = verdicts[Verdict::kRegression] + verdicts[Verdict::kPreexisting];
  View view;
  view.set("link", item_link("failures", group.id))
      .set("signature", group.signature.empty() ? "(no message)" : clip(group.signature, 400))
      .set("failures", grouped(group.failures))
      .set("tests", grouped(group.tests))
      .set("platforms", clip(join(group.platforms, ", ")))
      .set("first", time_view(group.first.time).set("link", item_link("runs", group.first.run)))
      .set("last", time_view(group.last.time).set("link", item_link("runs", group.last.run)));
  const auto add = [&](int count, State state) {
    if (count > 0) view.add("natures", state_view(state).set("count", count));
  };
  add(reproducible, {"regression", "reproducible"});
  add(verdicts[Verdict::kFlaky], state_of(Verdict::kFlaky));
  add(verdicts[Verdict::kFixed], state_of(Verdict::kFixed));
  add(verdicts[Verdict::kInfrastructure], state_of(Verdict::kInfrastructure));
  add(verdicts[Verdict::kInconclusive], state_of(Verdict::kInconclusive));
  return view;
}

void add_filter(View& page, const Request& request, const std::string& name, std::string_view label,
                std::vector<std::string> choices, std::string_view any) {
  const std::string current = request.url.get(name);
  if (!current.empty() && std::ranges::find(choices, current) == choices.end()) {
    choices.push_back(current);
  }
  View filter;
  filter.set("name", name).set("label", label).set("any", any);
  for (const std::string& choice : choices) {
    filter.add("choices", View().set("value", choice).set("selected", choice == current));
  }
  page.add("filters", std::move(filter));
  if (!current.empty() && !any.empty()) page.set("filtered", true);
}

void add_pager(View& page, const Request& request, const std::string& next) {
  const bool is_first = request.url.get("cursor").empty();
  if (is_first && next.empty()) return;
  page.set("pager", View()
                        .set("first", is_first ? "" : request.url.with("cursor", "").text())
                        .set("next", next.empty() ? "" : request.url.with("cursor", next).text()));
}

}  // namespace regraft::dashboard
