// Make, alone or after Autotools or a `configure` script.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "config/starter/makefile.hpp"
#include "config/starter/recipe.hpp"

namespace regraft::config::starter {
namespace {

constexpr const char* kParallelMake = "make -j$(nproc)";

Makefile makefile_in(const Tree& tree, const std::string& folder) {
  for (const char* name : {"GNUmakefile", "makefile", "Makefile", "Makefile.in"}) {
    const std::string path = path_in(folder, name);
    if (tree.has({path})) return parse_makefile(tree.read(path));
  }
  return {};
}

// Whether the rule links a program that has the target's name.
bool links_program(const std::string& target, const MakeRule& rule) {
  if (!mentions(target, R"(\A(\./)?([\w-]+/)*[\w-]+(\.(out|exe|bin|test))?\z)")) return false;
  if (rule.recipe.empty()) {  // By a built-in rule.
    return std::ranges::any_of(rule.prerequisites, [&](const std::string& file) {
      return file == target + ".o" || file == target + ".c" || file == target + ".cpp";
    });
  }
  return std::ranges::any_of(rule.recipe, [&](const std::string& command) {
    return contains(command + " ", "-o " + target + " ");
  });
}

bool only_builds(const std::string& command) {
  return mentions(command,
                  R"(\A(\S*[/-])?(cc|gcc|[cg]\+\+|clang\S*|nvcc|hipcc|ar|ranlib|mkdir|rm|cp|)"
                  R"(echo|printf|\$[({](CC|CXX|LD|AR|RM|NVCC|LINK\S*)[)}])\s[^;&|]*\z)");
}

// What making a target comes to.
struct Effects {
  bool runs_something = false;  // More than compiling, or what cannot be told.
  std::set<std::string> programs;
};

Effects effects_of(const Makefile& makefile, const std::string& goal) {
  Effects effects;
  std::set<std::string> seen;
  for (std::vector<std::string> pending = {goal}; !pending.empty();) {
    const std::string target = std::move(pending.back());
    pending.pop_back();
    if (!seen.insert(target).second) continue;
    const auto rule = makefile.rules.find(target);
    if (rule == makefile.rules.end()) {  // A source file, or a target that a pattern makes.
      if (contains(target, "$") || !contains(target, ".")) effects.runs_something = true;
      continue;
    }
    if (!std::ranges::all_of(rule->second.recipe, only_builds)) effects.runs_something = true;
    if (links_program(target, rule->second)) {
      effects.programs.insert(target);
    } else {
      std::ranges::copy(rule->second.prerequisites, std::back_inserter(pending));
    }
  }
  return effects;
}

bool runs_itself(const std::string& target, const MakeRule& rule) {
  return std::ranges::any_of(rule.recipe, [&](const std::string& command) {
    return contains(command + " ", "./" + target + " ") && !only_builds(command);
  });
}

std::string test_target_of(const Makefile& makefile) {
  for (const char* target : {"test", "check", "tests", "run-tests", "run_tests", "unittest"}) {
    if (makefile.rules.contains(target)) return target;
  }
  return {};
}

void add_exit_status_suite(std::string_view name, std::string run, Recipe& recipe) {
  recipe.suites.push_back({.name = suite_name_for(name, recipe.suites),
                           .kind = SuiteKind::kCommand,
                           .run = std::move(run),
                           .report = false});
}

// A target named `test` may only build a program, and then succeeds whatever the tests would say.
void add_make_suites(const Makefile& makefile, const std::string& folder, Recipe& recipe) {
  const std::string where = folder.empty() ? "" : " -C " + shell_quote(folder);
  std::set<std::string> programs;
  if (const std::string target = test_target_of(makefile); !target.empty()) {
    Effects effects = effects_of(makefile, target);
    if (effects.runs_something || effects.programs.empty()) {
      return add_exit_status_suite("make", fmt::format("make{} {}", where, target), recipe);
    }
    programs = std::move(effects.programs);
  } else {
    for (const auto& [name, rule] : makefile.rules) {
      if (links_program(name, rule) &&
          (mentions(name, R"((^|[/_.-])(unit|run)?tests?([_.-][^/]*)?$)") ||
           runs_itself(name, rule))) {
        programs.insert(name);
      }
    }
  }
  if (programs.empty()) return;
  recipe.build.push_back(
      fmt::format("{}{} {}", kParallelMake, where, shell_join({programs.begin(), programs.end()})));
  for (const std::string& program : programs) {
    const std::string enter = folder.empty() ? "" : "cd " + shell_quote(folder) + " && ";
    add_exit_status_suite(program, enter + (program.starts_with("./") ? "" : "./") + program,
                          recipe);
  }
}

std::vector<std::string> configure_steps(const Tree& tree) {
  if (tree.has({"configure"})) return {"./configure"};
  if (!tree.has({"configure.ac"})) return {};
  return {tree.has({"autogen.sh"}) ? "NOCONFIGURE=1 ./autogen.sh" : "autoreconf --install",
          "./configure"};
}

}  // namespace

std::optional<Recipe> make_recipe(const Tree& tree) {
  Recipe recipe{.build = configure_steps(tree)};
  if (tree.has({"Makefile.am"}) && !recipe.build.empty()) {
    recipe.build.emplace_back(kParallelMake);
    if (mentions(tree.text({"**/*.am"}), R"(^(TESTS\s*\+?=|check-local\s*:))")) {
      add_exit_status_suite("make", "make check VERBOSE=1", recipe);
    }
    return recipe;
  }
  if (!tree.has({"GNUmakefile", "makefile", "Makefile", "Makefile.in"})) return std::nullopt;
  const Makefile top = makefile_in(tree, "");
  // Where plain `make` runs the tests or installs, it is no build.
  if (!mentions(top.default_goal, "^(install|help|clean|tests?|check)$")) {
    recipe.build.emplace_back(kParallelMake);
  } else if (top.rules.contains("all")) {
    recipe.build.push_back(std::string(kParallelMake) + " all");
  }
  // A catch-all rule passes a target on to a folder's makefile.
  if (test_target_of(top).empty() && (top.rules.contains(".DEFAULT") || top.rules.contains("%"))) {
    for (const std::string& path : tree.find({"*/Makefile"})) {
      const std::string target = test_target_of(parse_makefile(tree.read(path)));
      if (target.empty()) continue;
      add_exit_status_suite("make", "make " + target, recipe);
      return recipe;
    }
  }
  for (const std::string folder : {"", "test", "tests"}) {
    if (recipe.suites.empty()) add_make_suites(makefile_in(tree, folder), folder, recipe);
  }
  return recipe;
}

}  // namespace regraft::config::starter
