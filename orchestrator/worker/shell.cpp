#include "worker/shell.hpp"

#include <unistd.h>

#include <csignal>

#include "base/capture.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "runner/environment.hpp"
#include "worker/sandbox.hpp"
#include "worker/tree/disk.hpp"

namespace regraft::worker {
namespace {

constexpr std::int64_t kFullDiskBytes = 1 << 20;
// A tool that ran out of space may have removed what it was writing.
constexpr std::int64_t kNearlyFullDiskBytes = 2'000'000'000;

Environment job_environment(const runner::OpenRequest& request) {
  Environment environment = current_environment();
  if (request.restricted || request.sandbox)
    environment = runner::allow_listed(environment, request.pass_env);
  // These would point a job's git at the user's repository, or thin out its tests unseen.
  environment =
      runner::without(std::move(environment),
                      {"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
                       "GIT_NAMESPACE", "GIT_*OBJECT_DIRECTOR*", "GIT_CONFIG_PARAMETERS",
                       "GIT_QUARANTINE_PATH", "GTEST_*", "TESTBRIDGE_*", "REGRAFT_PYTEST_*",
                       "PYTEST_ADDOPTS", "MAKEFLAGS", "MFLAGS", "MAKELEVEL", "OLDPWD"});
  environment["REGRAFT_PLATFORM"] = request.platform.name;
  if (request.sandbox) {
    environment["HOME"] = kSandboxHome;
    environment.erase("TMPDIR");
    environment.erase("XDG_CACHE_HOME");
  }
  return environment;
}

bool was_told_to_stop(const Exit& exit) {
  const int number = exit.signal != 0 ? exit.signal : exit.code - 128;
  return number == SIGTERM || number == SIGKILL || number == SIGHUP || number == SIGINT;
}

}  // namespace

Shell::Shell(const runner::OpenRequest& request, const Path& work_root, const GpuHold& gpus,
             Cancel cancel)
    : cancel_(std::move(cancel)),
      inherited_(job_environment(request)),
      under_scheduler_(request.gpus.allocated) {
  gpus.confine(inherited_);
  environment_ = inherited_;
  if (request.sandbox) sandbox_ = sandbox_prefix(request, work_root, !gpus.devices().empty());
}

void Shell::enter(Surroundings surroundings) {
  surroundings_ = std::move(surroundings);
  environment_ = inherited_;
  tmp_.reset();
  if (sandbox_.empty() && !surroundings_.shares_tmp) {
    const std::string parent = environment_variable("TMPDIR").value_or("/tmp");
    environment_["TMPDIR"] =
        tmp_.emplace(access(parent.c_str(), W_OK) == 0 ? parent : "/tmp").path();
  }
  for (const auto& [name, value] : surroundings_.variables) environment_[name] = value;
}

Ending Shell::run(const Job& job, const TextSink& output) {
  Environment environment = environment_;
  for (const auto& [name, value] : job.variables) environment[name] = value;
  environment[janitor_.mark()] = "1";
  environment["PWD"] = job.folders.at(0);
  ProcessSpec spec{.argv = {"/bin/sh", "-c", job.script},
                   .directory = job.folders.at(0),
                   .environment = std::move(environment),
                   .merge_errors = true};
  if (!sandbox_.empty()) {
    SandboxFolders folders{job.folders, surroundings_.readable, surroundings_.home};
    std::ranges::copy(surroundings_.writable, std::back_inserter(folders.writable));
    spec.argv = in_sandbox(sandbox_, folders, spec.argv);
  }

  bool lacked_space = false;
  const auto watch = [&](std::string_view text) {
    lacked_space = lacked_space || contains(text, "No space left on device");
    output(text);
  };
  const Captured captured =
      capture(spec, {.timeout = job.timeout, .cancel = cancel_, .on_output = watch});
  janitor_.sweep();
  const Ending ending{captured.exit, captured.timed_out};
  if (!ending.ok()) rule_out_machine(job, ending, lacked_space);
  return ending;
}

void Shell::rule_out_machine(const Job& job, const Ending& ending, bool lacked_space) const {
  // A scheduler or a shutdown signals every process in turn, and the job's turn may come first.
  if (!ending.timed_out && (was_told_to_stop(ending.exit) || under_scheduler_)) {
    if (!cancel_.sleep(Duration(was_told_to_stop(ending.exit) ? 300 : 100))) cancel_.check();
  }
  std::vector<Path> places = {job.folders.at(0)};
  if (sandbox_.empty() && lacked_space)
    places.emplace_back(environment_variable("TMPDIR").value_or("/tmp"));
  for (const Path& place : places) {
    if (free_bytes(place) < (lacked_space ? kNearlyFullDiskBytes : kFullDiskBytes)) {
      throw external_error("the disk is full at {}", place.string());
    }
  }
}

}  // namespace regraft::worker
