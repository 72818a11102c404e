#include "service/jobs/results.hpp"

#include <algorithm>
#include <set>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "flow/other_ci/same_tests.hpp"
#include "git/project_file.hpp"
#include "service/jobs/other_ci.hpp"
#include "store/checks.hpp"
#include "store/jobs.hpp"
#include "store/run_reader.hpp"

namespace regraft::service {
namespace {

// For this long after its verdict, a build that somebody runs again is found without a delivery.
constexpr UnixTime kWatchSeconds = UnixTime{3} * 24 * 3600;
// Jenkins sets its last status, or uploads, before it has finished, and says nothing when it has.
// Between these two, the pause before another look is as long as there has been no news.
constexpr UnixTime kShortestPause = 5;
constexpr UnixTime kLongestPause = 300;

bool is_of_branch(const policy::Check& check) {
  return std::holds_alternative<subject::Branch>(check.subject);
}

// Only the platforms of other CIs are kept, of those that the check's run goes by.
config::Project ci_project(const policy::Check& check, const CommitId& commit, Mirror& mirror) {
  git::Repository& repository = mirror.clone().repository;
  const CommitId& trusted = is_of_branch(check) ? commit : check.comparison.base;
  config::Project project;
  if (!repository.find_commit(trusted) || !repository.find_commit(commit)) return project;
  try {
    project = mirror.trusted_project(trusted).value_or(project);
    const bool may_add =
        check.approved == commit || std::holds_alternative<subject::MergeGroup>(check.subject);
    if (const auto heads = may_add ? git::project_at(repository, commit) : std::nullopt) {
      for (const config::Platform& platform : heads->platforms) {
        if (std::ranges::count(project.platforms, platform.name, &config::Platform::name) == 0) {
          project.platforms.push_back(platform);
        }
      }
    }
  } catch (const Error& error) {  // Its run names the mistake.
    if (error.kind() != Error::Kind::kInput) throw;
  }
  std::erase_if(project.platforms, [](const config::Platform& each) { return !each.ci; });
  return project;
}

// Its parents, if it is nothing but their merge. Which is a head and which its target may not be
// known yet, so it is recorded both ways.
std::vector<CommitId> note_trial_merge(const CommitId& commit, Mirror& mirror,
                                       store::Database& database) {
  git::Repository& repository = mirror.clone().repository;
  if (!mirror.fetch_commit(commit)) return {};
  const git::Commit merge = repository.commit(commit);
  const std::vector<CommitId>& parents = merge.parents;
  if (parents.size() != 2 || !repository.merge_base(parents[0], parents[1])) return {};
  const auto ours = mirror.merge_result(parents[0], parents[1]);
  if (!ours || repository.commit(*ours).tree != merge.tree) return {};
  store::add_trial_merge(database, mirror.clone().name, {commit, parents[0], parents[1]});
  store::add_trial_merge(database, mirror.clone().name, {commit, parents[1], parents[0]});
  return parents;
}

class ResultsLook {
 public:
  ResultsLook(BuildFetcher& fetcher, Mirror& mirror, store::Database& database,
              Reconciler& reconciler)
      : fetcher_(fetcher),
        mirror_(mirror),
        repo_(mirror.clone().name),
        database_(database),
        reconciler_(reconciler) {}

  // `head` is the check's, or another commit of its branch.
  void look(const policy::Check& check, const CommitId& head) {
    const config::Project project = ci_project(check, head, mirror_);
    if (project.platforms.empty()) return;
    Found found;
    for (const config::Platform& platform : project.platforms) {
      const store::CiKey own{repo_, check.subject, head, platform.name};
      if (platform.ci->uploads()) {
        found.emplace_back(own, uploads_of(own, check));
        continue;
      }
      std::vector<policy::CiBuild> builds =
          fetcher_.builds_of(own, *platform.ci, project.wording, check.comparison);
      const VerdictCounts counts = counts_in(builds);
      const bool has_failures = counts[Verdict::kInconclusive] + counts[Verdict::kFlaky] > 0;
      if ((has_failures || (counts[Verdict::kPassed] > 0 && project.list_base_tests)) &&
          !add_history(check, head, platform, project, has_failures, found) &&
          builds.back().awaited.empty()) {
        builds.back().awaited = "the branch's builds cannot be read";
      }
      found.emplace_back(own, std::move(builds));
    }
    store::Transaction transaction(database_);
    for (auto& [key, builds] : found) {
      const policy::CiResults before = store::load_ci_results(database_, key);
      const policy::CiResults after = policy::with_builds(before, std::move(builds), now());
      last_news_ = std::max(last_news_, after.changed_at);
      if (after != before) store::save_ci_results(database_, key, after);
    }
    tell(check, head, project);
    transaction.commit();
  }

