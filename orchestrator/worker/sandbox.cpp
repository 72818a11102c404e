#include "worker/sandbox.hpp"

#include <algorithm>

#include "base/glob.hpp"
#include "worker/tree/disk.hpp"

namespace regraft::worker {
namespace {

using Arguments = std::vector<std::string>;

bool is_within(const Path& path, const Path& folder) {
  const Path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

std::vector<Path> matching_children(const Path& folder, const std::vector<std::string>& patterns) {
  std::vector<Path> paths = children_of(folder);
  std::erase_if(
      paths, [&](const Path& path) { return !glob_match_any(patterns, path.filename().native()); });
  return paths;
}

// Of /etc, what compilers, the loader and GPU runtimes read; none of it is secret.
std::vector<Path> readable_paths(const runner::OpenRequest& request, bool has_gpus) {
  std::vector<Path> paths = matching_children("/", {"usr", "bin", "sbin", "lib*", "opt"});
  std::vector<std::string> settings = {"alternatives",  "ld.so.*",   "passwd",    "group",
                                       "nsswitch.conf", "hosts",     "localtime", "os-release",
                                       "*_version",     "python3*",  "perl",      "OpenCL",
                                       "libibverbs.d",  "protocols", "services"};
  if (request.platform.network) {
    settings.insert(settings.end(), {"resolv.conf", "host.conf", "gai.conf"});
    paths.insert(paths.end(), {"/etc/ssl/certs", "/etc/ssl/openssl.cnf", "/etc/pki/tls/certs",
                               "/etc/pki/ca-trust"});
  }
  for (Path& path : matching_children("/etc", settings)) paths.push_back(std::move(path));
  paths.emplace_back(has_gpus ? "/sys" : "/sys/devices/system");
  paths.insert(paths.end(), request.sandbox_paths.begin(), request.sandbox_paths.end());
  return paths;
}

// Covers `secret` at each place where one of the readable paths would show it.
void hide_path(const Path& secret, const std::vector<Path>& readable, Arguments& argv) {
  std::error_code absent;
  const Path real = std::filesystem::canonical(secret, absent);
  if (absent) return;
  for (const Path& shown : readable) {
    const Path target = std::filesystem::canonical(shown, absent);
    if (absent || !is_within(real, target)) continue;
    const Path place = real == target ? shown : shown / real.lexically_relative(target);
    if (std::filesystem::is_directory(real, absent)) {
      argv.insert(argv.end(), {"--tmpfs", place});
    } else {
      argv.insert(argv.end(), {"--ro-bind", "/dev/null", place});
    }
  }
}

}  // namespace

Arguments sandbox_prefix(const runner::OpenRequest& request, const Path& work_root, bool has_gpus) {
  Arguments argv = {"bwrap",         "--unshare-all", "--die-with-parent",
                    "--new-session", "--cap-drop",    "ALL",
                    "--proc",        "/proc",         "--dev",
                    "/dev",          "--tmpfs",       "/tmp",
                    "--dir",         "/var/tmp",      "--dir",
                    kSandboxHome};
  // Root needs no capability to write the kernel's settings.
  argv.insert(argv.end(), {"--ro-bind", "/proc/sys", "/proc/sys"});
  if (request.platform.network) argv.emplace_back("--share-net");
  const std::vector<Path> readable = readable_paths(request, has_gpus);
  for (const Path& path : readable) argv.insert(argv.end(), {"--ro-bind-try", path, path});
  for (const std::string& path : request.hidden_paths) hide_path(path, readable, argv);
  hide_path(work_root, readable, argv);
  if (has_gpus) {
    for (const Path& node : matching_children("/dev", {"nvidia*", "kfd", "dri", "dxg", "gdrdrv"})) {
      argv.insert(argv.end(), {"--dev-bind", node, node});
    }
  }
  return argv;
}

Arguments in_sandbox(Arguments prefix, const SandboxFolders& folders, const Arguments& argv) {
  if (!folders.home.empty()) prefix.insert(prefix.end(), {"--bind", folders.home, kSandboxHome});
  for (const Path& folder : folders.readable) {
    prefix.insert(prefix.end(), {"--ro-bind-try", folder, folder});
  }
  for (const Path& folder : folders.writable) {
    prefix.insert(prefix.end(), {"--bind", folder, folder});
  }
  prefix.insert(prefix.end(), {"--chdir", folders.writable.at(0), "--"});
  prefix.insert(prefix.end(), argv.begin(), argv.end());
  return prefix;
}

}  // namespace regraft::worker
