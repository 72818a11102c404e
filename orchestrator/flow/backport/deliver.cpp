#include "flow/backport/deliver.hpp"

#include <algorithm>
#include <atomic>
#include <future>

#include "flow/backport/branch.hpp"
#include "flow/backport/members.hpp"
#include "flow/pick/adapt.hpp"
#include "flow/verify/plan.hpp"
#include "git/commit_writer.hpp"
#include "git/picker.hpp"
#include "git/project_file.hpp"
#include "report/batch_text.hpp"
#include "store/backports.hpp"

namespace regraft::flow {
namespace {

constexpr std::size_t kMaxParallelTargets = 8;  // Each still waits for a free runner.

// Says which target a step or warning is about.
class TargetProgress : public Progress {
 public:
  TargetProgress(Progress& inner, const std::string& onto) : inner_(inner), prefix_(onto + ": ") {}

  void step(std::string_view text) override { inner_.step(prefix_ + std::string(text)); }
  void warn(std::string_view text) override { inner_.warn(prefix_ + std::string(text)); }

 private:
  Progress& inner_;
  std::string prefix_;
};

// A branch that could not be moved is verified as it would be merged today.
void merge_into_tip(git::Repository& repository, const Backport& backport, VerifyRequest& request) {
  const git::Merged merged = git::Picker(repository)
                                 .apply(git::change_between(backport.base, backport.tree),
                                        repository.commit(backport.tip).tree);
  if (!merged.clean()) {
    throw input_error("it conflicts with {} as that stands today, in {}: rebase it", backport.onto,
                      merged.conflicts.front().path);
  }
  request.base = backport.tip;
  request.merged = backport.commit;
  request.head = git::write_trial_commit(repository, merged.tree, {backport.tip, backport.commit},
                                         "Trial merge of " + backport.branch);
}

bool is_left_to_other_ci(const config::Project& project) {
  return !project.platforms.empty() &&
         std::ranges::all_of(project.platforms, [&](const config::Platform& platform) {
           return runs_only_elsewhere(project, platform);
         });
}

// On a thread of its own.
void verify_backport(const Clone& shared, const std::string& database_file, const VerifyStep& step,
                     BackportResult& result) {
  Backport& backport = result.backport;
  TargetProgress progress(shared.progress, backport.onto);
  const auto repository = shared.repository.reopen();
  store::LazyDatabase store(database_file);
  VerifyRequest request = step.how;
  request.head = backport.commit;
  request.base = backport.base;
  request.branch = backport.branch;
  request.target = backport.onto;
  request.on_started = [&](RunId run) {
    store::set_backport_run(store.open(), backport.id, backport.commit, run);
  };
  const Clone clone{*repository, shared.name, progress, shared.config_file};
  try {
    if (!backport.tip.empty()) merge_into_tip(*repository, backport, request);
    const auto project = git::find_project(repository.get(), clone.config_file, backport.commit);
    if (project && is_left_to_other_ci(*project)) {
      return progress.warn("not verified here: another CI runs every platform, once it is pushed");
    }
    if (backport.is_adapted()) {
      request.prove |=
          project && needs_proof(*repository, *project, backport.base, backport.commit);
    }
    result.verification = verify(clone, store, step.runners, step.cancel, request);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kCancelled) throw;
    result.verify_error = error;
  }
  if (!backport.is_batch() || !result.verification) return;
  const Verification& run = *result.verification;
  if (run.conclusion == Conclusion::kRegression) {
    progress.warn(fmt::format("run {} found a regression; looking for its culprits", run.run));
    result.culprits = find_culprits(clone, store, step, backport, run);
  } else if (run.conclusion == Conclusion::kPassed && !run.header.narrowed) {
    store::save_blames(store.open(), backport.id, {});
    for (BackportItem& item : backport.items) item.blame = {};
  }
}

void verify_backports(const Clone& clone, const std::string& database_file, const VerifyStep& step,
                      std::vector<BackportResult>& results) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < results.size(); index = next++) {
      if (results[index].backport.status != BackportStatus::kPicked) continue;
      verify_backport(clone, database_file, step, results[index]);
    }
  };
  std::vector<std::future<void>> workers(std::min(results.size(), kMaxParallelTargets));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
}

