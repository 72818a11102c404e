// One branch: a grid of tests by commits.
#include "store/browse/branch.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "dashboard/pages/pages.hpp"
#include "dashboard/words.hpp"

namespace regraft::dashboard {
namespace {

constexpr int kGridCommits = 30;
constexpr int kGridRows = 50;

View grid_row_view(const store::GridRow& row, bool emulated) {
  View view;
  view.set("name", clip(row.test.name, 200))
      .set("link", item_link("tests", row.test.id))
      .set("platform", clip(row.platform, 100))
      .set("emulated", emulated && !contains(row.platform, "emulated"));  // Room is scarce.
  for (const store::GridCell& cell : row.cells) {
    View tile = state_view(state_of(cell.verdict));
    // Passes are not links: the keyboard goes from one failure to the next.
    const bool linked =
        cell.verdict && cell.verdict != Verdict::kPassed && cell.verdict != Verdict::kSkipped;
    tile.set("link", linked ? verdict_link(cell.run, row.test.id, *cell.verdict).text() : "");
    view.add("cells", std::move(tile));
  }
  return view;
}

void add_grid_rows(View& page, const Request& request,
                   const std::vector<store::BranchCommit>& commits) {
  std::set<std::string_view> emulated;
  for (const store::BranchCommit& commit : commits) {
    for (const store::BranchResult& result : commit.results) {
      if (result.platform.emulated) emulated.insert(result.platform.name);
    }
  }
  const store::GridFilter filter{request.search(), request.verdict(),
                                 std::min<std::int64_t>(request.cursor(0), 100'000'000)};
  auto rows = store::grid_rows(request.database, commits, filter, kGridRows + 1);
  const bool more = trim_to_page(rows, kGridRows);
  add_pager(page, request, more ? std::to_string(filter.offset + kGridRows) : "");
  for (const store::GridRow& row : rows) {
    page.add("rows", grid_row_view(row, emulated.contains(row.platform)));
  }
}

}  // namespace

View branch_page(Request& request) {
  const store::RowId repository = request.repository.id;
  const std::vector<std::string> branches = store::list_branches(request.database, repository);
  std::string name = request.url.get("name");
  if (name.empty() && !branches.empty()) name = branches.front();
  if (name.empty()) throw NotFound("branch");

  View page;
  page.set("title", clip(name))
      .set("filtered", !request.search().empty())
      .set("clear", request.branch_link(name))
      .set("runs_link", request.link("/runs").with("branch", name))
      .set("backports_link", request.link("/backports").with("onto", name))
      .set("command", verify_command(name));
  add_filter(page, request, "name", "Branch", branches, "");
  add_filter(page, request, "platform", "Platform",
             store::list_platforms(request.database, repository));
  add_filter(page, request, "verdict", "Verdict", names_up_to(kVerdicts.back()));

  const std::optional<RunId> before = request.url.number("before");
  auto commits = store::branch_commits(
      request.database,
      {repository, name, request.url.get("platform"), before.value_or(store::kNewest)},
      kGridCommits + 1);
  const Url first_rows = request.url.with("cursor", "");
  if (trim_to_page(commits, kGridCommits)) {
    page.set("older", first_rows.with("before", commits.back().first_run));
  }
  if (before) page.set("newest", first_rows.with("before", ""));
  page.set("live", kIdleSeconds);
  for (const store::BranchCommit& commit : commits) {
    const CommitState whole = state_of(commit, "");
    page.add("commits", tile_view(whole.state, item_link("runs", whole.run),
                                  fmt::format("{} {} ({})", short_id(commit.id),
                                              clip(commit.title, 120), ago(commit.tested_at)))
                            .set("commit", commit.id.hex().substr(0, 7)));
  }
  for (const Verdict verdict : kVerdicts) page.add("legend", state_view(state_of(verdict)));
  page.add("legend", state_view(kNotRun));
  add_grid_rows(page, request, commits);
  return page;
}

}  // namespace regraft::dashboard
