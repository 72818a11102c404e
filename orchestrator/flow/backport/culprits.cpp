#include "flow/backport/culprits.hpp"

#include <algorithm>
#include <map>

#include "base/glob.hpp"
#include "base/text.hpp"
#include "flow/verify/plan.hpp"
#include "git/commit_writer.hpp"
#include "git/history/log.hpp"
#include "git/history/message.hpp"
#include "git/picker.hpp"
#include "git/tree_diff.hpp"
#include "policy/batch_culprits.hpp"
#include "store/backports.hpp"

namespace regraft::flow {
namespace {

using policy::ChangeSet;
using policy::TrialResult;
using TestName = std::pair<std::string, std::string>;  // Its suite, and its id.

constexpr const char* kAnySuite = "*";  // Another CI's reports do not name ours.

// One change as the branch has it, resolutions included.
struct BranchChange {
  std::string key;                // Empty for a person's own commit.
  std::vector<CommitId> names{};  // Trunk's ids, or the person's commit's.
  std::vector<git::Commit> commits{};
};

std::vector<BranchChange> changes_on_branch(git::Repository& repository, const Backport& batch,
                                            const CommitId& base) {
  std::vector<BranchChange> changes;
  for (const git::LoggedCommit& commit :
       git::read_log(repository, {batch.commit, "^" + base}, {"--first-parent", "--no-merges"})) {
    const std::vector<std::string> origins = git::origins_of(commit.message);
    const auto item = std::ranges::find(
        batch.items, CommitId(origins.empty() ? "" : origins.back()), &BackportItem::source);
    // A change that the batch has set aside or dropped can only be there by hand.
    const bool is_member = item != batch.items.end() && item->is_taken();
    if (!is_member || changes.empty() || changes.back().key != item->change) {
      changes.push_back({is_member ? item->change : ""});
    }
    changes.back().names.push_back(is_member ? item->commit.id : commit.id);
    changes.back().commits.push_back(repository.commit(commit.id));
  }
  return changes;
}

bool fails_by_itself(const TestVerdict* test) {
  return test->head.always_failed() && !test->batch_only && test->id != kBuildTest &&
         test->id != kSuiteTest;
}

class BatchTrials {
 public:
  BatchTrials(const Clone& clone, store::LazyDatabase& store, const VerifyStep& step,
              const Backport& batch, const Verification& run)
      : clone_(clone),
        store_(store),
        step_(step),
        batch_(batch),
        picker_(clone.repository),
        changes_(changes_on_branch(clone.repository, batch, run.header.base)),
        head_tree_(clone.repository.commit(run.header.head).tree),
        request_{.head = {},
                 .base = run.header.base,
                 .project = step.how.project ? *step.how.project
                                             : required_project(clone, run.header.head),
                 .trusted = step.how.trusted,
                 .target = batch.onto,
                 .max_reruns = step.how.max_reruns,
                 .rerun_time = step.how.rerun_time} {
    choose_tests(run);
  }

  [[nodiscard]] const std::vector<BranchChange>& changes() const { return changes_; }
  [[nodiscard]] int trials() const { return trials_; }

  policy::CulpritAnswer search() {
    ChangeSet all;
    for (std::size_t at = 0; at < changes_.size(); ++at) all.insert(at);
    const bool whole_fails = pick(all).second == head_tree_;
    if (whole_fails) failures_[all] = first_failure_;
    return policy::find_culprits({changes_.size(), whole_fails, likely(),
                                  [&](const ChangeSet& set) { return pick(set).first; },
                                  [&](const ChangeSet& set) { return attempt(set); }});
  }

  [[nodiscard]] std::string failure_of(const ChangeSet& witness) const {
    const auto found = failures_.find(witness);
    return found == failures_.end() ? first_failure_ : found->second;
  }

 private:
  static std::string describe_failures(const std::vector<const TestVerdict*>& tests) {
    const TestVerdict& first = *tests.front();
    const std::string name = first.id == kBuildTest   ? "the build"
                             : first.id == kSuiteTest ? first.suite
                                                      : first.id;
    return fmt::format("{} on {}{}", name, first.platform,
                       tests.size() > 1 ? fmt::format(" (and {} more)", tests.size() - 1) : "");
  }

