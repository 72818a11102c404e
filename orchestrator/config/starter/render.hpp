// A first `.regraft.toml`, from what a repository was found to hold.
#pragma once

#include <string>
#include <vector>

#include "config/starter/recipe.hpp"

namespace regraft::config::starter {

struct Survey {
  std::string trunk{};
  std::string upstream{};
  std::vector<std::string> release_branches{};  // Newest first.
  Proposal proposal{};
};

// Commented TOML that `parse_project` accepts.
[[nodiscard]] std::string render_project(const Survey& survey);

}  // namespace regraft::config::starter
