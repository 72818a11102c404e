#include "runner/site_pool.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "runner/file_name.hpp"
#include "runner/worker_session.hpp"

namespace regraft::runner {
namespace {

constexpr UnixTime kSecondsBetweenProbes = 600;

struct Candidate {
  const config::SiteRunner* runner;
  int penalty = 0;  // For recent faults. Only the runners with the lowest are waited for.
  bool needs_probe = false;
};

std::vector<Candidate> candidates_for(RunnerSite& site, const Labels& needs,
                                      const std::vector<std::string>& avoid) {
  const std::vector<RunnerRecord> records = site.records().runners();
  std::vector<Candidate> candidates;
  for (const config::SiteRunner& runner : site.runners()) {
    if (!site.fits(runner, needs)) continue;
    const auto record = std::ranges::find(records, runner.name, &RunnerRecord::name);
    const bool is_set_aside = record != records.end() && record->is_set_aside();
    const bool is_cooling_down =
        is_set_aside && now() < record->fault_at.value_or(0) + kSecondsBetweenProbes;
    const auto times_failed = static_cast<int>(std::ranges::count(avoid, runner.name));
    candidates.push_back(
        {&runner, times_failed + (is_cooling_down ? kFaultsToSetAside : 0), is_set_aside});
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::penalty);
  return candidates;
}

struct Slot {
  std::size_t candidate;
  FileLock lock;
};

// Tries every runner's first slot before any second one, which spreads the work.
std::optional<Slot> find_free_slot(RunnerSite& site, const std::vector<Candidate>& candidates) {
  for (int slot = 0;; ++slot) {
    bool exists = false;
    for (std::size_t index = 0; index < candidates.size(); ++index) {
      const config::SiteRunner& runner = *candidates[index].runner;
      if (candidates[index].penalty > candidates.front().penalty) break;
      if (slot >= runner.slots && slot >= site.slots_of(runner)) continue;
      exists = true;
      const std::string name = fmt::format("{}.{}", file_name_for(runner.name), slot);
      if (auto lock = FileLock::try_acquire(site.state_dir() / "locks" / name))
        return Slot{index, std::move(*lock)};
    }
    if (!exists) return std::nullopt;
  }
}

Slot wait_for_slot(RunnerSite& site, const std::vector<Candidate>& candidates,
                   const std::string& platform, const Cancel& cancel) {
  for (bool has_announced = false;; has_announced = true) {
    if (auto slot = find_free_slot(site, candidates)) return std::move(*slot);
    if (!has_announced) site.progress().step(platform + ": waiting for a free slot");
    if (!cancel.sleep(Duration(50))) cancel.check();
  }
}

OpenRequest open_request_for(const RunnerSite& site, const Candidate& candidate,
                             const LeaseRequest& lease, const Labels& needs) {
  OpenRequest request = site.open_request(*candidate.runner);
  request.gpus.needs = needs;
  request.gpus.wanted = !lease.platform.emulated && !lease.platform.build_only;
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

SessionPtr SitePool::lease(const LeaseRequest& request) {
  Labels needs = request.platform.needs;
  needs.insert(needs.end(), request.needs.begin(), request.needs.end());
  const Cancel cancel = request.cancel.value_or(site_->cancel());
  cancel_orphaned_jobs(*site_);
  std::vector<Candidate> candidates = candidates_for(*site_, needs, request.avoid);
  if (candidates.empty()) throw external_error("no runner has the labels {}", join(needs, ", "));
  while (true) {
    Slot slot = wait_for_slot(*site_, candidates, request.platform.name, cancel);
    const Candidate chosen = candidates[slot.candidate];
    if (!chosen.runner->is_local()) {
      site_->progress().step(
          fmt::format("{}: waiting for runner {}", request.platform.name, chosen.runner->name));
    }
    try {
      auto session =
          std::make_unique<WorkerSession>(*site_, *chosen.runner, cancel, std::move(slot.lock));
      session->open(open_request_for(*site_, chosen, request, needs));
      return session;
    } catch (const RunnerFault& fault) {
      candidates.erase(candidates.begin() + static_cast<std::ptrdiff_t>(slot.candidate));
      if (candidates.empty()) throw;
      site_->progress().warn(fault.what());
    }
  }
}

}  // namespace regraft::runner
