#include "config/starter/recipe.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "base/glob.hpp"
#include "base/text.hpp"

namespace regraft::config::starter {
namespace {

// A project may offer several build systems. The first that has tests is taken.
Recipe native_recipe(const Tree& tree, bool with_make) {
  std::optional<Recipe> first;
  for (const auto recipe_of : {cmake_recipe, meson_recipe, make_recipe}) {
    if (recipe_of == make_recipe && !with_make) continue;
    const std::optional<Recipe> recipe = recipe_of(tree);
    if (recipe && !recipe->suites.empty()) return *recipe;
    if (!first) first = recipe;
  }
  return first.value_or(Recipe{});
}

Recipe whole_recipe(const Tree& tree, const std::string& interpreter) {
  const bool has_native_code = tree.has(
      {"**/*.c", "**/*.cc", "**/*.cpp", "**/*.cxx", "**/*.cu", "**/*.hip", "**/*.f90", "**/*.F90"});
  Recipe all = native_recipe(tree, true);
  PythonRecipe python = python_recipe(tree, interpreter, false);
  if (!python.recipe.suites.empty()) {
    // A Python project's makefile holds chores, such as installing it.
    if (python.compiles || !has_native_code) all = native_recipe(tree, false);
    // Beside a backend, a second build is needed only for the tests of the native code.
    if (python.has_backend && all.suites.empty()) all = {};
    if (python.runs_cmake && !std::exchange(all, {}).suites.empty()) {
      all.notes.emplace_back(
          "setup.py runs CMake. The tests that CMake defines have no suite here.");
    }
    if (!all.suites.empty()) python = python_recipe(tree, interpreter, true);
  }
  if (!python.recipe.suites.empty()) {
    std::ranges::move(python.recipe.build, std::back_inserter(all.build));
    std::ranges::move(python.recipe.suites, std::back_inserter(all.suites));
    std::ranges::move(python.recipe.notes, std::back_inserter(all.notes));
    all.env.merge(python.recipe.env);
  }
  auto bazel = bazel_recipe(tree);
  if (!bazel || !all.build.empty()) return all;
  if (!all.suites.empty())
    bazel->notes.emplace_back("Tests that are no target of Bazel's have no suite here.");
  return std::move(*bazel);
}

Patterns used_patterns(const Tree& tree, Patterns patterns) {
  std::erase_if(patterns, [&](const std::string& pattern) { return !tree.has({pattern}); });
  return patterns;
}

// The test folders, and the tests that stand beside their sources.
Patterns test_paths_of(const Tree& tree) {
  Patterns paths = used_patterns(tree, {"test/**", "tests/**", "unittests/**", "testing/**"});
  for (const std::string pattern : {"**/tests/**", "**/test_*.py", "**/*_test.py", "**/*_test.c",
                                    "**/*_test.cc", "**/*_test.cpp", "**/*_test.cu"}) {
    const auto is_covered = [&](const std::string& path) { return glob_match_any(paths, path); };
    if (!std::ranges::all_of(tree.find({pattern}), is_covered)) paths.push_back(pattern);
  }
  return paths;
}

// Documents, unless there is a sign that they are tested.
Patterns ignore_paths_of(const Tree& tree) {
  const std::string settings = tree.text(
      {"pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "conftest.py", "test*/conftest.py"});
  if (mentions(settings,
               R"((?i)--doctest-glob|doctest_plus|sybil|testpaths[^=\n]*=[^=]*\bdocs?\b)") ||
      tree.has({"**/test_doc*.py", "**/test_readme*.py"})) {
    return {};
  }
  Patterns patterns = used_patterns(tree, {"doc/**", "docs/**", "*.md"});
  std::erase_if(patterns, [&](const std::string& pattern) {
    return tree.has({pattern + "/test_*.py", pattern + "/*.c", pattern + "/*.cc",
                     pattern + "/*.cpp", pattern + "/*.cu"});
  });
  return patterns;
}

}  // namespace

Proposal propose(const Tree& tree, const std::string& python) {
  return {.recipe = whole_recipe(tree, python),
          .test_paths = test_paths_of(tree),
          .ignore_paths = ignore_paths_of(tree),
          .cuda = tree.has({"**/*.cu", "**/*.cu.cc"}),
          .hip = tree.has({"**/*.hip"}) ||
                 mentions(tree.text({"**/CMakeLists.txt", "**/*.cmake"}),
                          R"((?i)^[^#\n]*(enable_language|find_package) *\( *hip\b)")};
}

std::optional<bool> value_for_tests(std::string_view option) {
  std::string words(option);
  RE2::GlobalReplace(&words, "([a-z])([A-Z])", R"(\1_\2)");
  words = "_" + replace_all(to_lower(words), "-", "_") + "_";
  if (!mentions(words, "_((unit)?tests?|testing|test_?suite)_(enabled?_)?$") ||
      mentions(words,
               "_(fuzz[a-z]*|bench[a-z]*|perf[a-z]*|stress|long|slow|large|extended|integration|"
               "network|online|valgrind|memcheck|coverage|install[a-z]*|system|external|download|"
               "google|only|mpi|cuda|hip|gpu|python|java|mobile)_(.*_)?(unit)?test")) {
    return std::nullopt;
  }
  return !mentions(words, "_(no|skip|disable|without)_");
}

std::string suite_name_for(std::string_view program, const std::vector<Suite>& others) {
  std::string stem(program.substr(program.rfind('/') + 1));
  RE2::GlobalReplace(&stem, RE2("[^A-Za-z0-9_-]", RE2::Latin1), "_");
  std::string name = stem;
  for (int number = 2;
       name == "pytest" || std::ranges::find(others, name, &Suite::name) != others.end();
       ++number) {
    name = fmt::format("{}-{}", stem, number);
  }
  return name;
}

}  // namespace regraft::config::starter
