#include "worker/built_side.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "runner/environment.hpp"
#include "runner/file_name.hpp"
#include "worker/build_inputs.hpp"
#include "worker/compiler_cache.hpp"
#include "worker/install/places.hpp"
#include "worker/install/watch.hpp"
#include "worker/tree/disk.hpp"

namespace regraft::worker {
namespace {

// One for all of a user's clones and services, since they can share a virtual environment.
Path registry_folder(const Path& work_root) {
  const auto home = environment_variable("HOME");
  const bool has_home = home && access(home->c_str(), W_OK) == 0;
  return has_home ? Path(*home) / ".cache/regraft-installs" : work_root / "installs";
}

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

BuiltSide::BuiltSide(const SideContext& context, runner::BuildRequest order)
    : context_(context),
      order_(std::move(order)),
      pool_(runner::file_name_for(context.session.repository) +
            (context.session.trusted ? "+trusted" : "+untrusted")),
      listing_(list_files()),
      tree_(context.work_root,
            {pool_ + "+" + order_.platform.name, context.session.branch, order_.source.commit,
             digest_of(listing_),
             settings_digest(order_.platform, context.session.sandbox, context.devices,
                             context.shell.inherited())},
            order_.spare, context.session.trusted),
      registry_{registry_folder(context.work_root), pool_, order_.platform.name},
      installation_(tree_.folder(), registry_) {}

ObjectCache BuiltSide::open_objects() const {
  return {context_.work_root / ("objects+" + pool_), context_.channel, context_.cancel};
}

Listing BuiltSide::list_files() const {
  ObjectCache objects = open_objects();
  return list_source(order_.source, objects);
}

PlaceLocks BuiltSide::new_locks() const {
  return {registry_.folder / "locks", context_.cancel, [this](const std::string& place) {
            context_.channel.send(runner::Note{"waiting for another job to finish with " + place});
          }};
}

void BuiltSide::enter(bool to_build) {
  const config::Platform& platform = order_.platform;
  Shell& shell = context_.shell;
  Surroundings around{.variables = platform.env,
                      .shares_tmp = contains(platform.prepare + platform.build, "TMPDIR"),
                      .home = tree_.home(),
                      .readable = {tree_.folder() / "compilers"}};
  around.variables.merge(runner::redirected_search_paths(
      shell.inherited(), context_.session.user_checkout, tree_.root()));
  if (to_build) {
    Environment environment = around.variables;
    environment.insert(shell.inherited().begin(), shell.inherited().end());
    for (auto& [name, value] : use_compiler_cache(around.readable.front(), environment)) {
      around.variables[name] = std::move(value);
    }
    // An outsider must not be able to plant an object file for another's build.
    if (context_.session.sandbox || !context_.session.trusted) {
      const Path cache = context_.work_root / ("ccache+" + pool_);
      around.variables["CCACHE_DIR"] = cache;
      if (context_.session.trusted) {
        make_directories(cache);
        around.writable = {cache};
      } else {
        around.variables["CCACHE_DISABLE"] = "1";
      }
    }
  } else if (const Path list = installation_.list_file(); !list.empty()) {
    around.variables["REGRAFT_INSTALLED"] = list;
  }
  shell.enter(std::move(around));
}

bool BuiltSide::restore(PlaceLocks& locks) {
  const auto write_again = [&](const std::vector<std::string>& paths) {
    ObjectCache objects = open_objects();
    write_sources(tree_.root(), listing_, paths, objects, context_.cancel);
  };
  return tree_.restore(write_again) && installation_.establish(locks);
}

BuildResult BuiltSide::build(const TextSink& output) {
  const Stopwatch watch;
  PlaceLocks locks = new_locks();
  BuildResult result{.reused = !order_.afresh && restore(locks)};
  if (!result.reused) result = build_clean(locks, output);
  result.duration = watch.elapsed();
  return result;
}

PlaceLocks BuiltSide::prepare_attempt() {
  PlaceLocks locks = new_locks();
  if (!restore(locks)) {
    context_.channel.send(runner::Note{"building again, to undo what has changed since"});
    if (const BuildResult again = build_clean(locks, [](std::string_view) {}); !again.ok()) {
      throw external_error("a commit that had built does not build again: {}", again.problem);
    }
  }
  enter(false);
  return locks;
}

BuildResult BuiltSide::build_clean(PlaceLocks& locks, const TextSink& output) {
  const config::Platform& platform = order_.platform;
  const auto check_out = [&] {
    ObjectCache objects = open_objects();
    tree_.start_build(listing_, objects, context_.cancel);
  };
  check_out();
  const std::string commands = commands_text(platform, tree_.root());
  needs_privileges_ = needs_privileges_ || (geteuid() != 0 && contains(commands, "sudo "));
  const bool is_confined = context_.session.sandbox || trim(commands).empty();
  const bool watched = !is_confined && !needs_privileges_ && can_watch();
  Sight sight = watched ? Sight::kWatched : Sight::kConfined;
  if (!is_confined && platform.rebuild_on_switch.value_or(needs_privileges_ ||
                                                          may_install_unseen(commands, watched))) {
    sight = Sight::kUnseen;
  }
  installation_.start_build(locks, sight);
  // Its files must be newer than those of the build that we waited for.
  if (sight == Sight::kUnseen) check_out();
  enter(true);

  FileStates programs;
  BuildResult result;
  try {
    result = watched ? run_watched(locks, programs, output) : run_commands(output);
  } catch (const Error&) {  // A later build must still remove what this one had installed.
    installation_.finish_build(tree_.root(), false, programs);
    throw;
  }
  installation_.finish_build(tree_.root(), result.ok(), programs);
  if (watched && needs_privileges_) {
    output("\nregraft: this build needs privileges, so it cannot be watched; starting again\n");
    return build_clean(locks, output);
  }
  tree_.finish_build(result.ok(), std::move(programs), installation_.disk_usage());
  evict_to_fit(context_.work_root, context_.session.max_disk);
  return result;
}

BuildResult BuiltSide::run_watched(PlaceLocks& locks, FileStates& programs,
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

BuildResult BuiltSide::run_commands(const TextSink& output) {
  const config::Platform& platform = order_.platform;
  const Stopwatch watch;
  for (const auto& [name, script] :
       {std::pair("`prepare`", platform.prepare), std::pair("the build", platform.build)}) {
    if (script.empty()) continue;
    const Ending ending = context_.shell.run(
        {script, {tree_.root()}, {}, platform.build_timeout - watch.elapsed()}, output);
    if (ending.ok()) continue;
    return {.problem = ending.timed_out
                           ? fmt::format("{} timed out after {}", name,
                                         format_duration(platform.build_timeout))
                           : fmt::format("{} ended with {}", name, ending.exit.describe()),
            .timed_out = ending.timed_out};
  }
  return {};
}

}  // namespace regraft::worker
