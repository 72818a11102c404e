// Failures by signature: the list, and one of them.
#include "dashboard/pages/pages.hpp"
#include "dashboard/words.hpp"

namespace regraft::dashboard {

View failures_page(Request& request) {
  constexpr int kGroups = 25;
  View page;
  const store::FailureFilter filter = request.failure_filter();
  page.set("title", "Failures").set("filtered", !filter.text.empty());
  add_filter(page, request, "platform", "Platform",
             store::list_platforms(request.database, request.repository.id));
  add_filter(page, request, "verdict", "Latest verdict",
             {"regression", "preexisting", "flaky", "inconclusive", "infrastructure", "fixed"});
  auto groups = store::list_failure_groups(request.database, filter, kGroups + 1);
  const bool more = trim_to_page(groups, kGroups);
  add_pager(page, request, more ? cursor_after(groups.back()) : "");
  for (const store::FailureGroup& group : groups) page.add("groups", failure_view(group));
  return page;
}

View failure_page(Request& request) {
  constexpr int kShown = 25;
  store::Database& database = request.database;
  const store::FailureGroup group =
      found(store::find_failure_group(database, request.id), "failure");
  request.enter(group.repository);
  View page = failure_view(group);
  page.set("title", fmt::format("Failure {}", group.id))
      .set("more_tests", group.tests > kShown ? grouped(group.tests - kShown) : "");
  for (const store::NamedCount& test : store::tests_of_signature(database, group.id, kShown)) {
    page.add("affected", View()
                             .set("link", item_link("tests", test.id))
                             .set("name", clip(test.name))
                             .set("count", grouped(test.failures)));
  }
  const auto failures = store::latest_failures(database, group.id, kShown);
  if (!failures.empty()) page.set("example", clip(failures.front().message, 20'000));
  for (const store::FailureRow& failure : failures) {
    page.add("sightings",
             View()
                 .set("run", failure.seen.run)
                 .set("link", item_link("runs", failure.seen.run).with("test", failure.test))
                 .set("name", clip(failure.test_name))
                 .set("platform", failure.platform)
                 .set("emulated", failure.emulated)
                 .set("on_base", failure.side == Side::kBase)
                 .set("log", failure.log ? log_link(*failure.log, failure.test) : "")
                 .set("seen", time_view(failure.seen.time)));
  }
  return page;
}

}  // namespace regraft::dashboard
