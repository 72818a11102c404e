// Seeing which files a command replaces and which programs it starts, whatever tools it uses.
//
// A seccomp filter stops just those system calls until we have read their paths. Unlike ptrace it
// lets a build run sanitized programs, and unlike LD_PRELOAD it sees static ones. It is no guard.
#pragma once

#include <functional>
#include <string>

namespace regraft::worker {

// Each gets an absolute path with its folders' links resolved. The process waits for the return.
struct WatchHandlers {
  // A file is about to be created, truncated or renamed to. Appending, as to a log, and updating
  // in place, as a database does, are not reported.
  std::function<void(const std::string& path)> on_write;
  std::function<void(const std::string& path)> on_new_folder;
  std::function<void(const std::string& path)> on_start;
};

// Linux 5.5 and later can, unless a container forbids it.
[[nodiscard]] bool can_watch();

// Calls `work` on another thread, and the handlers on this one for each process that it starts.
// Those cannot gain privileges, unless we are root. Rethrows what either throws. False where some
// process could not be read.
[[nodiscard]] bool watch_processes(const std::function<void()>& work,
                                   const WatchHandlers& handlers);

}  // namespace regraft::worker
