#include "flow/other_ci/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <iterator>

#include "base/text.hpp"
#include "flow/other_ci/reruns.hpp"
#include "flow/other_ci/same_tests.hpp"
#include "store/ci_verdicts.hpp"
#include "store/history.hpp"
#include "store/imports.hpp"
#include "store/run_reader.hpp"
#include "triage/imported.hpp"
#include "triage/other_ci.hpp"

namespace regraft::flow {
namespace {

// What the other CI's own results show, with no rerun of ours.
class CiJudge {
 public:
  CiJudge(git::Repository& repository, store::Database& database, const VerifyRequest& request,
          RunId run, const CiPlatform& theirs)
      : repository_(repository),
        database_(database),
        theirs_(theirs),
        name_(theirs.platform.name),
        wording_(request.project->wording),
        compares_tests_(request.project->list_base_tests) {
    const CommitId& head = request.merged.empty() ? request.head : request.merged;
    const auto history_at = [&](const CommitId& base) {
      const ChangeUnderTest change{base, head, repository.changed_paths(base, request.head)};
      return store::BaseHistory(database, run, name_, history_commits(repository, change));
    };
    for (const CommitId& base : possible_bases(repository, request, head)) {
      histories_.push_back(history_at(base));
      changes_.push_back({base, repository.is_ancestor(base, head) ? head : request.head, {}});
    }
    const std::vector<CommitId> parents = repository.commit(head).parents;
    if (request.branch.empty() || parents.empty()) return;
    latest_.emplace(history_at(parents.front()));
    changes_ = {{parents.front(), head, {}}};
  }

  store::CiVerdicts judge() {
    std::vector<RunId> runs;
    for (const std::string& gap : theirs_.standing.gaps) add_gap(gap);
    for (const policy::CiBuild& build : theirs_.results.builds) {
      if (!build.run) continue;
      const std::optional<Verification> stored = store::read_run_summary(database_, *build.run);
      if (!stored) {
        add_gap(fmt::format("its reports, which were in run {} and have been pruned", *build.run));
        continue;
      }
      runs.push_back(*build.run);
      for (const Omission& omission : stored->left_out) {
        if (omission.blocks) add_gap(omission.reason);
      }
    }
    if (!runs.empty()) {
      const std::string& url = theirs_.results.builds.back().url;
      found_.source = fmt::format("reported in run{} {}{}", runs.size() == 1 ? "" : "s",
                                  fmt::join(runs, ", "), url.empty() ? "" : " by " + url);
    }
    const store::ImportedTests tests = store::read_imported_tests(database_, runs);
    found_.counts[Verdict::kPassed] = tests.passed;
    found_.counts[Verdict::kSkipped] = tests.skipped;
    for (const store::TroubledTest& test : tests.troubled) add(test);
    const auto shows_something = [](const TestVerdict& test) {
      return test.head.passes() > 0 || blocks(test);
    };
    if (found_.left_out.empty() && found_.counts[Verdict::kPassed] == 0 &&
        std::ranges::none_of(found_.tests, shows_something)) {
      add_gap("no test passed, so nothing shows that head works");
    }
    if (found_.left_out.empty()) add_lost_tests(runs);  // A job that died loses all of its own.
    const bool has_gaps = std::ranges::any_of(found_.left_out, &Omission::blocks);
    found_.coverage = has_gaps ? Coverage::kIncomplete : Coverage::kTested;
    return std::move(found_);
  }

 private:
  std::vector<CommitId> possible_bases(git::Repository& repository, const VerifyRequest& request,
                                       const CommitId& head) const {
    std::vector<CommitId> bases;
    for (const policy::CiBuild& build : theirs_.results.builds) {
      const bool is_known = !build.base.empty() && repository.find_commit(build.base);
      for (const CommitId& base :
           is_known ? std::vector{build.base} : bases_tested(repository, request.base, head)) {
        if (std::ranges::count(bases, base) == 0) bases.push_back(base);
      }
    }
    return bases;
  }

  void add_lost_tests(const std::vector<RunId>& runs) {
    std::optional<LostTests> lost;
    if (compares_tests_) lost = find_lost_tests(repository_, database_, name_, runs, changes_);
    if (lost) {
      found_.counts[Verdict::kSkipped] -= lost->skipped;
      found_.counts[Verdict::kInconclusive] += static_cast<int>(lost->tests.size());
      std::ranges::move(lost->tests, std::back_inserter(found_.tests));
      std::ranges::move(lost->left_out, std::back_inserter(found_.left_out));
      return;
    }
    found_.left_out.push_back(
        {name_, "",
         fmt::format("a comparison with base's list of tests, since {}; a test that has vanished "
                     "would go unnoticed",
                     compares_tests_ ? "its CI has not reported on the branch"
                                     : "`list_base_tests` is off")});
    const auto has_no_part = [&](RunId run) {
      return store::imported_parts(database_, run).empty();
    };
    if (std::ranges::any_of(runs, has_no_part)) {
      add_gap(
          "nothing shows that all its uploads have come: give each a `key` and a `part`, which is "
          "1/1 for an only one, or upload the branch's results too");
    }
  }

