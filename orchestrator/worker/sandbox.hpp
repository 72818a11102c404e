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

// Completes the prefix for a command that starts in the first of the folders that it may write.
[[nodiscard]] std::vector<std::string> in_sandbox(std::vector<std::string> prefix,
                                                  const std::vector<Path>& writable,
                                                  const std::vector<std::string>& argv);

}  // namespace regraft::worker
