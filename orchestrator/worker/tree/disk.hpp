// The work folder, and keeping it within its limit. Each folder in it is a work tree or a cache,
// has a lock beside it, and records its own size.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"

namespace regraft::worker {

// Starts the name of a tree that builds for other runners. Those may have mounted their own on it,
// so eviction leaves it there, empty.
inline constexpr const char* kBuilderPrefix = "b";

// `configured` with `~/` expanded; if it is empty, a place in the user's cache folder.
[[nodiscard]] Path work_root(const std::string& configured);

[[nodiscard]] std::optional<FileLock> try_lock_folder(const Path& folder);
// Also marks the folder as used just now. The caller holds its lock.
void record_usage(const Path& folder, std::int64_t bytes);
[[nodiscard]] bool has_usage_record(const Path& folder);
[[nodiscard]] std::int64_t recorded_usage(const Path& folder);
// What a file of this size takes up.
[[nodiscard]] std::int64_t disk_footprint(std::int64_t size);

// Removes the folders unused for longest until the rest fit, or all that remain are in use.
void evict_to_fit(const Path& root, std::int64_t max_bytes);

[[nodiscard]] std::int64_t free_bytes(const Path& path);
// None where it is not a folder.
[[nodiscard]] std::vector<Path> children_of(const Path& folder);
// Whatever is there, read-only folders included. Follows no symbolic link.
void remove_tree(const Path& path);

}  // namespace regraft::worker