  // Asks no CI: only the history that the check is judged by may have grown.
  void review(const policy::Check& check) {
    const CommitId& head = check.comparison.head;
    const config::Project project = ci_project(check, head, mirror_);
    if (!project.platforms.empty()) tell(check, head, project);
  }

  [[nodiscard]] Duration pause() const {
    return std::chrono::seconds(std::clamp(now() - last_news_, kShortestPause, kLongestPause));
  }

 private:
  using Found = std::vector<std::pair<store::CiKey, std::vector<policy::CiBuild>>>;

  VerdictCounts counts_in(const std::vector<policy::CiBuild>& builds) {
    VerdictCounts sum;
    for (const policy::CiBuild& build : builds) {
      const auto run = build.run ? store::read_run_summary(database_, *build.run) : std::nullopt;
      const VerdictCounts counts = run ? run->counts() : VerdictCounts();
      for (const Verdict verdict : kVerdicts) sum[verdict] += counts[verdict];
    }
    return sum;
  }

  // The branch's builds may be older than the service, or than its interest in the branch. Failures
  // need `all` that there are, and the list of tests only the nearest. False where an outage kept
  // even those from us.
  bool add_history(const policy::Check& check, const CommitId& head,
                   const config::Platform& platform, const config::Project& project, bool all,
                   Found& found) {
    const auto is_unread = [](const policy::CiBuild& build) { return !build.awaited.empty(); };
    const auto builds_at = [&](const CommitId& commit) {
      const store::CiKey key{repo_, subject::Branch{check.comparison.target}, commit,
                             platform.name};
      for (const auto& [other, builds] : found) {
        if (other.commit == commit && other.platform == platform.name) return builds;
      }
      const policy::CiResults known = store::load_ci_results(database_, key);
      const bool is_stale = known.changed_at == 0 || std::ranges::any_of(known.builds, is_unread) ||
                            (known.builds.empty() && commit == check.comparison.base);
      if (!is_stale || fetcher_.met_outage()) return known.builds;
      return found.emplace_back(key, fetcher_.builds_of(key, *platform.ci, project.wording, {}))
          .second;
    };
    git::Repository& repository = mirror_.clone().repository;
    bool has_list = false;
    for (const CommitId& base : flow::bases_tested(repository, check.comparison.base, head)) {
      for (const CommitId& commit : flow::ci_history(repository, base, head)) {
        if (counts_in(builds_at(commit))[Verdict::kPassed] == 0) continue;
        has_list = true;
        if (!all) break;
      }
    }
    return has_list || !fetcher_.met_outage();
  }

  // Those of the head, and of its merge into the latest commit of its target that has any.
  std::vector<policy::CiBuild> uploads_of(const store::CiKey& key, const policy::Check& check) {
    git::Repository& repository = mirror_.clone().repository;
    const auto is_on_target = [&](const CommitId& base) {
      if (!repository.find_commit(base)) return false;
      if (repository.is_ancestor(base, check.comparison.base)) return true;
      const auto tip = mirror_.fetch_tip(check.comparison.target);
      return tip && repository.is_ancestor(base, *tip);
    };
    std::vector<policy::CiBuild> builds;
    for (const store::StoredUpload& upload : store::uploads_of(database_, key)) {
      if (!upload.base.empty() && !is_on_target(upload.base)) continue;
      const auto missing = static_cast<std::size_t>(upload.parts_missing);
      builds.push_back({fmt::format("upload {}", upload.run), upload.url, upload.version,
                        upload.run, upload.base,
                        missing == 0 ? "" : "its upload lacks " + count_of(missing, "part")});
    }
    CommitId latest;
    for (const policy::CiBuild& build : builds) {
      if (!build.base.empty() && (latest.empty() || !repository.is_ancestor(build.base, latest))) {
        latest = build.base;
      }
    }
    std::erase_if(builds, [&](const policy::CiBuild& build) {
      return !build.base.empty() && build.base != latest;
    });
    for (policy::CiBuild& build : builds) fetcher_.await_build_of(build);
    return builds;
  }

