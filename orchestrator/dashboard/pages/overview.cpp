// The overview: each branch's health, what needs a person, the queue and the runners.
#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.hpp"
#include "dashboard/pages/attention.hpp"
#include "dashboard/pages/operations.hpp"
#include "dashboard/pages/pages.hpp"
#include "dashboard/words.hpp"

namespace regraft::dashboard {
namespace {

constexpr std::size_t kBranchesShown = 8;
constexpr std::size_t kPlatformsShown = 12;
constexpr int kTrendCommits = 16;
constexpr int kLatestRuns = 6;
// Suites that later changes did not select are looked for this far back.
constexpr int kCommitsWeighed = 50;

using Commits = std::vector<store::BranchCommit>;

struct Health {
  CommitState now{};
  UnixTime tested_at = 0;
  int failing_in_skipped_suites = 0;
};

// The state of the latest commit with a finished run: work in progress does not hide it.
Health health_of(store::Database& database, const Commits& commits, const std::string& platform) {
  Health health;
  for (const store::BranchCommit& commit : commits) {
    const CommitState state = state_of(commit, platform);
    if (state.state == kNotRun) continue;
    // A platform that was left out says nothing: an earlier result of its own stands.
    const bool speaks = state.finished && state.state.style != "skipped";
    if (speaks || health.now.state == kNotRun) health = {state, commit.tested_at};
    if (speaks) break;
  }
  health.failing_in_skipped_suites = store::failing_in_skipped_suites(database, commits, platform);
  if (health.failing_in_skipped_suites > 0)
    health.now.state = graver(health.now.state, kStillFailing);
  return health;
}

std::string health_text(const Health& health) {
  std::string text = counts_text(health.now.counts);
  if (health.failing_in_skipped_suites == 0) return text;
  return fmt::format("{} failing when last run{}{}", grouped(health.failing_in_skipped_suites),
                     text.empty() ? "" : " · ", text);
}

View platform_view(const Url& grid, const Commits& commits, const std::string& platform,
                   const Health& health) {
  View view;
  view.set("name", clip(platform, 100))
      .set("link", grid)
      .set("emulated", health.now.emulated)
      .set("state", state_view(health.now.state))
      .set("counts", health_text(health));
  for (const store::BranchCommit& commit : commits | std::views::take(kTrendCommits)) {
    const CommitState state = state_of(commit, platform);
    view.add("tiles", tile_view(state.state, state.run == 0 ? grid : item_link("runs", state.run),
                                fmt::format("{} {}", short_id(commit.id), clip(commit.title, 60))));
  }
  return view;
}

std::set<std::string> platforms_of(const Commits& commits) {
  std::set<std::string> platforms;
  for (const store::BranchCommit& commit : commits | std::views::take(kTrendCommits)) {
    for (const store::BranchResult& result : commit.results) platforms.insert(result.platform.name);
  }
  return platforms;
}

struct BranchCard {
  State state;
  View view;
};

BranchCard branch_card(Attention& attention, const Request& request, const std::string& branch) {
  store::Database& database = request.database;
  const Commits commits =
      store::branch_commits(database, {request.repository.id, branch}, kCommitsWeighed);
  View view;
  view.set("name", clip(branch))
      .set("link", request.branch_link(branch))
      .set("command", verify_command(branch));
  State whole = kNotRun;
  std::size_t shown = 0;
  for (const std::string& platform : platforms_of(commits)) {
    const Health health = health_of(database, commits, platform);
    const Url grid = request.branch_link(branch).with("platform", platform);
    whole = graver(whole, health.now.state);
    if (++shown <= kPlatformsShown) {
      view.add("platforms", platform_view(grid, commits, platform, health));
    }
    if (!needs_person(health.now.state)) continue;
    const bool earlier = health.now.state == kStillFailing && health.failing_in_skipped_suites > 0;
    attention.add(health.now.state,
                  earlier ? grid : item_link("runs", health.now.run).with("platform", platform),
                  branch + " on " + platform, "",
                  earlier
                      ? health_text({.failing_in_skipped_suites = health.failing_in_skipped_suites})
                      : blame(database, health.now.run, platform),
                  health.tested_at);
  }
  view.set("state", state_view(whole.style == "passed" ? State{"passed", "healthy"} : whole));
  if (!commits.empty()) {
    view.set("tip", View()
                        .set("commit", short_id(commits.front().id))
                        .set("subject", clip(commits.front().title, 120))
                        .set("when", time_view(commits.front().tested_at)));
  }
  return {whole, std::move(view)};
}

std::string summary_of(const std::vector<BranchCard>& cards) {
  const auto troubled = std::ranges::count_if(cards, needs_person, &BranchCard::state);
  const auto healthy =
      std::ranges::count(cards, "passed", [](const BranchCard& card) { return card.state.style; });
  const auto unknown = std::ssize(cards) - troubled - healthy;
  std::vector<std::string> parts;
  const auto add = [&](std::int64_t count, std::string_view one, std::string_view several) {
    if (count == 0) return;
    parts.push_back(fmt::format("{} {}{}", count,
                                !parts.empty() ? ""
                                : count == 1   ? "branch "
                                               : "branches ",
                                count == 1 ? one : several));
  };
  add(troubled, "needs attention", "need attention");
  add(healthy, "is healthy", "are healthy");
  add(unknown, "has no result yet", "have no result yet");
  return join(parts, " · ");
}

}  // namespace

View overview_page(Request& request) {
  store::Database& database = request.database;
  View page;
  page.set("title", "Overview").set("live", kIdleSeconds).set("all_runs", request.link("/runs"));
  Attention attention;
  std::vector<BranchCard> cards;
  for (const std::string& branch : store::list_branches(database, request.repository.id)) {
    if (cards.size() < kBranchesShown) {
      cards.push_back(branch_card(attention, request, branch));
    } else {
      page.add("other_branches",
               View().set("name", clip(branch, 100)).set("link", request.branch_link(branch)));
    }
  }
  std::ranges::stable_partition(cards, needs_person, &BranchCard::state);
  for (BranchCard& card : cards) page.add("branches", std::move(card.view));
  attention.add_unfinished_work(request);
  std::move(attention).show(page);

  const auto runs = store::list_runs(database, {request.repository.id}, kLatestRuns);
  for (const Verification& run : runs) page.add("runs", run_view(request, run));
  page.set("summary", summary_of(cards)).set("fresh", runs.empty() && cards.empty());
  if (add_queue(page, request)) page.set("live", kLiveSeconds);
  add_runners(page, database);
  return page;
}

}  // namespace regraft::dashboard
