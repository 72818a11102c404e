#include "runner/site_pool.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "runner/worker_session.hpp"

namespace regraft::runner {
namespace {

constexpr UnixTime kSecondsBetweenProbes = 600;

struct Candidate {
  const config::SiteRunner* runner;
  // Only the runners with the lowest are waited for. Recent faults count first.
  std::pair<int, bool> penalty{};
  bool needs_probe = false;
};

// A build leaves the platform's own devices alone where it can.
bool is_second_choice(RunnerSite& site, const config::SiteRunner& runner,
                      const LeaseRequest& request) {
  if (request.to_build) return site.fits(runner, request.platform.needs);
  return runner.name != request.back_to;
}

std::vector<Candidate> candidates_for(RunnerSite& site, const LeaseRequest& request) {
  const Labels needs = request.labels();
  const std::vector<RunnerRecord> records = site.records().runners();
  std::vector<Candidate> candidates;
  for (const config::SiteRunner& runner : site.runners()) {
    if (!site.fits(runner, needs)) continue;
    const auto record = std::ranges::find(records, runner.name, &RunnerRecord::name);
    const bool is_set_aside = record != records.end() && record->is_set_aside();
    const bool is_cooling_down =
        is_set_aside && now() < record->fault_at.value_or(0) + kSecondsBetweenProbes;
    const auto times_failed = static_cast<int>(std::ranges::count(request.avoid, runner.name));
    const int faults = times_failed + (is_cooling_down ? kFaultsToSetAside : 0);
    candidates.push_back(
        {&runner, {faults, is_second_choice(site, runner, request)}, is_set_aside});
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::penalty);
  return candidates;
}

SlotQueue::Request slot_request_for(RunnerSite& site, const std::vector<Candidate>& candidates,
                                    const LeaseRequest& lease) {
  SlotQueue::Request request{.runners = {}, .urgency = lease.urgency};
  if (!request.urgency) request.urgency = [] { return policy::Urgency(); };
  request.on_wait = [&] {
    site.progress().step(lease.platform.name + ": waiting for a free slot");
  };
  for (const Candidate& candidate : candidates) {
    const auto& best = candidates.front().penalty;
    const bool is_best = candidate.penalty == best;
    if (!is_best && (candidate.penalty.first > best.first || !lease.patience)) break;
    request.runners.push_back({candidate.runner->name, site.slots_of(*candidate.runner),
                               is_best ? Duration() : lease.patience.value_or(Duration())});
  }
  return request;
}

OpenRequest open_request_for(const RunnerSite& site, const Candidate& candidate,
                             const LeaseRequest& lease) {
  OpenRequest request = site.open_request(*candidate.runner);
  request.gpus.needs = lease.labels();
  request.gpus.wanted = !lease.to_build && !lease.platform.emulated && !lease.platform.build_only;
  request.thorough = candidate.needs_probe;
  request.branch = lease.branch;
  request.trusted = lease.trusted;
  request.platform = lease.platform;
  return request;
}

}  // namespace

std::vector<std::string> SitePool::fitting(const std::vector<std::string>& needs) const {
  std::vector<std::string> names;
  for (const config::SiteRunner& runner : site_->runners()) {
    if (site_->fits(runner, needs)) names.push_back(runner.name);
  }
  return names;
}

int SitePool::slots(const std::vector<std::string>& needs) const {
  int total = 0;
  for (const config::SiteRunner& runner : site_->runners()) {
    if (site_->fits(runner, needs)) total += site_->slots_of(runner);
  }
  return total;
}

SessionPtr SitePool::lease(const LeaseRequest& request) {
  const Cancel cancel = request.cancel.value_or(site_->cancel());
  cancel_orphaned_jobs(*site_);
  std::vector<Candidate> candidates = candidates_for(*site_, request);
  if (candidates.empty()) {
    throw external_error("no runner has the labels {}", join(request.labels(), ", "));
  }
  while (true) {
    SlotQueue::Slot slot = queue_->wait(slot_request_for(*site_, candidates, request), cancel);
    const auto chosen = std::ranges::find_if(
        candidates, [&](const Candidate& some) { return some.runner->name == slot.runner; });
    if (!chosen->runner->is_local()) {
      site_->progress().step(
          fmt::format("{}: waiting for runner {}", request.platform.name, slot.runner));
    }
    try {
      auto session =
          std::make_unique<WorkerSession>(*site_, *chosen->runner, cancel, std::move(slot.lock));
      session->open(open_request_for(*site_, *chosen, request));
      return session;
    } catch (const RunnerFault& fault) {
      candidates.erase(chosen);
      if (candidates.empty()) throw;
      site_->progress().warn(fault.what());
    }
  }
}

}  // namespace regraft::runner
