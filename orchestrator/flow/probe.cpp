#include "flow/probe.hpp"

#include <algorithm>
#include <future>

#include "flow/worker_session.hpp"

namespace regraft::flow {
namespace {

RunnerProbe probe_one(RunnerSite& site, const config::SiteRunner& runner, Duration patience) {
  runner::OpenRequest request = site.open_request(runner);
  request.thorough = true;
  RunnerProbe probe{.name = runner.name,
                    .launcher = std::string(runner::launcher_name(runner)),
                    .slots = site.slots_of(runner),
                    .sandbox = request.sandbox};
  WorkerSession session(site, runner);
  try {
    session.open(request, patience);
  } catch (const RunnerFault& fault) {
    probe.problem = fault.problem();
  }
  probe.labels = session.labels();
  probe.host = session.host();
  probe.devices = session.inventory().devices;
  probe.notes = session.inventory().failures;
  return probe;
}

std::vector<RunnerProbe> probe_site(Workspace& workspace, const ProbeRequest& request) {
  RunnerSite site(workspace);
  for (const std::string& name : request.names) {
    if (std::ranges::find(site.runners(), name, &config::SiteRunner::name) ==
        site.runners().end()) {
      throw input_error("there is no runner named \"{}\"", name);
    }
  }
  cancel_orphaned_jobs(site);
  workspace.progress().step("starting the workers");
  std::vector<std::future<RunnerProbe>> pending;
  for (const config::SiteRunner& runner : site.runners()) {
    if (request.names.empty() || std::ranges::count(request.names, runner.name) > 0) {
      pending.push_back(std::async(std::launch::async,
                                   [&] { return probe_one(site, runner, request.patience); }));
    }
  }
  std::vector<RunnerProbe> probes;
  probes.reserve(pending.size());
  for (auto& probe : pending) probes.push_back(probe.get());
  return probes;
}

}  // namespace

std::vector<RunnerProbe> probe_runners(Workspace& workspace, const ProbeRequest& request) {
  if (!workspace.site().state_dir.empty() || workspace.find_repository() != nullptr) {
    return probe_site(workspace, request);
  }
  const TempDir state;
  WorkspaceOptions options = workspace.options();
  options.site.state_dir = state.path();
  Workspace temporary(std::move(options), workspace.progress(), workspace.cancel());
  return probe_site(temporary, request);
}

}  // namespace regraft::flow
