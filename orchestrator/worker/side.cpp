#include "worker/side.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "runner/environment.hpp"
#include "runner/file_name.hpp"
#include "worker/compiler_cache.hpp"

namespace regraft::worker {
namespace {

// One for all of a user's clones and services, since they can share a virtual environment.
Path registry_folder(const Path& work_root) {
  const auto home = environment_variable("HOME");
  const bool has_home = home && access(home->c_str(), W_OK) == 0;
  return has_home ? Path(*home) / ".cache/regraft-installs" : work_root / "installs";
}

Surroundings surroundings_of(const SideContext& context, const TreeFolder& tree,
                             const config::Platform& platform) {
  Surroundings around{.variables = platform.env,
                      .shares_tmp = contains(platform.prepare + platform.build, "TMPDIR"),
                      .home = tree.home(),
                      .readable = {tree.compilers()}};
  around.variables.merge(runner::redirected_search_paths(
      context.shell.inherited(), context.session.user_checkout, tree.root()));
  // Work trees may lie in a git directory.
  around.variables.emplace("GIT_CEILING_DIRECTORIES", tree.folder().parent_path());
  return around;
}

}  // namespace

std::string SideContext::pool() const {
  return runner::file_name_for(session.repository) + (session.trusted ? "+trusted" : "+untrusted");
}

ObjectCache SideContext::open_objects() const {
  return {work_root / ("objects+" + pool()), channel, cancel};
}

Listing SideContext::list_files(const Source& source) const {
  ObjectCache objects = open_objects();
  return list_source(source, objects);
}

Installation SideContext::installation_in(const TreeFolder& tree,
                                          const config::Platform& platform) const {
  return {tree.installed(), {registry_folder(work_root), pool(), platform.name}};
}

PlaceLocks SideContext::new_locks() const {
  return {registry_folder(work_root) / "locks", cancel, [this](const std::string& place) {
            channel.send(runner::Note{"waiting for another job to finish with " + place});
          }};
}

void SideContext::enter_to_build(const TreeFolder& tree, const config::Platform& platform) const {
  Surroundings around = surroundings_of(*this, tree, platform);
  Environment environment = around.variables;
  environment.insert(shell.inherited().begin(), shell.inherited().end());
  for (auto& [name, value] : use_compiler_cache(tree.compilers(), environment)) {
    around.variables[name] = std::move(value);
  }
  // An outsider must not be able to plant an object file for another's build.
  if (session.sandbox || !session.trusted) {
    const Path cache = work_root / ("ccache+" + pool());
    around.variables["CCACHE_DIR"] = cache;
    if (session.trusted) {
      make_directories(cache);
      around.writable = {cache};
    } else {
      around.variables["CCACHE_DISABLE"] = "1";
    }
  }
  shell.enter(std::move(around));
}

void SideContext::enter_to_test(const TreeFolder& tree, const config::Platform& platform,
                                const Installation& installation) const {
  Surroundings around = surroundings_of(*this, tree, platform);
  if (const Path list = installation.list_file(); !list.empty()) {
    around.variables["REGRAFT_INSTALLED"] = list;
  }
  shell.enter(std::move(around));
}

}  // namespace regraft::worker
