// Backports: changes by branches, and one of them.
#include <algorithm>
#include <cstring>
#include <ranges>

#include "base/text.hpp"
#include "dashboard/commands.hpp"
#include "dashboard/pages/pages.hpp"
#include "dashboard/pages/verdicts.hpp"
#include "dashboard/section.hpp"
#include "dashboard/words.hpp"
#include "report/command.hpp"
#include "store/browse/decisions.hpp"

namespace regraft::dashboard {
namespace {

constexpr int kChangesShown = 30;
constexpr int kListedCommits = 100;
constexpr int kListedItems = 250;
constexpr int kListedVerdicts = 10;

using ChangeRows = std::vector<store::BackportRow>;

View backport_view(const store::BackportRow& backport) {
  View view;
  view.set("link", item_link("backports", backport.id))
      .set("state",
           state_view(state_of(backport), backport.run ? backport.run->counts() : VerdictCounts()))
      .set("url", web_link(backport.url))
      .set("run", backport.run ? std::to_string(backport.run->run) : "")
      .set("files",
           backport.conflicts.empty() ? "" : amount(std::ssize(backport.conflicts), "file"))
      .set("emulated",
           backport.run && std::ranges::any_of(backport.run->platforms, &PlatformResult::emulated));
  return view;
}

// The newest release first.
std::vector<std::string> targets_of(const std::vector<ChangeRows>& changes) {
  std::vector<std::string> targets;
  for (const store::BackportRow& backport : changes | std::views::join) {
    if (std::ranges::count(targets, backport.onto) == 0) targets.push_back(backport.onto);
  }
  std::ranges::sort(targets, [](const std::string& left, const std::string& right) {
    return strverscmp(left.c_str(), right.c_str()) > 0;
  });
  return targets;
}

void add_commits(View& page, const Section& section, std::string_view heading,
                 const std::vector<CommitSummary>& commits) {
  if (commits.empty()) return;
  View list;
  list.set("heading", heading)
      .set("count", commits.size())
      .set("list_pager", section.pager(std::ssize(commits)))
      .set("anchor", section.name());
  for (const CommitSummary& commit : section.of(commits)) {
    list.add("commits",
             View().set("commit", short_id(commit.id)).set("subject", clip(commit.subject)));
  }
  page.add("commit_lists", std::move(list));
}

void add_items(View& page, const Section& section, std::vector<BackportItem> items) {
  std::ranges::stable_partition(items, &BackportItem::needs_a_person);
  page.set("summary", describe(items)).set("items_pager", section.pager(std::ssize(items)));
  for (const BackportItem& item : section.of(items)) {
    page.add("items", item_view(item));
  }
}

// The service learns of work in somebody's clone only from its pull request, which it verifies.
void add_ways_to_finish(View& page, const Request& request, const store::BackportRow& backport) {
  const bool by_forge = store::follows_a_forge(request.database);
  if (by_forge && !batch_name(backport.change_key).empty()) {
    page.set("by_resolutions", true);
    return;
  }
  const auto command = [&](const report::BackportArguments& what, const std::string& onto,
                           const char* flag) {
    std::vector<std::string> flags{flag};
    if (by_forge) flags.insert(flags.begin(), {"--push", "--no-verify"});
    return with_database(request.database, report::backport_command(what, onto, flags));
  };
  const report::BackportArguments again{report::names_of_change(
      {.key = backport.change_key, .pull_request = backport.pull_request.value_or(0)},
      backport.sources)};
  View finish;
  finish.set("by_forge", by_forge)
      .set("resolve", command(again, backport.onto, "--resolve"))
      .set("go_on", command({}, "", "--continue"));
  if (!backport.prerequisites.empty()) {
    finish.set("take_all", command(again, backport.onto, "--with-prerequisites"));
  }
  page.set("finish", std::move(finish));
}

// What keeps its run from passing, or would but for somebody's decision.
void add_failing(View& page, const Request& request, const Verification& run) {
  auto rows =
      store::list_verdicts(request.database, run.run, {.only_failing = true}, kListedVerdicts + 1);
  if (trim_to_page(rows, kListedVerdicts)) page.set("all_verdicts", item_link("runs", run.run));
  const std::vector<BatchId> logs = store::batches_with_logs(request.database, run.run);
  for (const store::VerdictRow& row : rows) {
    page.add("verdicts", verdict_view(request, run, row, logs, false));
  }
  const auto blocking = std::ranges::count(run.left_out, true, &Omission::blocks);
  if (blocking == 0) return;
  page.set("gap", View()  // Those that block come first.
                      .set("what", clip(describe(run.left_out.front()), 1000))
                      .set("others", blocking > 1 ? grouped(blocking - 1) : "")
                      .set("link", item_link("runs", run.run).text() + "#left-out"));
}

std::string describe_decision(const store::BackportDecision& decision) {
  using enum store::BackportDecision::Kind;
  if (decision.kind == kMarkedPresent || decision.kind == kMarkedWontFix) {
    return fmt::format("marked {} as {}", short_id(CommitId(decision.about)),
                       decision.kind == kMarkedPresent ? "present" : "not to be fixed");
  }
  std::string text = "asked for it";
  if (decision.asked_on) text += fmt::format(" on #{}", *decision.asked_on);
  if (!decision.about.empty()) text += fmt::format(", with the label “{}”", decision.about);
  return decision.kind == kWithdrawn ? text + "; that request was withdrawn" : text;
}

void add_decisions(View& page, const Request& request, const store::BackportRow& backport) {
  const auto decisions = store::decisions_about(request.database, backport);
  const Section section(request.url, "decisions", kListedCommits);
  page.set("decisions_pager", section.pager(std::ssize(decisions)));
  for (const store::BackportDecision& decision : section.of(decisions)) {
    page.add("decisions", View()
                              .set("by", decision.by.empty() ? "Somebody" : clip(decision.by))
                              .set("what", clip(describe_decision(decision)))
                              .set("note", clip(decision.note, 2000))
                              .set("when", time_view(decision.at)));
  }
}

}  // namespace

View backports_page(Request& request) {
  View page;
  const store::BackportFilter filter = request.backport_filter();
  page.set("title", "Backports").set("filtered", !filter.text.empty()).set("live", kIdleSeconds);
  add_filter(page, request, "onto", "Branch",
             store::list_branches(request.database, request.repository.id));
  add_filter(page, request, "status", "Status", names_up_to(BackportStatus::kUndone));
  auto changes = store::list_changes(request.database, filter, kChangesShown + 1);
  const bool more = trim_to_page(changes, kChangesShown);
  add_pager(page, request, more ? std::to_string(changes.back().front().change) : "");
  const std::vector<std::string> targets =
      filter.onto.empty() ? targets_of(changes) : std::vector{filter.onto};
  for (const std::string& target : targets) {
    page.add("targets", View().set("name", clip(target)).set("link", request.branch_link(target)));
  }
  for (const ChangeRows& change : changes) {
    View row;
    row.set("title", clip(change.front().title))
        .set("label", label_of(change.front()))
        .set("asked", time_view(change.front().created_at));
    for (const std::string& target : targets) {
      const auto backport = std::ranges::find(change, target, &store::BackportRow::onto);
      row.add("cells", backport == change.end() ? View() : backport_view(*backport));
    }
    page.add("changes", std::move(row));
  }
  return page;
}

View backport_page(Request& request) {
  const store::BackportRow backport =
      found(store::find_backport_row(request.database, request.id), "backport");
  request.enter(backport.repository);
  View page = backport_view(backport);
  page.set("title", clip(backport.title))
      .set("label", label_of(backport))
      .set("onto", clip(backport.onto))
      .set("onto_link", request.branch_link(backport.onto))
      .set("branch", clip(backport.branch))
      .set("commit", short_id(backport.commit))
      .set("base", short_id(backport.base))
      .set("live", kIdleSeconds)
      .set("updated", time_view(backport.updated_at));
  if (backport.run) {
    page.add("runs", run_view(request, *backport.run));
    add_failing(page, request, *backport.run);
  }
  add_decisions(page, request, backport);
  if (backport.run && backport.run->state == RunState::kRunning) page.set("live", kLiveSeconds);
  const Section conflicts(request.url, "conflicts", kListedCommits);
  page.set("conflicts_pager", conflicts.pager(std::ssize(backport.conflicts)));
  for (const Conflict& conflict : conflicts.of(backport.conflicts)) {
    page.add("conflicts", View().set("path", clip(conflict.path)).set("kind", conflict.kind));
  }
  if (backport.status == BackportStatus::kConflict) add_ways_to_finish(page, request, backport);
  const auto list = [&](const char* name) { return Section(request.url, name, kListedCommits); };
  add_commits(page, list("prerequisites"), "Prerequisites, oldest first", backport.prerequisites);
  add_commits(page, list("reverts"), "Reverted on trunk by", backport.reverts);
  add_commits(page, list("follow-ups"), "Follow-ups not taken", backport.follow_ups);
  const auto is_skipped = [](const BackportItem& item) {
    return item.status == ItemStatus::kSkipped;
  };
  if (!batch_name(backport.change_key).empty() || any_adapted(backport.items) ||
      std::ranges::any_of(backport.items, is_skipped)) {
    add_items(page, Section(request.url, "changes", kListedItems), backport.items);
  } else {
    add_commits(page, list("commits"), "Commits of the change", backport.sources);
  }
  return page;
}

}  // namespace regraft::dashboard
