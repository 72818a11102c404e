// The flaky tests, ranked.
#include "store/flaky.hpp"

#include <algorithm>

#include "dashboard/charts.hpp"
#include "dashboard/pages/pages.hpp"
#include "dashboard/words.hpp"

namespace regraft::dashboard {
namespace {

constexpr std::size_t kFlakyShown = 25;
constexpr std::int64_t kSparkBars = 30;
constexpr std::int64_t kMaxDays = 3650;

std::string failures_spark(store::Database& database, const store::FlakyTest& test, int days) {
  const UnixTime span = UnixTime{days} * 24 * 3600;
  const UnixTime since = now() - span;
  std::vector<double> bars(kSparkBars);
  for (const auto& run : store::failures_by_run(database, test.test_row, test.platform, since)) {
    const std::int64_t bar = std::min((run.started_at - since) * kSparkBars / span, kSparkBars - 1);
    bars[static_cast<std::size_t>(bar)] += run.failures;
  }
  return bars_path(bars);
}

}  // namespace

View flaky_page(Request& request) {
  const std::int64_t days = request.url.number("days").value_or(store::FlakyQuery().days);
  if (days < 1 || days > kMaxDays) throw input_error("`days` must be from 1 to {}", kMaxDays);
  const store::FlakyQuery query{request.repository.name, request.url.get("platform"),
                                static_cast<int>(days), kFlakyShown};
  View page;
  page.set("title", "Flaky tests").set("days", amount(days, "day"));
  add_filter(page, request, "platform", "Platform",
             store::list_platforms(request.database, request.repository.id));
  add_filter(page, request, "days", "Days", {"1", "7", "90"}, "30");
  int rank = 0;
  for (const store::FlakyTest& test : store::flaky_tests(request.database, query)) {
    page.add("tests",
             View()
                 .set("rank", ++rank)
                 .set("name", clip(test.id))
                 .set("link", item_link("tests", test.test_row))
                 .set("suite", clip(test.suite))
                 .set("platform", clip(test.platform))
                 .set("emulated", test.emulated)
                 .set("quarantined", test.quarantined)
                 .set("bars", failures_spark(request.database, test, query.days))
                 .set("rate", percent(rate_of(test.tally)))
                 .set("interval", percent(test.rate.low) + " to " + percent(test.rate.high))
                 .set("failed", share_text(test.tally))
                 .set("cost", format_duration(test.time_lost)));
  }
  return page;
}

}  // namespace regraft::dashboard
