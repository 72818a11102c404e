#include "worker/compiler_cache.hpp"

#include <unistd.h>

#include <cerrno>

#include "base/error.hpp"
#include "base/text.hpp"
#include "worker/tree/disk.hpp"

namespace regraft::worker {

Path find_on_path(const std::string& name, const Environment& environment) {
  const auto path = environment.find("PATH");
  if (path == environment.end()) return {};
  for (const std::string_view folder : split(path->second, ':')) {
    Path program = Path(folder) / name;
    if (program.is_absolute() && access(program.c_str(), X_OK) == 0) return program;
  }
  return {};
}

Environment use_compiler_cache(const Path& links, const Environment& environment) {
  remove_tree(links);
  // ccache's quicker modes miss a new header that shadows an old one. A project's own use of it
  // gets these two as well.
  Environment variables = {{"CCACHE_NODIRECT", "1"}, {"CCACHE_NODEPEND", "1"}};
  const Path ccache = find_on_path("ccache", environment);
  if (ccache.empty() || environment.contains("CCACHE_DISABLE")) return variables;

  make_directories(links);
  std::vector<std::string> compilers = {"cc", "c++", "gcc", "g++", "clang", "clang++"};
  for (const char* name : {"CC", "CXX"}) {
    const auto chosen = environment.find(name);
    if (chosen != environment.end() && chosen->second.find_first_of("/ ") == std::string::npos) {
      compilers.push_back(chosen->second);
    }
  }
  for (const std::string& name : compilers) {
    if (name.empty() || find_on_path(name, environment).empty()) continue;
    if (symlink(ccache.c_str(), (links / name).c_str()) != 0 && errno != EEXIST) {
      throw os_error("cannot create " + (links / name).string(), errno);
    }
  }
  variables["PATH"] = links.native() + ":" + environment.at("PATH");
  // Build tools find a GPU toolkit from its compiler's path, so a link cannot stand in for that.
  for (const char* name : {"CMAKE_CUDA_COMPILER_LAUNCHER", "CMAKE_HIP_COMPILER_LAUNCHER"}) {
    if (!environment.contains(name)) variables[name] = ccache;
  }
  return variables;
}

}  // namespace regraft::worker
