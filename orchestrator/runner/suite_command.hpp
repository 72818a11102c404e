// Shell commands for a suite: its `run` under its `wrapper`, with a framework's own arguments.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "config/project.hpp"

namespace regraft::runner {

[[nodiscard]] std::string suite_command(const config::Suite& suite,
                                        const std::vector<std::string>& arguments);

// Each selects at least these tests, whatever the varying parts of their ids hold.
[[nodiscard]] std::string gtest_filter(const std::vector<std::string>& tests);
[[nodiscard]] std::string ctest_pattern(const std::vector<std::string>& tests);

// Whether arguments put after `run` reach the GoogleTest program; if not, variables must do.
[[nodiscard]] bool takes_gtest_flags(std::string_view run);

// The same, where `run` starts no other program that they would miss.
[[nodiscard]] bool flags_reach_every_program(std::string_view run);
// `run` with an argument for each of its steps that may start a test program, or else at its end.
[[nodiscard]] std::string with_argument_for_each_program(std::string_view run,
                                                         std::string_view argument);

// `run` with arguments for each step of it that starts CTest, or else at its end.
using ArgumentsOf = std::function<std::vector<std::string>(std::size_t step)>;
[[nodiscard]] std::string with_ctest_arguments(std::string_view run,
                                               const ArgumentsOf& arguments_of);

// `run` cut down to one start of pytest, with a node id in place of that session's `paths`. Empty
// where `run` does not show them.
[[nodiscard]] std::string with_pytest_node(std::string_view run, std::size_t session,
                                           const std::vector<std::string>& paths,
                                           std::string_view node);

}  // namespace regraft::runner
