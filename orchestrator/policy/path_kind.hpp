// What a file is for, going by the names that projects commonly use.
#pragma once

#include <string_view>

namespace regraft::policy {

enum class PathKind {
  kCode,
  kTest,
  kDocument,
  kFragment,  // One change's entry for the release notes.
  kTooling,   // Hidden at the root, as CI's settings are.
};

[[nodiscard]] PathKind kind_of_path(std::string_view path);
[[nodiscard]] inline bool is_code(std::string_view path) {
  return kind_of_path(path) == PathKind::kCode;
}

}  // namespace regraft::policy
