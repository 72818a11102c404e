// The bubblewrap command that shows a job only what it needs.
#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "runner/messages.hpp"

namespace regraft::worker {

inline constexpr const char* kSandboxHome = "/tmp/home";

// Everything up to the job's own folders: namespaces, the system's programs and the GPUs' nodes.
[[nodiscard]] std::vector<std::string> sandbox_prefix(const runner::OpenRequest& request,
                                                      const Path& work_root, bool has_gpus);

struct SandboxFolders {
  std::vector<Path> writable;  // The command starts in the first.
  std::vector<Path> readable;
  Path home;  // Shown as kSandboxHome. Empty: one that lasts for this command.
};

// Completes the prefix for one command.
[[nodiscard]] std::vector<std::string> in_sandbox(std::vector<std::string> prefix,
                                                  const SandboxFolders& folders,
                                                  const std::vector<std::string>& argv);

}  // namespace regraft::worker
