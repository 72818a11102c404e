// CMake: the options that switch tests on, and CTest or else the GoogleTest programs.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "config/starter/cmake_script.hpp"
#include "config/starter/recipe.hpp"

namespace regraft::config::starter {
namespace {

// Nothing where the value is computed.
std::optional<bool> cmake_truth(const std::string& value) {
  if (contains(value, "$")) return std::nullopt;
  const std::string word = to_lower(value);
  return word == "on" || word == "true" || word == "yes" || word == "y" || word == "1";
}

struct Program {
  std::string folder;
  std::vector<std::string> conditions;
};

struct CmakeFacts {
  std::map<std::string, std::optional<bool>> options;  // With their defaults.
  std::set<std::string> guards;                        // The words of conditions around tests.
  std::set<std::string> assigned;                      // Variables that the project sets itself.
  std::set<std::string> testing_folders;               // Where CTest is enabled.
  std::vector<std::string> registered;                 // All arguments of `add_test` and its like.
  std::map<std::string, Program> programs;
  std::set<std::string> gtest_users;  // Targets that link GoogleTest.
  bool moves_programs = false;
};

void add_fact(const CmakeCommand& command, const std::string& folder, CmakeFacts& facts) {
  const std::string& name = command.name;
  const std::vector<std::string>& words = command.arguments;
  const auto word = [&](std::size_t index) { return index < words.size() ? words[index] : ""; };
  bool makes_tests = false;
  if (name == "option" || name == "cmake_dependent_option") {
    facts.options.try_emplace(word(0), cmake_truth(word(2)));
  } else if (name == "set" && word(2) == "CACHE" && word(3) == "BOOL") {
    facts.options.try_emplace(word(0), cmake_truth(word(1)));
  } else if (name == "set") {
    facts.assigned.insert(word(0));
  } else if (name == "enable_testing" || (name == "include" && word(0) == "CTest")) {
    facts.testing_folders.insert(folder);
    makes_tests = true;
  } else if (name == "add_test" || name == "gtest_add_tests" || name.ends_with("_discover_tests")) {
    std::ranges::copy(words, std::back_inserter(facts.registered));
    makes_tests = true;
  } else if (name == "add_subdirectory") {
    makes_tests = contains(to_lower(word(0)), "test");
  } else if (name == "add_executable") {
    facts.programs.try_emplace(word(0), Program{folder, command.conditions});
  } else if (name == "target_link_libraries" && words.size() > 1) {
    const std::string libraries = to_lower(join({words.begin() + 1, words.end()}, " "));
    makes_tests = contains(libraries, "gtest") || contains(libraries, "gmock");
    if (makes_tests) facts.gtest_users.insert(word(0));
  }
  if (makes_tests) facts.guards.insert(command.conditions.begin(), command.conditions.end());
}

// Folders are given from `root`, the folder of the top CMakeLists.txt.
CmakeFacts read_cmake_facts(const Tree& tree, const std::string& root) {
  const auto project_in = [](const std::string& text) {
    const auto names = captures(text, R"re((?i)^\s*project\s*\(\s*"?([\w.+-]+))re");
    return names.empty() ? "" : names.front();
  };
  const std::string top_project = project_in(tree.read(path_in(root, "CMakeLists.txt")));
  CmakeFacts facts;
  for (const std::string& path :
       tree.find({path_in(root, "**/CMakeLists.txt"), path_in(root, "**/*.cmake")})) {
    std::string text = tree.read(path);
    const std::string own_project = project_in(text);
    const std::string& project = own_project.empty() ? top_project : own_project;
    if (!project.empty()) text = replace_all(text, "${PROJECT_NAME}", project);
    facts.moves_programs =
        facts.moves_programs || mentions(text, "RUNTIME_OUTPUT_DIRECTORY|EXECUTABLE_OUTPUT_PATH");
    // An included file runs in the folder of whoever includes it, most often the top one.
    const std::string folder =
        path.ends_with(".cmake") ? "" : folder_of(path.substr(root.empty() ? 0 : root.size() + 1));
    for (const CmakeCommand& command : parse_cmake(text)) add_fact(command, folder, facts);
  }
  return facts;
}

bool is_plain_name(const std::string& name) { return mentions(name, R"(\A[\w.+-]+\z)"); }

std::string cmake_settings(const CmakeFacts& facts, Recipe& recipe) {
  std::map<std::string, std::optional<bool>> options = facts.options;
  for (const std::string& guard : facts.guards) {
    // A switch need not be declared. CTest declares BUILD_TESTING, as on.
    if (value_for_tests(guard) && !facts.assigned.contains(guard) && guard != "BUILD_TESTING" &&
        mentions(guard, R"(\A[A-Z]\w*_\w+\z)")) {
      options.try_emplace(guard, false);
    }
  }
  std::string settings;
  std::vector<std::string> left_off;
  for (const auto& [name, by_default] : options) {
    if (!is_plain_name(name)) continue;
    std::optional<bool> wanted = value_for_tests(name);
    // Documents need tools of their own, and no test needs them.
    if (mentions(name, "(?i)(^|_)(build|enable|with)_doc(s|umentation)?$")) wanted = false;
    if (wanted && wanted != by_default) {
      settings += fmt::format(" -D{}={}", name, *wanted ? "ON" : "OFF");
    } else if (!wanted && by_default == false && facts.guards.contains(name)) {
      left_off.push_back(name);
    }
  }
  if (!left_off.empty()) {
    recipe.notes.push_back("These CMake options are off, and decide which tests exist: " +
                           join(left_off, ", ") + ". Add to `build` those that you ship with.");
  }
  return settings;
}

// CTest finds only the tests at and below a folder that enables it.
void add_ctest_suites(const CmakeFacts& facts, const std::string& build, Recipe& recipe) {
  for (const std::string& folder : facts.testing_folders) {
    const auto holds_it = [&](const std::string& other) {
      return other != folder && (other.empty() || folder.starts_with(other + "/"));
    };
    if (std::ranges::any_of(facts.testing_folders, holds_it)) continue;
    recipe.suites.push_back({suite_name_for("ctest", recipe.suites), SuiteKind::kCtest,
                             "ctest --test-dir " + shell_quote(path_in(build, folder))});
  }
}

// Whether the build makes it for certain, under this name.
bool is_certain(const std::string& target, const CmakeFacts& facts) {
  const auto program = facts.programs.find(target);
  return is_plain_name(target) && program != facts.programs.end() &&
         std::ranges::all_of(program->second.conditions, [](const std::string& word) {
           return value_for_tests(word).has_value();
         });
}

void add_gtest_suite(const std::string& target, const CmakeFacts& facts, const std::string& build,
                     Recipe& recipe) {
  const std::string path = path_in(path_in(build, facts.programs.at(target).folder), target);
  recipe.suites.push_back({suite_name_for(target, recipe.suites), SuiteKind::kGtest,
                           facts.moves_programs
                               ? fmt::format("`find {} -type f -name {}`", build, target)
                               : shell_quote(path)});
}

void add_cmake_suites(const CmakeFacts& facts, const std::string& build, Recipe& recipe) {
  const bool has_ctest =
      !facts.testing_folders.empty() && (!facts.registered.empty() || facts.gtest_users.empty());
  const auto certain = [&](const std::string& target) { return is_certain(target, facts); };
  if (has_ctest) {
    add_ctest_suites(facts, build, recipe);
    const std::string registered = join(facts.registered, " ");
    if (contains(registered, "${")) return;  // That may stand for any program.
    for (const std::string& target : facts.gtest_users) {
      if (certain(target) && !contains(registered, target)) {
        add_gtest_suite(target, facts, build, recipe);
      }
    }
  } else if (std::ranges::all_of(facts.gtest_users, certain)) {
    for (const std::string& target : facts.gtest_users)
      add_gtest_suite(target, facts, build, recipe);
  } else {
    // Every program that defines a test refers to this function of GoogleTest.
    recipe.suites.push_back(
        {"gtest", SuiteKind::kGtest,
         fmt::format("status=0; for program in $(find {} -type f -perm -u+x ! -name '*.so*' -exec "
                     "grep -l MakeAndRegisterTestInfo {{}} + | sort); do $program || status=1; "
                     "done; exit $status",
                     build)});
  }
}

// The root, or else the one folder below it that holds a CMake project.
std::optional<std::string> cmake_root(const Tree& tree) {
  if (tree.has({"CMakeLists.txt"})) return "";
  if (tree.has({"Makefile", "GNUmakefile", "meson.build", "configure.ac"})) return std::nullopt;
  std::vector<std::string> tops = tree.find({"*/CMakeLists.txt"});
  std::erase_if(tops, [&](const std::string& path) {
    return !mentions(tree.read(path), R"((?i)^\s*project\s*\()");
  });
  return tops.size() == 1 ? std::optional(folder_of(tops.front())) : std::nullopt;
}

}  // namespace

std::optional<Recipe> cmake_recipe(const Tree& tree) {
  const std::optional<std::string> root = cmake_root(tree);
  if (!root) return std::nullopt;
  const CmakeFacts facts = read_cmake_facts(tree, *root);
  const std::string build = tree.build_folder();
  Recipe recipe;
  // The build type is left to the project: Release would compile its tests' assertions out.
  recipe.build = {fmt::format("cmake -S {} -B {}{}", root->empty() ? "." : shell_quote(*root),
                              build, cmake_settings(facts, recipe)),
                  fmt::format("cmake --build {} --parallel $(nproc)", build)};
  add_cmake_suites(facts, build, recipe);
  return recipe;
}

}  // namespace regraft::config::starter
