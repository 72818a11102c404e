// A first `.regraft.toml`, from what a repository was found to hold.
#pragma once

#include <string>
#include <vector>

namespace regraft::config {

struct Survey {
  std::string trunk{};
  std::string upstream{};
  std::vector<std::string> release_branches{};  // Newest first.
  std::vector<std::string> test_paths{};        // Patterns, as are the next.
  std::vector<std::string> ignore_paths{};
  bool cmake = false;
  bool ctest = false;
  bool pytest = false;
  bool make = false;
  std::string make_test{};  // The Makefile's target that runs tests.
  bool cuda = false;
  bool hip = false;

  [[nodiscard]] bool has_tests() const { return ctest || pytest || !make_test.empty(); }
};

// Commented TOML that `parse_project` accepts.
[[nodiscard]] std::string starter_project(const Survey& survey);

}  // namespace regraft::config
