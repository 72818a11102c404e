// Shell commands for a suite: its `run` under its `wrapper`, with a framework's own arguments.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/project.hpp"

namespace regraft::runner {

// One program and its arguments, with no operator, redirection or assignment.
[[nodiscard]] bool is_simple_command(std::string_view command);

[[nodiscard]] std::string suite_command(const config::Suite& suite,
                                        const std::vector<std::string>& arguments);

// Each selects at least these tests.
[[nodiscard]] std::string gtest_filter(const std::vector<std::string>& tests);
[[nodiscard]] std::string ctest_pattern(const std::vector<std::string>& tests);

// Whether arguments put after `run` reach the GoogleTest program; if not, variables must do.
[[nodiscard]] bool takes_gtest_flags(std::string_view run);

[[nodiscard]] std::string reproduce_command(const config::Platform& platform,
                                            const config::Suite& suite, const std::string& test);

}  // namespace regraft::runner
