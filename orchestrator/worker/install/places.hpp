// What the path of a file outside the work tree, or a build's commands, say about installing.
// No I/O.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/process.hpp"

namespace regraft::worker {

// Folders whose content is no part of any side: devices, tools' caches, package managers' records.
[[nodiscard]] std::vector<std::string> cache_folders(const Environment& environment);
[[nodiscard]] bool is_in_any(std::string_view path, const std::vector<std::string>& folders);

// The prefix that a file is installed under, such as a virtual environment; else the path itself.
[[nodiscard]] std::string_view prefix_of(std::string_view path);

// Whether this program, or whatever wrote this file, keeps a record of what it installs, which
// removing its files would make untrue.
[[nodiscard]] bool shows_package_manager(std::string_view path);

// Whether a build may leave its result where it was not seen, going by the text of its commands.
[[nodiscard]] bool may_install_unseen(std::string_view commands, bool watched);

}  // namespace regraft::worker
