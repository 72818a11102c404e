// The plain lists: runs, tests, and what a search finds.
#include "base/text.hpp"
#include "dashboard/pages/pages.hpp"
#include "dashboard/words.hpp"

namespace regraft::dashboard {

View runs_page(Request& request) {
  constexpr int kRuns = 50;
  View page;
  page.set("title", "Runs").set("commit_filter", clip(request.url.get("commit")));
  if (!request.url.get("commit").empty()) page.set("filtered", true);
  const store::RowId repository = request.repository.id;
  add_filter(page, request, "branch", "Branch", store::list_branches(request.database, repository));
  add_filter(page, request, "platform", "Platform",
             store::list_platforms(request.database, repository));
  add_filter(page, request, "conclusion", "Conclusion", names_up_to(Conclusion::kUndecided));
  auto runs = store::list_runs(request.database, request.run_filter(), kRuns + 1);
  const bool more = trim_to_page(runs, kRuns);
  add_pager(page, request, more ? std::to_string(runs.back().run) : "");
  page.set("live", kIdleSeconds);
  for (const Verification& run : runs) {
    page.add("runs", run_view(request, run));
    if (run.state == RunState::kRunning) page.set("live", kLiveSeconds);
  }
  return page;
}

View tests_page(Request& request) {
  constexpr int kTests = 100;
  View page;
  const store::TestFilter filter = request.test_filter();
  page.set("title", "Tests").set("filtered", !filter.name.empty());
  add_filter(page, request, "suite", "Suite",
             store::list_suites(request.database, request.repository.id));
  auto tests = store::list_tests(request.database, filter, kTests + 1);
  const bool more = trim_to_page(tests, kTests);
  add_pager(page, request, more ? std::to_string(tests.back().id) : "");
  for (const store::TestRow& test : tests) page.add("tests", test_view(request, test));
  return page;
}

View search_page(Request& request) {
  constexpr int kHits = 10;
  const std::string text = request.search();
  View page;
  page.set("title", "Search").set("site_search", text);
  if (text.empty()) return page;
  store::Database& database = request.database;
  const store::RowId repository = request.repository.id;

  auto tests = store::list_tests(database, {repository, text}, kHits + 1);
  if (trim_to_page(tests, kHits)) page.set("more_tests", request.link("/tests").with("q", text));
  for (const store::TestRow& test : tests) page.add("tests", test_view(request, test));

  auto groups = store::list_failure_groups(database, {repository, text}, kHits + 1);
  if (trim_to_page(groups, kHits)) {
    page.set("more_failures", request.link("/failures").with("q", text));
  }
  for (const store::FailureGroup& group : groups) page.add("groups", failure_view(group));

  const auto runs =
      text.size() < 4
          ? std::vector<Verification>()
          : store::list_runs(database, {.repository = repository, .commit = to_lower(text)}, kHits);
  for (const Verification& run : runs) page.add("runs", run_view(request, run));
  page.set("any", !tests.empty() || !groups.empty() || !runs.empty());
  return page;
}

}  // namespace regraft::dashboard