void publish_backport(const Clone& clone, store::Database& database, const Delivery& delivery,
                      BackportResult& result) {
  const Backport& backport = result.backport;
  const Destination& to = *delivery.publish;
  try {
    if (backport.status != BackportStatus::kPicked) {
      // Its pull request would go on holding what the batch no longer does.
      if (backport.is_batch()) close_publication(clone, database, to.forge, backport);
      return;
    }
    result.publication = publish(clone, database, to, backport);
    if (!result.publication->holds_pick) return;
    if (backport.is_batch() && to.lists_changes) {
      post_comment(to.forge, result.publication->number, report::kBatchComment,
                   report::batch_table(backport));
    }
    if (result.verification) {
      publish_verdict(to.forge, clone.progress, result.publication->number, backport.commit,
                      *result.verification);
    }
  } catch (const Error& error) {
    if (!delivery.keep_going || error.kind() == Error::Kind::kCancelled) throw;
    result.publish_error = error;
  }
}

std::vector<BackportResult> check_picks(const Clone& clone, store::LazyDatabase& store,
                                        std::vector<Backport> picked, const Delivery& delivery) {
  std::vector<BackportResult> results;
  for (Backport& backport : picked) results.push_back({std::move(backport)});
  if (delivery.on_picked) delivery.on_picked(results);
  if (delivery.verify) verify_backports(clone, store.file(), *delivery.verify, results);
  if (delivery.on_verified) delivery.on_verified(results);
  return results;
}

std::vector<BackportResult> publish_all(const Clone& clone, store::LazyDatabase& store,
                                        std::vector<BackportResult> results,
                                        const Delivery& delivery) {
  for (BackportResult& result : results) {
    if (delivery.publish) publish_backport(clone, store.open(), delivery, result);
  }
  return results;
}

// Each round drops a change, so this ends.
void verify_without_culprits(const Clone& clone, store::LazyDatabase& store,
                             const BackportRequest& asked, const Delivery& delivery,
                             BackportResult& result) {
  const auto is_culprit = [](const BackportItem& item) { return item.blame.is_culprit; };
  const BackportRequest request{.changes = {},
                                .targets = {name_of_target(asked, result.backport.onto)},
                                .trunk = asked.trunk,
                                .will_verify = asked.will_verify,
                                .search_budget = asked.search_budget,
                                .requested_by = asked.requested_by,
                                .forge = asked.forge,
                                .batch = asked.batch,
                                .drop_culprits = true};
  while (std::ranges::any_of(result.backport.items, is_culprit)) {
    BackportResult next =
        check_picks(clone, store, pick_backports(clone, store, request), delivery).at(0);
    // With nothing left to verify, the regression is the last word.
    if (next.backport.status != BackportStatus::kPicked) next.verification = result.verification;
    std::vector<CommitId> commits = result.culprits.commits;
    for (const CommitId& id : next.culprits.commits) {
      if (std::ranges::count(commits, id) == 0) commits.push_back(id);
    }
    next.culprits.commits = std::move(commits);
    next.culprits.trials += result.culprits.trials;
    result = std::move(next);
  }
}

}  // namespace

std::vector<BackportResult> backport(const Clone& clone, store::LazyDatabase& store,
                                     BackportRequest request, const Delivery& delivery) {
  request.will_verify = delivery.verify.has_value();
  if (delivery.publish && !request.batch.empty()) {
    for (const std::string& target : with_batch_defaults(clone, store, request).targets) {
      follow_pushes(clone.repository, store.open(), delivery.publish->forge.name(),
                    {batch_change(request.batch), find_target(clone, target).name});
    }
  }
  std::vector<BackportResult> results =
      check_picks(clone, store, pick_backports(clone, store, request), delivery);
  for (BackportResult& result : results) {
    if (request.drop_culprits) verify_without_culprits(clone, store, request, delivery, result);
  }
  return publish_all(clone, store, std::move(results), delivery);
}

std::vector<BackportResult> deliver(const Clone& clone, store::LazyDatabase& store,
                                    std::vector<Backport> picked, const Delivery& delivery) {
  return publish_all(clone, store, check_picks(clone, store, std::move(picked), delivery),
                     delivery);
}

}  // namespace regraft::flow
