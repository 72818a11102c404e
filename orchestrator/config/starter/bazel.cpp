// Bazel: every target, built and then tested.
#include "config/starter/recipe.hpp"

namespace regraft::config::starter {

std::optional<Recipe> bazel_recipe(const Tree& tree) {
  if (!tree.has({"MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel"})) return std::nullopt;
  return Recipe{.build = {"bazel build //..."},
                .suites = {{"bazel", SuiteKind::kBazel, "bazel test //..."}},
                .notes = {"Give both Bazel commands the options and targets that your CI uses, "
                          "such as --config=cuda."}};
}

}  // namespace regraft::config::starter
