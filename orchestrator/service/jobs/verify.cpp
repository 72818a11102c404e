#include "service/jobs/verify.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/glob.hpp"
#include "flow/pick/adapt.hpp"
#include "flow/verify/live_run.hpp"
#include "flow/verify/plan.hpp"
#include "flow/verify/verify.hpp"
#include "git/project_file.hpp"
#include "policy/redo.hpp"
#include "service/jobs/batch.hpp"
#include "service/jobs/other_ci.hpp"
#include "store/backport_runs.hpp"
#include "store/excuses.hpp"
#include "store/run_reader.hpp"

namespace regraft::service {
namespace {

// Adds the entries that only head has. Head can never change one that the base defines.
template <class Entry>
std::vector<std::string> add_new_entries(std::vector<Entry>& trusted,
                                         const std::vector<Entry>& heads) {
  std::vector<std::string> names;
  for (const Entry& entry : heads) {
    if (std::ranges::find(trusted, entry.name, &Entry::name) != trusted.end()) continue;
    trusted.push_back(entry);
    names.push_back(entry.name);
  }
  return names;
}

void take_additions(const config::Project& heads, bool approved, flow::VerifyRequest& request) {
  config::Project widened = *request.project;
  const std::vector<std::string> new_suites = add_new_entries(widened.suites, heads.suites);
  const std::vector<std::string> new_platforms =
      add_new_entries(widened.platforms, heads.platforms);
  if (new_suites.empty() && new_platforms.empty()) return;
  if (!approved) {
    request.unapproved_suites = new_suites;
    request.unapproved_platforms = new_platforms;
    return;
  }
  widened.digest = sha256_hex(widened.digest + heads.digest);
  request.project = std::move(widened);
}

flow::VerifyRequest verify_request(const job::Verify& job, Mirror& mirror) {
  const Comparison& wanted = job.comparison;
  const bool is_push = std::holds_alternative<subject::Branch>(job.subject);
  // What was pushed to the branch has landed, so its configuration is the branch's own.
  flow::VerifyRequest request{
      .head = wanted.head,
      .base = wanted.base,
      .project = mirror.trusted_project(is_push ? wanted.head : wanted.base),
      .trusted = wanted.trusted,
      .branch = is_push ? wanted.target : "",
      .url = wanted.url,
      .target = wanted.target,
      .awaits_other_ci = true};
  if (!request.project) throw input_error("there is no {} to go by", config::kProjectFile);
  if (is_push) return request;
  const auto merged = mirror.merge_result(wanted.base, wanted.head);
  if (!merged) throw input_error("the pull request conflicts with {}", wanted.target);
  request.head = *merged;
  request.prove =
      flow::needs_proof(mirror.clone().repository, *request.project, wanted.base, *merged);
  if (*merged != wanted.head) request.merged = wanted.head;
  if (const auto heads = git::project_at(mirror.clone().repository, *merged)) {
    take_additions(*heads, job.approved, request);
  }
  return request;
}

// The move is judged as a change would be: by the paths that it touches, on either side.
policy::BaseMove move_since(const RunHeader& previous, const flow::VerifyRequest& request,
                            git::Repository& mirror, store::LazyDatabase& store,
                            const runner::Pool& runners) {
  const config::Project& project = *request.project;
  if (!mirror.find_commit(previous.base) || !mirror.find_commit(previous.head)) return {};
  std::vector<std::string> paths = mirror.changed_paths(previous.base, request.base);
  std::ranges::copy(mirror.changed_paths(previous.head, request.head), std::back_inserter(paths));
  policy::BaseMove move{previous.config_digest != project.digest, false};
  for (const config::Platform& platform : project.platforms) {
    if (!platform.ci && runners.serves(platform)) move.served_platforms.push_back(platform.name);
  }
  if (paths.empty()) return move;
  move.changes_code = std::ranges::any_of(paths, [&](const std::string& path) {
    return !glob_match_any(project.ignore_paths, path) || glob_match_any(project.test_paths, path);
  });
  for (const triage::Selected& selected :
       flow::select_for_paths(store, previous.repository, project, paths)) {
    move.changes_code |= selected.runs;
    if (!selected.runs) move.unselected_suites.push_back(selected.suite);
  }
  return move;
}

void record_start(store::JobId id, const job::Verify& job, RunId run, store::Database& database) {
  store::set_job_run(database, id, run);
  if (job.comparison.pull_request) {
    store::set_run_pull_request(database, run, *job.comparison.pull_request);
  }
}

std::vector<std::string> required_platforms(const config::Project& project) {
  std::vector<std::string> names;
  for (const config::Platform& platform : project.platforms) {
    if (!platform.optional) names.push_back(platform.name);
  }
  return names;
}

// The ticket's own run, if our part of it is done.
std::optional<Verification> run_to_resume(const policy::Check& check,
                                          const flow::VerifyRequest& request,
                                          store::Database& database) {
  auto run = check.run ? store::read_run(database, *check.run) : std::nullopt;
  const bool holds = run && run->state == RunState::kFinished &&
                     run->header.config_digest == request.project->digest;
  return holds ? run : std::nullopt;
}

// Notes in `finished` what is awaited, and what only the other CI could still decide.
void judge_other_ci(const job::Verify& job, const flow::VerifyRequest& request,
                    const flow::Clone& clone, store::LazyDatabase& store, runner::Pool& runners,
                    const Cancel& cancel, policy::RunFinished& finished) {
  for (const config::Platform& platform : request.project->platforms) {
    if (!platform.ci) continue;
    const flow::CiPlatform theirs = load_ci_platform(
        store.open(), {clone.name, job.subject, job.comparison.head, platform.name}, platform);
    const bool was_rerun =
        flow::judge_ci_platform(clone, store, runners, cancel, request, finished.run, theirs);
    if (!theirs.standing.awaited.empty()) {
      finished.awaited.push_back({platform.name, theirs.standing.awaited});
    } else if (!was_rerun && !theirs.standing.left_out) {
      finished.doubts.push_back({platform.name, theirs.standing.retries_left});
    }
  }
}

}  // namespace

void run_verify(store::JobId id, const job::Verify& job, Mirror& mirror, store::LazyDatabase& store,
                runner::Pool& runners, const Cancel& cancel, Reconciler& reconciler) {
  const policy::Check check = reconciler.check(job.subject);
  if (!policy::is_current(check, job.ticket)) return;
  store::Database& database = store.open();
  flow::VerifyRequest request = verify_request(job, mirror);
  request.by_person = job.by_person;
  request.all = policy::needs_every_suite(check);
  const bool needs_approval =
      !request.unapproved_suites.empty() || !request.unapproved_platforms.empty();
  const bool has_other_ci = std::ranges::any_of(
      request.project->platforms, [](const config::Platform& each) { return each.ci.has_value(); });
  std::optional<Verification> run = run_to_resume(check, request, database);
  if (!run && has_other_ci) reconciler.queue(job::LookAtResults{job.comparison.head});
  policy::Redo redo{.verdict_stands = run.has_value()};
  if (!run && job.previous && !needs_approval) {
    run = store::read_run(database, *job.previous);
    if (run) {
      redo = policy::plan_redo(
          *run, move_since(run->header, request, mirror.clone().repository, store, runners));
    }
  }
  const auto tell_of_start = [&](RunId started) {
    const auto* pull = std::get_if<subject::PullRequest>(&job.subject);
    if (pull != nullptr && policy::is_current(reconciler.check(job.subject), job.ticket)) {
      store::set_proposed_run(
          database, {mirror.clone().name, pull->number, job.comparison.head, job.comparison.target},
          started);
    }
    reconciler.submit(
        job.subject, policy::RunStarted{job.ticket, started, required_platforms(*request.project)});
  };
  if (redo.verdict_stands) {
    store::Transaction transaction(database);  // A new head must not come between check and write.
    tell_of_start(run->run);
    transaction.commit();
  } else {
    request.unaffected_suites = redo.unaffected;
    request.on_started = [&](RunId started) {
      store::Transaction transaction(database);
      record_start(id, job, started, database);
      tell_of_start(started);
      transaction.commit();
    };
    request.on_regression = [&](RunId running, const TestVerdict& test) {
      reconciler.submit(job.subject, policy::RegressionFound{job.ticket, running, test.platform});
    };
    run = flow::verify(mirror.clone(), store, runners, cancel, request);
  }
  policy::RunFinished finished{
      .ticket = job.ticket, .run = run->run, .needs_approval = needs_approval};
  judge_other_ci(job, request, mirror.clone(), store, runners, cancel, finished);

  store::Transaction transaction(database);
  store::set_job_run(database, id, run->run);
  // A failure of the run before this one may have been waived meanwhile.
  if (store::apply_waivers(database, run->run) || has_other_ci) {
    run = flow::conclude_run(database, run->run);
  }
  std::erase_if(finished.doubts, [&](const policy::Doubt& doubt) {
    const auto own = std::ranges::find(run->platforms, doubt.platform, &PlatformResult::name);
    return own == run->platforms.end() || own->conclusion != Conclusion::kUndecided;
  });
  finished.reach = policy::reach_of(*run);
  reconciler.submit(job.subject, finished);
  if (std::holds_alternative<subject::PullRequest>(job.subject) && check.verdict != run->run &&
      reconciler.check(job.subject).verdict == run->run) {
    note_batch_verdict(job.comparison.pull_request.value(), *run, mirror.clone().name, database,
                       reconciler);
  }
  transaction.commit();
}

}  // namespace regraft::service
