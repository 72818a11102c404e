// What a repository holds: the build files that `init` reads, and a suite's `run`.

#include "config/starter/cmake_script.hpp"
#include "config/starter/makefile.hpp"
#include "runner/bazel_command.hpp"
#include "runner/shell_list.hpp"
#include "target.hpp"

void regraft::fuzz(std::string_view input) {
  static_cast<void>(config::starter::parse_cmake(input));
  static_cast<void>(config::starter::parse_makefile(input));

  for (const runner::ShellStep& step : runner::steps_of(input)) {
    require(!step.words.empty(), "a step has a word");
  }
  const config::Suite suite{.name = "suite", .run = std::string(input)};
  const auto arguments = [](std::size_t) { return std::vector<std::string>{"--ours"}; };
  for (const std::string& command : {runner::bazel_command(suite, arguments, {"//a:b"}),
                                     runner::with_ctest_arguments(input, arguments)}) {
    require(command.find("--ours") != std::string::npos, "our arguments are not lost");
  }
  static_cast<void>(runner::with_argument_for_each_program(input, "--ours"));
  static_cast<void>(runner::with_pytest_node(input, 0, {"tests"}, "tests/test_a.py::test_b"));
}
