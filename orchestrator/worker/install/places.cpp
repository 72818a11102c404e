#include "worker/install/places.hpp"

#include <re2/re2.h>

#include <algorithm>

namespace regraft::worker {

std::vector<std::string> cache_folders(const Environment& environment) {
  std::vector<std::string> folders = {
      "/dev/null", "/dev/tty",   "/dev/pts",      "/sys",         "/run",         "/etc",
      "/var/log",  "/var/cache", "/var/lib/dpkg", "/var/lib/apt", "/var/lib/rpm", "/var/lib/dnf"};
  const auto add = [&](const char* variable, const std::string& below) {
    const auto found = environment.find(variable);
    if (found != environment.end() && found->second.starts_with('/')) {
      folders.push_back(found->second + below);
    }
  };
  for (const char* variable : {"XDG_CACHE_HOME", "XDG_RUNTIME_DIR", "CCACHE_DIR", "CCACHE_TEMPDIR",
                               "SCCACHE_DIR", "PIP_CACHE_DIR", "UV_CACHE_DIR", "GOCACHE"}) {
    add(variable, "");
  }
  for (const char* below : {"/.cache", "/.ccache", "/.cargo/registry", "/.cargo/git", "/.rustup",
                            "/.npm", "/.nv", "/.conda/pkgs", "/.gradle", "/.cmake", "/go/pkg"}) {
    add("HOME", below);
  }
  return folders;
}

bool is_in_any(std::string_view path, const std::vector<std::string>& folders) {
  return std::ranges::any_of(folders, [&](const std::string& folder) {
    return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
  });
}

std::string_view prefix_of(std::string_view path) {
  const std::size_t start = path.starts_with("/var/lib/") ? 8 : 0;  // Where services have homes.
  std::size_t end = path.size();
  for (const char* part : {"/bin/", "/sbin/", "/lib/", "/lib64/", "/libexec/", "/include/",
                           "/share/", "/site-packages/"}) {
    end = std::min(end, path.find(part, start));
  }
  return path.substr(0, end);
}

bool shows_package_manager(std::string_view path) {
  static const RE2 kManager(
      R"(-packages/|/node_modules/|/conda-meta/|/(dpkg|rpm|dnf|yum|zypper|pacman|apk|conda|)"
      R"((micro)?mamba|spack|brew|conan|vcpkg|cargo|gem|mvn|opam)$)");
  return RE2::PartialMatch(re2::StringPiece(path.data(), path.size()), kManager);
}

bool may_install_unseen(std::string_view commands, bool watched) {
  // A daemon makes the image, and it is no child of the build.
  static const RE2 kImage(R"(\b(docker|podman|buildah)\b[^\n;&|]*\s(build|buildx|bud|commit)\s)");
  static const RE2 kInstall(R"(\b(install|develop)\b)");
  const re2::StringPiece text(commands.data(), commands.size());
  return RE2::PartialMatch(text, kImage) || (!watched && RE2::PartialMatch(text, kInstall));
}

}  // namespace regraft::worker