  // The commits of the branch whose results matter most to the head's verdict.
  std::vector<CommitId> history_of(const policy::Check& check, const CommitId& head) {
    git::Repository& repository = mirror_.clone().repository;
    std::vector<CommitId> commits;
    for (const CommitId& base : flow::bases_tested(repository, check.comparison.base, head)) {
      for (const CommitId& commit : flow::ci_history(repository, base, head)) {
        if (std::ranges::count(commits, commit) == 0) commits.push_back(commit);
      }
    }
    return commits;
  }

  void tell(const policy::Check& check, const CommitId& head, const config::Project& project) {
    std::string state = head;
    bool is_whole = true;
    for (const CommitId& commit : history_of(check, head)) {
      state += store::imports_version(database_, repo_, commit);
    }
    for (const config::Platform& platform : project.platforms) {
      const auto [ignored, results, standing] =
          load_ci_platform(database_, {repo_, check.subject, head, platform.name}, platform);
      is_whole = is_whole && standing.awaited.empty();
      state += fmt::format("\n{} {} {} {} {}", results.changed_at, results.retries, results.refusal,
                           standing.awaited, standing.gaps.size());
      for (const policy::CiBuild& build : results.builds) {
        state += fmt::format("\n{} {} {}", build.url, build.version, build.run.value_or(0));
      }
    }
    reconciler_.submit(check.subject, policy::ResultsSeen{head, sha256_hex(state), is_whole});
  }

  BuildFetcher& fetcher_;
  Mirror& mirror_;
  const std::string& repo_;
  store::Database& database_;
  Reconciler& reconciler_;
  UnixTime last_news_ = 0;
};

}  // namespace

void look_at_results(const CommitId& commit, const config::SiteRepo& repo, BuildFetcher& fetcher,
                     Mirror& mirror, store::Database& database, Reconciler& reconciler) {
  git::Repository& repository = mirror.clone().repository;
  const std::vector<policy::Check> checks = store::followed_checks(database, repo.name);
  const auto is_headed = [&](const policy::Check& check) {
    return check.comparison.head == commit;
  };
  std::vector<CommitId> heads;
  if (std::ranges::none_of(checks, is_headed) &&
      store::has_branchless_uploads(database, repo.name, commit)) {
    heads = note_trial_merge(commit, mirror, database);
  }
  heads.push_back(commit);
  const bool is_known = repository.find_commit(commit).has_value();
  ResultsLook results(fetcher, mirror, database, reconciler);
  std::set<std::pair<std::string, CommitId>> tried;
  std::set<std::string> branches;  // Whose history it is.
  for (const policy::Check& check : checks) {
    const std::string& target = check.comparison.target;
    if (std::ranges::count(heads, check.comparison.head) > 0) {
      results.look(check, check.comparison.head);
    }
    if (!is_known || check.tip.empty() || branches.contains(target) ||
        !tried.emplace(target, check.tip).second || !repository.find_commit(check.tip) ||
        !repository.is_ancestor(commit, check.tip)) {
      continue;
    }
    branches.insert(target);
    policy::Check branch = reconciler.check(subject::Branch{target});
    branch.comparison.target = target;  // It may not be watched.
    if (branch.comparison.head != commit) results.look(branch, commit);
  }
  for (const policy::Check& check : checks) {
    if (branches.contains(check.comparison.target) && !check.results.empty()) results.review(check);
  }
  if (fetcher.is_early()) {
    store::enqueue(database, repo.name, job::LookAtResults{commit}, results.pause());
  }
}

void catch_up_on_results(const std::string& repo, store::Database& database) {
  for (const policy::Check& check : store::followed_checks(database, repo, now() - kWatchSeconds)) {
    if (check.results.empty() && check.phase != policy::Phase::kAwaitingResults) continue;
    store::enqueue(database, repo, job::LookAtResults{check.comparison.head});
    if (is_of_branch(check)) store::enqueue(database, repo, job::LookAtResults{check.tip});
  }
}

}  // namespace regraft::service
