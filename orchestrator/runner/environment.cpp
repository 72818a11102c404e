#include "runner/environment.hpp"

#include "base/glob.hpp"
#include "base/text.hpp"

namespace regraft::runner {

Environment allow_listed(const Environment& environment, const std::vector<std::string>& extra) {
  static const std::vector<std::string> kAllowed = {"PATH",
                                                    "HOME",
                                                    "USER",
                                                    "LOGNAME",
                                                    "SHELL",
                                                    "LANG",
                                                    "LC_*",
                                                    "TZ",
                                                    "TMPDIR",
                                                    "XDG_CACHE_HOME",
                                                    "LD_LIBRARY_PATH",
                                                    "LIBRARY_PATH",
                                                    "CPATH",
                                                    "PKG_CONFIG_PATH",
                                                    "CMAKE_PREFIX_PATH",
                                                    "CC",
                                                    "CXX",
                                                    "CFLAGS",
                                                    "CXXFLAGS",
                                                    "LDFLAGS",
                                                    "CUDACXX",
                                                    "CUDA_HOME",
                                                    "CUDA_PATH",
                                                    "HIPCXX",
                                                    "HIP_PATH",
                                                    "ROCM_PATH",
                                                    "CUDA_DEVICE_ORDER",
                                                    "*_VISIBLE_DEVICES",
                                                    "*SAN_OPTIONS"};
  Environment kept;
  for (const auto& [name, value] : environment) {
    if (glob_match_any(kAllowed, name) || glob_match_any(extra, name)) kept.emplace(name, value);
  }
  return kept;
}

Environment without(Environment environment, const std::vector<std::string>& patterns) {
  std::erase_if(environment,
                [&](const auto& variable) { return glob_match_any(patterns, variable.first); });
  return environment;
}

Environment redirected_search_paths(const Environment& environment, const std::string& from,
                                    const std::string& to) {
  Environment redirected;
  for (const auto& [name, value] : environment) {
    if (from.empty() || !glob_match_any({"PATH", "*LIBRARY_PATH", "*INCLUDE_PATH", "PYTHONPATH",
                                         "CPATH", "PERL5LIB", "CLASSPATH"},
                                        name))
      continue;
    std::vector<std::string> entries;
    bool leads_there = false;
    for (const std::string_view entry : split(value, ':')) {
      if (entry == from || entry.starts_with(from + "/")) {
        entries.push_back(to + std::string(entry.substr(from.size())));
        leads_there = true;
      }
      entries.emplace_back(entry);
    }
    if (leads_there) redirected[name] = join(entries, ":");
  }
  return redirected;
}

}  // namespace regraft::runner