  // Each platform costs a build, so one is enough for a test that regressed on several.
  void choose_tests(const Verification& run) {
    const config::Project& project = *request_.project;
    std::string elsewhere;
    std::vector<const TestVerdict*> regressions;
    std::map<std::string, std::set<TestName>> by_platform;
    for (const TestVerdict& test : run.tests) {
      if (test.verdict != Verdict::kRegression || test.excused) continue;
      const auto platform =
          std::ranges::find(project.platforms, test.platform, &config::Platform::name);
      const bool is_theirs = platform != project.platforms.end() && platform->ci;
      if (is_theirs && runs_only_elsewhere(project, *platform)) {
        elsewhere = test.platform;
        continue;
      }
      regressions.push_back(&test);
      by_platform[test.platform].insert({is_theirs ? kAnySuite : test.suite, test.id});
    }
    if (regressions.empty() && !elsewhere.empty()) {
      throw input_error("only another CI runs {}, so parts of the batch cannot be tried",
                        elsewhere);
    }
    if (regressions.empty()) throw input_error("run {} names no test that regressed", run.run);
    first_failure_ = describe_failures(regressions);
    while (!by_platform.empty()) {
      const auto widest = std::ranges::max_element(
          by_platform, {}, [](const auto& platform) { return platform.second.size(); });
      request_.platforms.push_back(widest->first);
      regressed_.insert(widest->second.begin(), widest->second.end());
      for (auto& [platform, tests] : by_platform) {
        std::erase_if(tests, [&](const TestName& test) { return regressed_.contains(test); });
      }
      std::erase_if(by_platform, [](const auto& platform) { return platform.second.empty(); });
    }
    // A rerun of the run's failures also copes with one that is rare, or needs its whole suite, but
    // it repeats what passes on both sides.
    if (std::ranges::all_of(regressions, fails_by_itself)) {
      for (const auto& [suite, id] : regressed_) request_.tests.push_back(id);
    } else {
      request_.failed_in = run.run;
    }
    for (const config::Suite& suite : project.suites) {
      const auto may_hold = [&](const TestName& test) {
        return test.first == suite.name || test.first == kAnySuite;
      };
      if (std::ranges::none_of(regressed_, may_hold)) {
        request_.unaffected_suites.push_back(suite.name);
      } else {
        suspect_paths_.insert(suspect_paths_.end(), suite.paths.begin(), suite.paths.end());
      }
    }
  }

  // Those that were blamed before, else those that touch the `paths` of a suite that regressed.
  ChangeSet likely() {
    ChangeSet blamed;
    ChangeSet near;
    for (std::size_t at = 0; at < changes_.size(); ++at) {
      for (const BackportItem& item : batch_.items) {
        if (item.change == changes_[at].key && !item.blame.what.empty()) blamed.insert(at);
      }
      for (const git::Commit& commit : changes_[at].commits) {
        for (const git::FileChange& file : picker_.changes(commit)) {
          if (glob_match_any(suspect_paths_, file.path)) near.insert(at);
        }
      }
    }
    return blamed.empty() ? near : blamed;
  }

  // Those of the set that apply, and the tree that they give.
  std::pair<ChangeSet, git::ObjectId> pick(const ChangeSet& set) {
    std::pair<ChangeSet, git::ObjectId> picked{{}, clone_.repository.commit(request_.base).tree};
    for (const std::size_t at : set) {
      const auto [known, is_new] = picks_.try_emplace({at, picked.second}, picked.second);
      for (const git::Commit& commit : changes_[at].commits) {
        if (!is_new || known->second.empty()) break;
        const git::Merged merged = picker_.apply(commit, known->second);
        known->second = merged.clean() ? merged.tree : "";
      }
      if (known->second.empty()) continue;
      picked.first.insert(at);
      picked.second = known->second;
    }
    return picked;
  }

