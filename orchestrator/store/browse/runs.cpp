#include "store/browse/runs.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "store/browse/backports.hpp"
#include "store/columns.hpp"
#include "store/run_reader.hpp"
#include "triage/pasted.hpp"

namespace regraft::store {
namespace {

std::vector<Verification> summaries_of(Database& database, const std::vector<RunId>& ids) {
  std::vector<Verification> runs;
  for (const RunId id : ids) {
    if (auto run = read_run_summary(database, id)) runs.push_back(std::move(*run));
  }
  return runs;
}

// A backport's run counts as one of its sources and of their pull request.
std::vector<RunId> runs_named_by(Database& database, const triage::Reference& named) {
  if (!named.run && !named.pull_request && !named.commit) return {};
  return all_ids(database.query(R"(
      SELECT id FROM runs
      WHERE id = ?1 OR head GLOB ?3 || '*' OR base GLOB ?3 || '*'
         OR url GLOB '*/pull/' || ?2 OR url GLOB '*/pulls/' || ?2 OR instr(title, '(#' || ?2 || ')')
      UNION SELECT run_id FROM pull_request_runs WHERE pull_request = ?2 OR head GLOB ?3 || '*'
      UNION SELECT run_id FROM backports
            WHERE run_id NOT NULL AND id IN (SELECT value FROM json_each(?4)))",
                                named.run, named.pull_request, named.commit,
                                json_array_of(backports_named_by(database, named))));
}

std::vector<RunId> runs_matching(Database& database, const RunFilter& filter) {
  const triage::Reference named = triage::reference_in(filter.text);
  std::vector<RunId> ids = runs_named_by(database, named);
  // A number is part of too many titles and branches, which would crowd out the run that has it.
  if (named.run || named.pull_request) return ids;
  const std::string text = to_lower(filter.text);
  const std::vector<std::string_view> words = split_words(text);
  if (words.empty()) return ids;
  for (Query rows = database.query(R"(
      SELECT id, lower(title || ' ' || branch) AS about FROM runs
      WHERE ?1 IN (0, repository_id) AND instr(about, ?2))",
                                   filter.repository, words.front());
       rows.next();) {
    const std::string about = rows.text(1);
    if (std::ranges::all_of(words, [&](auto word) { return contains(about, word); })) {
      ids.push_back(rows.integer(0));
    }
  }
  return ids;
}

}  // namespace

bool follows_a_forge(Database& database) {
  return database.integer("SELECT 1 FROM followed_repos").has_value();
}

std::vector<RepositoryRow> list_repositories(Database& database) {
  Query rows = database.query(R"(
      SELECT id, name FROM repositories
      ORDER BY (SELECT max(id) FROM runs WHERE repository_id = repositories.id) DESC, name)");
  std::vector<RepositoryRow> repositories;
  while (rows.next()) repositories.push_back({rows.integer(0), rows.text(1)});
  return repositories;
}

std::vector<std::string> list_platforms(Database& database, RowId repository) {
  return all_texts(database.query(R"(
      SELECT DISTINCT platform FROM platform_runs
      WHERE run_id IN (SELECT id FROM runs WHERE +repository_id = ? ORDER BY id DESC LIMIT 2000)
      ORDER BY 1 LIMIT 200)",
                                  repository));
}

std::vector<std::string> list_branches(Database& database, RowId repository, int limit) {
  return all_texts(database.query(R"(
      WITH asked AS (SELECT onto, branch FROM backports b JOIN changes c ON c.id = b.change_id
                     WHERE c.repository_id = ?1)
      SELECT name FROM (
        SELECT branch AS name, 0 AS target, max(id) AS latest FROM runs
        WHERE repository_id = ?1 AND branch != '' GROUP BY branch
        UNION ALL SELECT DISTINCT onto, 1, 0 FROM asked)
      GROUP BY name
      HAVING (max(target) OR name NOT IN (SELECT branch FROM asked WHERE branch IS NOT NULL))
         AND max(latest) > ifnull((SELECT max(through_run) FROM forgotten_results
                                   WHERE repository_id = ?1 AND branch = name AND platform = ''
                                     AND test_id IS NULL), -1)
      ORDER BY max(latest) > 0 DESC, max(target) DESC, max(latest) DESC, name DESC LIMIT ?2)",
                                  repository, limit));
}

std::vector<Verification> list_runs(Database& database, const RunFilter& filter, int limit) {
  const auto named = filter.text.empty()
                         ? std::nullopt
                         : std::optional(json_array_of(runs_matching(database, filter)));
  const auto ids = all_ids(database.query(
      R"(
      SELECT id FROM runs
      WHERE id < ?1 AND ?2 IN (0, repository_id)
        AND (?3 IN ('', branch) OR ?13 AND trusted AND kind != RunKind::kBisect AND head IN (
          SELECT commit_id FROM branches b JOIN branch_commits ON branch_id = b.id
          WHERE b.repository_id = ?2 AND b.name = ?3 AND position NOT NULL))
        AND substr(head, 1, length(?4)) = ?4 AND started_at >= ?10 AND started_at < ?11
        AND (?9 IS NULL OR id IN (SELECT value FROM json_each(?9)))
        AND (?5 IS NULL OR finished_at IS NOT NULL OR alive_until < ?8)
        AND CASE WHEN ?6 = '' THEN ?5 IS NULL OR conclusion = ?5
                 ELSE EXISTS (SELECT 1 FROM platform_runs p WHERE run_id = runs.id AND platform = ?6
                                AND (?5 IS NULL OR p.conclusion = ?5
                                                   AND coverage != Coverage::kLeftOut)) END
        AND NOT (?12 AND EXISTS (SELECT 1 FROM bisections WHERE run_id = runs.id AND culprit != ''))
      ORDER BY id DESC LIMIT ?7)",
      filter.before, filter.repository, filter.branch, filter.commit, filter.conclusion,
      filter.platform, limit, now(), named, filter.since, filter.until, filter.without_culprits,
      filter.by_commits));
  return summaries_of(database, ids);
}

std::vector<Verification> running_runs(Database& database, RowId repository) {
  return summaries_of(database, all_ids(database.query(R"(
      SELECT id FROM runs INDEXED BY unfinished_runs
      WHERE repository_id = ? AND finished_at IS NULL AND alive_until >= ? ORDER BY id)",
                                                       repository, now())));
}

std::vector<Verification> unsettled_runs(Database& database, RowId repository, UnixTime since,
                                         int limit) {
  const auto ids = all_ids(database.query(R"(
      SELECT id FROM runs r
      WHERE id IN (SELECT max(id) FROM runs
                   WHERE repository_id = ?1 AND branch = '' AND kind != RunKind::kBisect
                     AND started_at >= ?2
                   GROUP BY iif(url = '', head, url))
        AND conclusion != Conclusion::kPassed AND (finished_at IS NOT NULL OR alive_until < ?3)
        AND NOT EXISTS (SELECT 1 FROM backports WHERE run_id = r.id)
        AND NOT (trusted AND EXISTS (
          SELECT 1 FROM branches b CROSS JOIN branch_commits c ON c.branch_id = b.id
          WHERE b.repository_id = ?1 AND c.commit_id = r.head AND c.is_on_branch))
      ORDER BY id DESC LIMIT ?4)",
                                          repository, since, now(), limit));
  return summaries_of(database, ids);
}

}  // namespace regraft::store
