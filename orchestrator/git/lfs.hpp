// The content behind a Git LFS pointer.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "git/repository.hpp"

namespace regraft::git {

struct LfsPointer {
  std::string text;
  std::string id;
  std::int64_t size = 0;
};

[[nodiscard]] std::optional<LfsPointer> parse_lfs_pointer(std::string_view blob);

// Whether the commit's attributes give the path the `lfs` filter.
[[nodiscard]] bool is_under_lfs(Repository& repository, const CommitId& commit,
                                const std::string& path);

// Content that the repository lacks is downloaded by `git lfs`. A failure is an Error.
void read_lfs_content(Repository& repository, const LfsPointer& pointer, const std::string& path,
                      const std::function<void(std::string_view)>& sink);

}  // namespace regraft::git
