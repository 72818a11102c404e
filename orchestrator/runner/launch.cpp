#include "runner/launch.hpp"

#include "base/capture.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "runner/environment.hpp"

namespace regraft::runner {
namespace {

using Words = std::vector<std::string>;

Words joined(std::initializer_list<Words> parts) {
  Words all;
  for (const Words& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

// srun forwards all that it is given, and obeys many variables that would corrupt the pipe.
Environment slurm_environment(const Environment& ours, Words extra) {
  extra.insert(extra.end(),
               {"SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_ACCOUNT", "SLURM_PARTITION"});
  return without(allow_listed(ours, extra), {"*_VISIBLE_DEVICES", "TMPDIR"});
}

// Where an option is repeated srun takes the last and ssh the first: the operator's override our
// defaults, and what the pipe depends on overrides theirs.
Words launcher_argv(const config::SiteRunner& runner, const std::string& program,
                    const std::string& job_name) {
  if (runner.slurm) {
    return joined({{"srun", "--time=8:00:00", "--chdir=/"},
                   *runner.slurm,
                   {"--unbuffered", "--ntasks=1", "--job-name=" + job_name, program, "worker"}});
  }
  if (!runner.ssh.empty()) {
    return joined({{"ssh"},
                   runner.ssh_options,
                   {"-T", "-o", "BatchMode=yes", "-o", "ConnectTimeout=30", "-o", "ForwardAgent=no",
                    "--", runner.ssh, shell_quote(program) + " worker"}});
  }
  return joined({runner.command, {program, "worker"}});
}

}  // namespace

Launch plan_launch(const config::SiteRunner& runner, const LaunchContext& context) {
  Environment environment = context.environment;
  if (runner.slurm) {
    environment = slurm_environment(environment, runner.pass_env);
  } else if (runner.is_local() && context.restricted) {
    environment = allow_listed(environment, runner.pass_env);
  }
  Words programs = {runner.program.empty() ? context.own_program : runner.program};
  if (runner.program.empty() && !runner.is_local()) programs.emplace_back("regraft");

  const Duration usual = runner.slurm ? Duration(std::chrono::hours(4)) : std::chrono::minutes(5);
  Launch launch{.start_timeout = runner.start_timeout.value_or(usual)};
  for (const std::string& program : programs) {
    launch.attempts.push_back(
        {.argv = launcher_argv(runner, program, context.job_name), .environment = environment});
  }
  return launch;
}

std::string_view launcher_name(const config::SiteRunner& runner) {
  if (runner.is_local()) return "local";
  if (runner.slurm) return "slurm";
  return runner.ssh.empty() ? "command" : "ssh";
}

bool cancel_slurm_job(const std::string& job_name, const std::vector<std::string>& srun_options) {
  Words argv = {"scancel", "--name=" + job_name};
  for (const std::string& option : srun_options) {
    if (option.starts_with("--clusters=")) argv.push_back(option);
  }
  try {
    return capture({.argv = argv, .environment = slurm_environment(current_environment(), {})},
                   {.timeout = std::chrono::seconds(20)})
        .ok();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace regraft::runner