  TrialResult attempt(const ChangeSet& set) {
    const std::string title = fmt::format("{}: {} of {}", batch_.change.title, set.size(),
                                          count_of(changes_.size(), "change"));
    clone_.progress.step(fmt::format("Looking for the culprit, trial {}. {}", ++trials_, title));
    request_.head =
        git::write_trial_commit(clone_.repository, pick(set).second, {request_.base}, title);
    const Verification trial = verify(clone_, store_, step_.runners, step_.cancel, request_);
    std::vector<const TestVerdict*> failures;
    bool is_sure = std::ranges::none_of(trial.platforms, [&](const PlatformResult& platform) {
      return std::ranges::count(request_.platforms, platform.name) > 0 &&
             has_blocking_gap(trial, platform);
    });
    for (const TestVerdict& test : trial.tests) {
      const bool is_wanted =
          regressed_.contains({test.suite, test.id}) || regressed_.contains({kAnySuite, test.id});
      if (is_wanted && test.verdict == Verdict::kRegression) failures.push_back(&test);
      if (blocks(test) && (is_wanted || test.id == kBuildTest || test.id == kSuiteTest)) {
        is_sure = false;
      }
    }
    if (failures.empty()) return is_sure ? TrialResult::kPasses : TrialResult::kUnknown;
    failures_[set] = describe_failures(failures);
    return TrialResult::kFails;
  }

  // That no suite ran a test is no gap of a platform's: a later change may be what adds the test.
  static bool has_blocking_gap(const Verification& trial, const PlatformResult& platform) {
    return std::ranges::any_of(trial.left_out, [&](const Omission& gap) {
      return gap.blocks && gap.platform == platform.name;
    });
  }

  const Clone& clone_;
  store::LazyDatabase& store_;
  const VerifyStep& step_;
  const Backport& batch_;
  git::Picker picker_;
  std::vector<BranchChange> changes_;
  git::ObjectId head_tree_;
  VerifyRequest request_;
  std::set<TestName> regressed_;
  std::vector<std::string> suspect_paths_;
  std::string first_failure_;
  std::map<ChangeSet, std::string> failures_;
  std::map<std::pair<std::size_t, git::ObjectId>, git::ObjectId> picks_;  // Empty: a conflict.
  int trials_ = 0;
};

std::map<CommitId, Blame> blames_of(const BatchTrials& trials,
                                    const policy::CulpritAnswer& answer) {
  std::map<CommitId, Blame> blames;
  for (const policy::CulpritGroup& group : answer.groups) {
    for (const std::size_t at : group.blamed) {
      std::vector<std::string> others;
      for (const std::size_t other : group.blamed) {
        if (other != at) others.emplace_back(short_id(trials.changes()[other].names.front()));
      }
      const Blame blame{"breaks " + trials.failure_of(group.witness) +
                            (others.empty() ? "" : ", together with " + join(others, " and ")),
                        at == *group.blamed.rbegin()};
      for (const CommitId& name : trials.changes()[at].names) {
        if (blame.is_culprit || !blames.contains(name)) blames[name] = blame;
      }
    }
  }
  return blames;
}

}  // namespace

Culprits find_culprits(const Clone& clone, store::LazyDatabase& store, const VerifyStep& step,
                       Backport& batch, const Verification& run) {
  Culprits found;
  std::map<CommitId, Blame> blames;
  try {
    BatchTrials trials(clone, store, step, batch, run);
    const policy::CulpritAnswer answer = trials.search();
    found.trials = trials.trials();
    blames = blames_of(trials, answer);
    for (std::size_t at = 0; at < trials.changes().size(); ++at) {
      for (const CommitId& name : trials.changes()[at].names) {
        if (blames.contains(name)) found.commits.push_back(name);
        if (answer.suspects.contains(at)) found.suspects.push_back(name);
      }
    }
    if (!answer.suspects.empty()) {
      found.problem =
          "the parts that would tell the suspects apart do not build, or give no result";
    } else if (!answer.rest_passes) {
      found.problem = "what is left does not build, or gives no result";
    } else if (answer.groups.empty()) {
      found.problem = "the regression did not come back";
    }
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kCancelled) throw;
    found.problem = error.what();
    return found;
  }
  for (const CommitId& suspect : found.suspects) {
    blames.try_emplace(suspect, Blame{"is a suspect that could not be tried alone"});
  }
  store::save_blames(store.open(), batch.id, blames);
  for (BackportItem& item : batch.items) item.blame = blames[item.commit.id];
  return found;
}

}  // namespace regraft::flow