  void add_gap(const std::string& why) {
    if (std::ranges::count(found_.left_out, why, &Omission::reason) > 0) return;
    found_.left_out.push_back({name_, "", why, true});
  }

  // A branch is compared with its last decided commit, however old. A test that was not known to
  // pass there would keep it undecided for ever, so for that one the commits since then count.
  std::vector<triage::History> histories_of(const store::TroubledTest& test) const {
    std::vector<triage::History> histories;
    histories.reserve(histories_.size());
    for (const store::BaseHistory& history : histories_) {
      histories.push_back(history.of(test.suite, test.id));
    }
    if (latest_ && std::ranges::count(histories, Outcome::kPassed, &triage::History::latest) == 0) {
      return {latest_->of(test.suite, test.id)};
    }
    return histories;
  }

  void add(const store::TroubledTest& test) {
    triage::ImportedEvidence seen(wording_);
    std::int64_t failure = 0;
    for (const store::CiAttempt& attempt : test.attempts) {
      if (seen.add(attempt.run, attempt.result, attempt.signature)) failure = attempt.failure;
    }
    if (seen.passed()) {
      ++found_.counts[Verdict::kPassed];
      return;
    }
    TestVerdict verdict =
        triage::judge_on_any_base(test.id, seen.evidence(), seen.last(), histories_of(test));
    verdict.suite = test.suite;
    verdict.platform = name_;
    ++found_.counts[verdict.verdict];
    found_.tests.push_back(std::move(verdict));
    found_.failures.push_back(failure);
  }

  git::Repository& repository_;
  store::Database& database_;
  const CiPlatform& theirs_;
  const std::string& name_;
  triage::Wording wording_;
  bool compares_tests_;
  std::vector<ChangeUnderTest> changes_;  // What head's list of tests is compared across.
  std::deque<store::BaseHistory> histories_;
  std::optional<store::BaseHistory> latest_;  // Of a branch: up to head's parent.
  store::CiVerdicts found_;
};

}  // namespace

std::vector<CommitId> bases_tested(git::Repository& repository, const CommitId& base,
                                   const CommitId& head) {
  if (base.empty() || base == head || !repository.find_commit(base)) return {};
  const auto fork = repository.merge_base(base, head);
  if (!fork || *fork == base || *fork == head) return {base};
  return {*fork, base};
}

bool judge_ci_platform(const Clone& clone, store::LazyDatabase& store, runner::Pool& runners,
                       const Cancel& cancel, const VerifyRequest& request, RunId run,
                       const CiPlatform& theirs) {
  store::Database& database = store.open();
  const std::string& name = theirs.platform.name;
  if (const policy::CiStanding& standing = theirs.standing;
      standing.left_out || !standing.awaited.empty()) {
    const std::string why = standing.left_out ? "it is optional, and its CI has not reported"
                                              : "waiting for its CI: " + standing.awaited;
    store::set_ci_verdicts(
        database, run, name,
        {.coverage = standing.left_out ? Coverage::kLeftOut : Coverage::kIncomplete,
         .left_out = {{name, "", why, !standing.left_out}}});
    return false;
  }
  store::CiVerdicts found = CiJudge(clone.repository, database, request, run, theirs).judge();
  if (!theirs.results.refusal.empty()) {
    found.left_out.push_back(
        {name, "", "a retry of the failed jobs, since " + theirs.results.refusal});
  }
  if (!request.merged.empty() &&
      std::ranges::count(theirs.results.builds, request.base, &policy::CiBuild::base) == 0) {
    found.left_out.push_back({name, "", policy::kNewerCommitsLeftOut});
  }
  // Only what is stored says which failures are excused.
  const auto store_and_list_open = [&] {
    store::set_ci_verdicts(database, run, name,
                           with_reruns(found, store, store::reruns_of(database, run, name)));
    std::vector<TestVerdict> open = load_verification(store, run).tests;
    std::erase_if(open, [&](const TestVerdict& test) {
      return test.platform != name || !blocks(test) || test.verdict == Verdict::kRegression;
    });
    return open;
  };
  std::vector<TestVerdict> open = store_and_list_open();
  if (rerun_doubts(clone, store, runners, cancel, request, run, theirs.platform, open)) {
    open = store_and_list_open();
  }
  return found.coverage == Coverage::kTested &&
         std::ranges::all_of(open, [](const TestVerdict& test) { return test.base.runs > 0; });
}

}  // namespace regraft::flow
