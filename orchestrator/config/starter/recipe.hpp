// How to build and test a project, as read from its files. Nothing here runs anything.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/project.hpp"
#include "config/starter/tree.hpp"

namespace regraft::config::starter {

struct Recipe {
  std::vector<std::string> build{};  // Commands, in order. They write only inside the checkout.
  std::map<std::string, std::string> env{};
  std::vector<Suite> suites{};
  std::vector<std::string> notes{};  // What a person should check, a sentence or two each.
};

struct Proposal {
  Recipe recipe{};
  Patterns test_paths{};
  Patterns ignore_paths{};
  bool cuda = false;
  bool hip = false;
};

// `python` is the command that starts Python.
[[nodiscard]] Proposal propose(const Tree& tree, const std::string& python);

// One for each build system. Nothing where the project does not use it.
[[nodiscard]] std::optional<Recipe> cmake_recipe(const Tree& tree);
[[nodiscard]] std::optional<Recipe> bazel_recipe(const Tree& tree);
[[nodiscard]] std::optional<Recipe> meson_recipe(const Tree& tree);
[[nodiscard]] std::optional<Recipe> make_recipe(const Tree& tree);

struct PythonRecipe {
  Recipe recipe{};
  bool compiles = false;     // It builds native code.
  bool has_backend = false;  // It does so through scikit-build or its like, in a folder of its own.
  bool runs_cmake = false;   // Its setup.py does, in the folder that a plain CMake build would use.
};
// With `has_other_tests`, scripts that are only named like tests are taken for those tests'
// helpers.
[[nodiscard]] PythonRecipe python_recipe(const Tree& tree, const std::string& python,
                                         bool has_other_tests);

// The value that a build option of this name needs for the ordinary tests to be built. Nothing for
// other options, and for those of tests that need more than a build: fuzzing, a network, a GPU.
[[nodiscard]] std::optional<bool> value_for_tests(std::string_view option);

// Named after the program, under a name that none of `others` has.
[[nodiscard]] std::string suite_name_for(std::string_view program,
                                         const std::vector<Suite>& others);

}  // namespace regraft::config::starter
