// The command of a suite of kind `bazel`, with our own arguments in it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/project.hpp"
#include "runner/suite_command.hpp"

namespace regraft::runner {

// Whether `run` is one `bazel test` whose target patterns can be told from its options.
[[nodiscard]] bool can_choose_bazel_targets(std::string_view run);

// Bazel clears its tests' environment, so its suite takes the platform's `env` as its own too.
[[nodiscard]] config::Suite with_env_for_bazel(config::Suite suite,
                                               const config::Platform& platform);

// `run` with arguments for each `bazel test` in it, or else at its end. No test's result comes from
// a cache, and the suite's `env` and `wrapper` reach the tests. Where they can be chosen, `targets`
// replace its own.
[[nodiscard]] std::string bazel_command(const config::Suite& suite, const ArgumentsOf& arguments_of,
                                        const std::vector<std::string>& targets = {});

// The option that selects these cases of their targets. Each framework reads it in its own way, so
// it is empty unless all of them are named as GoogleTest would.
[[nodiscard]] std::string bazel_filter(const std::vector<std::string>& tests);

}  // namespace regraft::runner
