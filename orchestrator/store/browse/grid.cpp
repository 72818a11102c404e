// The rows of a branch's grid; store/browse/branch.hpp declares them.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "store/browse/branch.hpp"

namespace regraft::store {
namespace {

using GridKey = std::pair<RowId, std::string_view>;  // A test and a platform.

// Bounds the work for a branch on which everything fails. The newest commit is always read whole.
constexpr std::size_t kGridVerdicts = 60'000;

// Lower is graver.
int gravity(Verdict verdict) {
  using enum Verdict;
  constexpr std::array kOrder{kRegression, kPreexisting, kInconclusive, kInfrastructure,
                              kFlaky,      kFixed,       kPassed,       kSkipped};
  return static_cast<int>(std::ranges::find(kOrder, verdict) - kOrder.begin());
}

struct Trouble {
  std::size_t age = 0;  // How many of its platform's commits are newer than its last verdict.
  int gravity = 0;      // Of that verdict.
  int count = 0;

  [[nodiscard]] auto rank() const { return std::tuple(age > 0, gravity, age, -count); }
};

std::set<RowId> tests_named(Database& database, const std::string& part) {
  Query rows = database.query("SELECT id FROM tests WHERE instr(lower(name), lower(?))", part);
  std::set<RowId> ids;
  while (rows.next()) ids.insert(rows.integer(0));
  return ids;
}

class GridReader {
 public:
  GridReader(Database& database, const std::vector<BranchCommit>& commits, const GridFilter& filter)
      : database_(database), commits_(commits), filter_(filter) {
    if (!filter.name.empty()) named_ = tests_named(database, filter.name);
  }

  // At least the first `wanted`, if there are so many.
  std::vector<GridKey> keys(std::size_t wanted) {
    const std::map<GridKey, Trouble> troubles = read_troubles();
    std::vector<std::pair<GridKey, Trouble>> ranked(troubles.begin(), troubles.end());
    std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.second.rank(); });
    std::vector<GridKey> keys;
    for (const auto& entry : ranked) keys.push_back(entry.first);
    const bool plain = !filter_.verdict || filter_.verdict == Verdict::kPassed ||
                       filter_.verdict == Verdict::kSkipped;
    if (plain) add_untroubled(keys, wanted);
    return keys;
  }

  GridCell cell(const BranchCommit& commit, const GridKey& key) {
    GridCell gravest;
    for (const BranchResult& result : commit.results) {
      if (result.platform.name != key.second) continue;
      const std::optional<Verdict> verdict = verdict_in(database_, result.platform_run, key.first);
      if (verdict && (!gravest.verdict || gravity(*verdict) < gravity(*gravest.verdict))) {
        gravest = {verdict, result.run};
      }
    }
    return gravest;
  }

 private:
  [[nodiscard]] bool is_named(RowId test) const { return !named_ || named_->contains(test); }

  std::map<GridKey, Trouble> read_troubles() {
    std::map<GridKey, Trouble> troubles;
    std::map<std::string_view, std::size_t> ages;
    std::size_t read = 0;
    for (const BranchCommit& commit : commits_) {
      std::set<std::string_view> platforms;
      for (const BranchResult& result : commit.results) {
        const std::string_view platform = result.platform.name;
        const std::size_t age = ages[platform];
        if (!result.running) platforms.insert(platform);
        if (age > 0 && read > kGridVerdicts) continue;
        Query rows = database_.query(R"(
            SELECT test_id, verdict FROM verdicts
            WHERE platform_run_id = ?1
              AND iif(?2 IS NULL, verdict != Verdict::kSkipped, verdict = ?2))",
                                     result.platform_run, filter_.verdict);
        for (; rows.next(); ++read) {
          if (!is_named(rows.integer(0))) continue;
          const Trouble latest{age, gravity(rows.as<Verdict>(1))};
          ++troubles.try_emplace({rows.integer(0), platform}, latest).first->second.count;
        }
      }
      for (const std::string_view platform : platforms) ++ages[platform];
    }
    return troubles;
  }

  void add_untroubled(std::vector<GridKey>& keys, std::size_t wanted) {
    std::set<GridKey> listed(keys.begin(), keys.end());
    std::set<std::string_view> done;
    for (const BranchCommit& commit : commits_) {
      std::set<std::string_view> platforms;
      for (const BranchResult& result : commit.results) {
        if (result.running || done.contains(result.platform.name)) continue;
        Query rows = database_.query(R"(
            SELECT test_id FROM attempts WHERE platform_run_id = ?1 AND side = Side::kHead
            GROUP BY test_id
            HAVING ?2 IS NULL OR iif(?2 = Verdict::kSkipped, min(outcome) = Outcome::kSkipped,
                                     max(outcome) = Outcome::kPassed))",
                                     result.platform_run, filter_.verdict);
        while (keys.size() < wanted && rows.next()) {
          platforms.insert(result.platform.name);
          const GridKey key{rows.integer(0), result.platform.name};
          if (is_named(key.first) && listed.insert(key).second) keys.push_back(key);
        }
      }
      done.merge(platforms);
    }
  }

  Database& database_;
  const std::vector<BranchCommit>& commits_;
  const GridFilter& filter_;
  std::optional<std::set<RowId>> named_;
};

}  // namespace

std::vector<GridRow> grid_rows(Database& database, const std::vector<BranchCommit>& commits,
                               const GridFilter& filter, int limit) {
  GridReader reader(database, commits, filter);
  const auto first = static_cast<std::size_t>(filter.offset);
  const std::size_t end = first + static_cast<std::size_t>(limit);
  const std::vector<GridKey> keys = reader.keys(end);
  std::vector<GridRow> rows;
  for (std::size_t at = first; at < std::min(end, keys.size()); ++at) {
    std::optional<TestRow> test = find_test_row(database, keys[at].first);
    if (!test) continue;
    GridRow& row = rows.emplace_back(std::move(*test), std::string(keys[at].second));
    for (const BranchCommit& commit : commits) row.cells.push_back(reader.cell(commit, keys[at]));
  }
  return rows;
}

}  // namespace regraft::store
