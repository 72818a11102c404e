#include "flow/other_ci/same_tests.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "results/fields.hpp"
#include "results/places.hpp"
#include "store/ci_verdicts.hpp"
#include "triage/imported.hpp"
#include "triage/rule.hpp"

namespace regraft::flow {
namespace {

using triage::ListedTest;

// The mildest first.
enum class Loss : std::uint8_t { kRemoved, kSilenced, kSkipped, kMissing };
using Losses = std::map<std::pair<std::string, std::string>, Loss>;  // By suite and id.

std::vector<ListedTest> tests_in(store::Database& database, const std::vector<RunId>& runs) {
  std::vector<ListedTest> tests = store::list_imported_tests(database, runs);
  for (ListedTest& test : tests) test.name = results::shared_name(test.id);
  return tests;
}

struct BaseList {
  CommitId commit;
  std::vector<ListedTest> tests;
};

struct NearImports {
  // Of the nearest commit whose results are whole, or else of the nearest that has any.
  std::optional<store::CommitImports> nearest;
  // Of the nearest whose results are whole and hold no failure, at which a job may have stopped.
  std::optional<store::CommitImports> unbroken;
};

NearImports imports_near(git::Repository& repository, store::Database& database, RunId beside,
                         const std::string& platform, const ChangeUnderTest& change) {
  NearImports near;
  for (const CommitId& commit : ci_history(repository, change.base, change.head)) {
    store::CommitImports imports = store::imports_of(database, beside, commit, platform);
    if (!imports.has_passes) continue;
    if (!near.nearest || (!near.nearest->is_whole && imports.is_whole)) near.nearest = imports;
    if (imports.is_whole && !imports.has_failures) {
      near.unbroken = std::move(imports);
      break;
    }
  }
  return near;
}

BaseList list_of(store::Database& database, const store::CommitImports& imports) {
  BaseList list{imports.commit, tests_in(database, imports.runs)};
  std::erase_if(list.tests, [](const ListedTest& test) {
    return test.never_ran || test.name.ends_with(results::kOutsideTests);  // There while broken.
  });
  return list;
}

Losses losses_against(git::Repository& repository, const BaseList& base, const CommitId& commit,
                      const std::vector<ListedTest>& head) {
  const triage::ListChanges changes = triage::compare_lists(base.tests, head);
  Losses losses;
  for (const ListedTest* test : changes.skipped) losses[{test->suite, test->id}] = Loss::kSkipped;
  for (const ListedTest* test : changes.silenced) losses[{test->suite, test->id}] = Loss::kSilenced;
  if (changes.missing.empty()) return losses;
  const auto names_of = [](const std::vector<const ListedTest*>& tests) {
    std::vector<std::string> names;
    names.reserve(tests.size());
    for (const ListedTest* test : tests) names.push_back(test->name);
    return names;
  };
  std::vector<std::string> running;
  for (const ListedTest& test : head) {
    if (test.outcome != Outcome::kSkipped) running.push_back(test.name);
  }
  const std::set<std::string> removed = triage::removed_on_purpose(
      names_of(changes.missing), running, names_of(changes.added),
      changed_words(repository,
                    {base.commit, commit, repository.changed_paths(base.commit, commit)}));
  for (const ListedTest* test : changes.missing) {
    losses[{test->suite, test->id}] =
        removed.contains(test->name) ? Loss::kRemoved : Loss::kMissing;
  }
  return losses;
}

Losses common_to(const Losses& some, const Losses& others) {
  Losses common;
  for (const auto& [test, loss] : some) {
    if (const auto other = others.find(test); other != others.end()) {
      common[test] = std::min(loss, other->second);
    }
  }
  return common;
}

}  // namespace

std::vector<CommitId> ci_history(git::Repository& repository, const CommitId& base,
                                 const CommitId& head) {
  // Three failures are a regression only beside about this many passes.
  constexpr std::size_t kCommits = 20;
  std::vector<CommitId> commits = repository.ancestors(base, kCommits);
  std::erase(commits, head);
  return commits;
}

std::optional<LostTests> find_lost_tests(git::Repository& repository, store::Database& database,
                                         const std::string& platform,
                                         const std::vector<RunId>& runs,
                                         const std::vector<ChangeUnderTest>& changes) {
  const std::vector<ListedTest> head = tests_in(database, runs);
  const bool head_fails = std::ranges::count(head, Outcome::kFailed, &ListedTest::outcome) > 0;
  std::optional<Losses> losses;
  for (const ChangeUnderTest& change : changes) {
    const auto [nearest, unbroken] =
        imports_near(repository, database, runs.at(0), platform, change);
    if (!nearest) continue;
    Losses own = losses_against(repository, list_of(database, *nearest), change.head, head);
    if (head_fails && unbroken && unbroken->commit != nearest->commit) {
      // A job that stops at its first failure lacks the same tests on both sides.
      for (const auto& [test, loss] :
           losses_against(repository, list_of(database, *unbroken), change.head, head)) {
        if (loss == Loss::kMissing) own.emplace(test, loss);
      }
    }
    losses = losses ? common_to(*losses, own) : std::move(own);
    if (losses->empty()) break;
  }
  if (!losses) return std::nullopt;
  LostTests lost;
  std::map<Loss, std::vector<std::string>> listed;
  for (const auto& [key, loss] : *losses) {
    const auto& [suite, id] = key;
    if (loss < Loss::kSkipped) {
      listed[loss].push_back(id);
      continue;
    }
    const bool is_skipped = loss == Loss::kSkipped;
    const auto ground = is_skipped ? triage::Ground::kNewlySkipped : triage::Ground::kMissing;
    TestVerdict test = triage::explain(id, {}, {Verdict::kInconclusive, ground});
    test.suite = suite;
    test.platform = platform;
    lost.tests.push_back(std::move(test));
    if (is_skipped) ++lost.skipped;
  }
  for (const auto& [loss, ids] : listed) {
    lost.left_out.push_back(
        {platform, "",
         fmt::format("{} that {}, such as {}", count_of(ids.size(), "test"),
                     loss == Loss::kRemoved ? "the change removes or renames"
                                            : "failed on base, and that head skips",
                     ids.front())});
  }
  return lost;
}

}  // namespace regraft::flow
