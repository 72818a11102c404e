#include "worker/clean_build.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "worker/build_inputs.hpp"
#include "worker/install/places.hpp"
#include "worker/install/watch.hpp"

namespace regraft::worker {
namespace {

std::vector<std::string> resolved_folders(std::vector<std::string> folders) {
  std::erase(folders, "");
  for (std::string& folder : folders) {
    std::error_code problem;
    const Path real = std::filesystem::weakly_canonical(folder, problem);
    if (!problem) folder = real.has_filename() ? real : real.parent_path();
  }
  return folders;
}

}  // namespace

void CleanBuild::check_out() {
  ObjectCache objects = context_.open_objects();
  tree_.start_build(listing_, objects, context_.cancel);
}

FinishedBuild CleanBuild::run(PlaceLocks& locks, const TextSink& output) {
  check_out();
  const std::string commands = commands_text(platform_, tree_.root());
  needs_privileges_ = needs_privileges_ || (geteuid() != 0 && contains(commands, "sudo "));
  const bool is_confined = context_.session.sandbox || trim(commands).empty();
  const bool watched = !is_confined && !needs_privileges_ && can_watch();
  Sight sight = watched ? Sight::kWatched : Sight::kConfined;
  if (!is_confined && platform_.rebuild_on_switch.value_or(needs_privileges_ ||
                                                           may_install_unseen(commands, watched))) {
    sight = Sight::kUnseen;
  }
  installation_.start_build(locks, sight);
  // Its files must be newer than those of the build that we waited for.
  if (sight == Sight::kUnseen) check_out();
  context_.enter_to_build(tree_, platform_);

  FinishedBuild built;
  const auto finish = [&](bool succeeded) {
    make_directories(tree_.root());
    built.files = scan_folder(tree_.root());
    installation_.finish_build({tree_.root(), built.files, built.programs}, succeeded);
  };
  try {
    built.result = watched ? run_watched(locks, built.programs, output) : run_commands(output);
  } catch (const Error&) {  // A later build must still remove what this one had installed.
    finish(false);
    throw;
  }
  const bool was_disturbed = installation_.may_have_lost_a_write();
  finish(built.result.ok());
  if (was_disturbed) {  // The place is ours now, so it cannot happen there again.
    output("\nregraft: another job installed a file that this build was making; starting again\n");
    return run(locks, output);
  }
  if (watched && needs_privileges_) {
    output("\nregraft: this build needs privileges, so it cannot be watched; starting again\n");
    return run(locks, output);
  }
  return built;
}

BuildResult CleanBuild::run_watched(PlaceLocks& locks, FileStates& programs,
                                    const TextSink& output) {
  const auto ours = resolved_folders({context_.work_root, context_.shell.tmp_folder()});
  const auto caches = resolved_folders(cache_folders(context_.shell.environment()));
  const auto is_outside = [&](const std::string& path) {
    return !is_in_any(path, ours) && !is_in_any(path, caches);
  };
  const WatchHandlers handlers{[&](const std::string& path) {
                                 if (is_outside(path)) installation_.note_write(path, locks);
                               },
                               [&](const std::string& path) {
                                 if (is_outside(path)) installation_.note_folder(path);
                               },
                               [&](const std::string& path) {
                                 if (is_in_any(path, ours)) return;
                                 const FileState state =
                                     programs.try_emplace(path, state_of(path)).first->second;
                                 if (geteuid() != 0 && (state.mode & S_ISUID) != 0)
                                   needs_privileges_ = true;
                               }};
  BuildResult result;
  if (!watch_processes([&] { result = run_commands(output); }, handlers)) needs_privileges_ = true;
  if (result.timed_out && locks.has_waited()) {
    throw external_error("the build ran out of time, some of it waiting for another job");
  }
  return result;
}

BuildResult CleanBuild::run_commands(const TextSink& output) {
  const Stopwatch watch;
  for (const auto& [name, script] :
       {std::pair("`prepare`", platform_.prepare), std::pair("the build", platform_.build)}) {
    if (script.empty()) continue;
    const Ending ending = context_.shell.run(
        {script, {tree_.root()}, {}, platform_.build_timeout - watch.elapsed()}, output);
    if (ending.ok()) continue;
    return {.problem = ending.timed_out
                           ? fmt::format("{} timed out after {}", name,
                                         format_duration(platform_.build_timeout))
                           : fmt::format("{} ended with {}", name, ending.exit.describe()),
            .timed_out = ending.timed_out};
  }
  return {};
}

}  // namespace regraft::worker
