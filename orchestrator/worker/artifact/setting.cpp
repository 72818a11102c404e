#include "worker/artifact/setting.hpp"

#include <re2/re2.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "runner/artifact.hpp"
#include "worker/install/places.hpp"
#include "worker/sandbox.hpp"

namespace regraft::worker {
namespace {

constexpr std::string_view kLastResort = "or remove `build_needs`";

// With its links resolved, as the paths of installed files are.
std::string home_in(const Environment& environment) {
  const auto home = environment.find("HOME");
  std::error_code absent;
  return home == environment.end() ? "" : std::filesystem::canonical(home->second, absent).native();
}

// Those of tools, which any later build may change; not the system's own folders.
std::vector<std::string> tool_caches(const Environment& environment) {
  std::vector<std::string> caches = cache_folders(environment);
  for (const std::string& folder : cache_folders({})) std::erase(caches, folder);
  return caches;
}

}  // namespace

runner::BuildSetting setting_of(const SideContext& context, const TreeFolder& tree,
                                const runner::ArtifactEntries& entries,
                                const Installation& installation) {
  if (installation.record().sight == Sight::kUnseen) {
    throw runner::CannotTravel(fmt::format(
        "the build may install what Regraft cannot see, so it cannot be sent to another runner: "
        "set `rebuild_on_switch = false` if its tests need only the checkout, {}",
        kLastResort));
  }
  runner::BuildSetting setting{.folder = tree.folder()};
  const Environment& environment = context.shell.environment();
  const std::vector<std::string> caches = tool_caches(environment);
  const std::vector<std::string> own_caches = tool_caches({{"HOME", tree.home()}});
  for (const auto& [path, entry] : entries) {
    if (S_ISDIR(entry.mode)) continue;
    const Path file = tree.folder() / path;
    if (is_in_any(file.native(), {tree.home()}) && !is_in_any(file.native(), own_caches))
      setting.needs_sandbox = true;
    if (entry.target.empty() || !is_in_any(file.native(), {tree.root()})) continue;
    const std::string name = file.lexically_relative(tree.root());
    const std::string target = (file.parent_path() / entry.target).lexically_normal();
    if (context.session.sandbox && is_in_any(target, {kSandboxHome})) {
      setting.needs_sandbox = true;
      continue;
    }
    if (is_in_any(target, {tree.folder()}) || access(target.c_str(), F_OK) != 0) continue;
    if (is_in_any(target, caches)) {
      throw runner::CannotTravel(fmt::format(
          "the build left {} as a link into the cache {}, which is not sent to other runners: make "
          "it write inside the checkout (for Bazel, give --symlink_prefix=/ and a shared cache), "
          "{}",
          name, target, kLastResort));
    }
    // What lies in the build's TMPDIR is gone before any test, wherever that runs.
    if (context.shell.tmp_folder().empty() || !is_in_any(target, {context.shell.tmp_folder()}))
      setting.outside_links[name] = target;
  }
  const std::string home = home_in(environment);
  for (const auto& [path, file] : installation.record().files) {
    if (file.own_code && !home.empty() && is_in_any(path, {home})) setting.home = home;
  }
  return setting;
}

void check_setting(const SideContext& context, const runner::BuildSetting& setting,
                   const Installation& installation) {
  const InstalledFiles& installed = installation.record().files;
  if (setting.needs_sandbox && !context.session.sandbox) {
    throw runner::CannotTravel(
        "the build wrote to the sandbox's home folder, and this runner has no sandbox: give it and "
        "the builder the same `sandbox`");
  }
  if (context.session.sandbox && !installed.empty()) {
    throw runner::CannotTravel(
        fmt::format("the build installed {} outside its checkout, and this runner's jobs are "
                    "sandboxed: install "
                    "inside the checkout, or give it and the builder the same `sandbox`",
                    installed.begin()->first));
  }
  if (!setting.home.empty() && setting.home != home_in(context.shell.environment())) {
    throw runner::CannotTravel(
        fmt::format("the build installed into the home folder {}, and this runner has another: "
                    "install inside the checkout, {}",
                    setting.home, kLastResort));
  }
}

void check_links(const runner::BuildSetting& setting) {
  for (const auto& [name, target] : setting.outside_links) {
    if (access(target.c_str(), F_OK) == 0) continue;
    throw runner::CannotTravel(
        fmt::format("the build left {} as a link to {}, which this runner lacks: install that here "
                    "as on the builder, {}",
                    name, target, kLastResort));
  }
}

void check_libraries(const std::string& failure, const runner::ArtifactEntries& entries) {
  static const RE2 kUnloadable(
      R"((?:error while loading shared libraries|ImportError): (\S+): cannot open shared object file|)"
      R"((\S+): version `[^']+' not found \(required by)");
  std::string absent;
  std::string older;
  if (!RE2::PartialMatch(failure, kUnloadable, &absent, &older)) return;
  const std::string library = Path(absent + older).filename();
  const auto is_library = [&](const auto& entry) { return entry.first.ends_with("/" + library); };
  if (std::ranges::any_of(entries, is_library)) return;
  throw runner::CannotTravel(fmt::format(
      "the build needs the library {}, which this runner {}: install the builder's here, {}",
      library, older.empty() ? "cannot find" : "has in an older version", kLastResort));
}

}  // namespace regraft::worker
