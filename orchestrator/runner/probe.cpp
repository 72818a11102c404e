#include "runner/probe.hpp"

#include <algorithm>
#include <future>

#include "runner/worker_session.hpp"

namespace regraft::runner {
namespace {

RunnerProbe probe_one(RunnerSite& site, const config::SiteRunner& runner, Duration start_timeout) {
  OpenRequest request = site.open_request(runner);
  request.thorough = true;
  RunnerProbe probe{.name = runner.name,
                    .launcher = std::string(launcher_name(runner)),
                    .slots = site.slots_of(runner),
                    .sandbox = request.sandbox};
  WorkerSession session(site, runner, site.cancel());
  try {
    session.open(request, start_timeout);
  } catch (const RunnerFault& fault) {
    probe.problem = fault.problem();
  }
  probe.labels = session.labels();
  probe.host = session.host();
  probe.devices = session.inventory().devices;
  probe.notes = session.inventory().failures;
  return probe;
}

}  // namespace

std::vector<RunnerProbe> probe_runners(RunnerSite& site, const ProbeRequest& request) {
  for (const std::string& name : request.names) {
    if (std::ranges::find(site.runners(), name, &config::SiteRunner::name) ==
        site.runners().end()) {
      throw input_error("there is no runner named \"{}\"", name);
    }
  }
  cancel_orphaned_jobs(site);
  site.progress().step("starting the workers");
  std::vector<std::future<RunnerProbe>> pending;
  for (const config::SiteRunner& runner : site.runners()) {
    if (request.names.empty() || std::ranges::count(request.names, runner.name) > 0) {
      pending.push_back(std::async(std::launch::async,
                                   [&] { return probe_one(site, runner, request.start_timeout); }));
    }
  }
  std::vector<RunnerProbe> probes;
  probes.reserve(pending.size());
  for (auto& probe : pending) probes.push_back(probe.get());
  return probes;
}

}  // namespace regraft::runner
