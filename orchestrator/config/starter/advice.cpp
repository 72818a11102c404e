#include "config/starter/advice.hpp"

#include <array>
#include <utility>

#include "base/text.hpp"
#include "config/starter/tree.hpp"

namespace regraft::config::starter {

std::string advice_for(std::string_view output) {
  // `{}` stands for the expression's group. The more telling signs come first.
  static constexpr auto kSigns = std::to_array<std::pair<const char*, const char*>>({
      {R"((Could not resolve host|Temporary failure in name resolution|Failed to clone repository))",
       "It downloads something, and could not. Install that on the runner, or give the platform "
       "`network = true` if it is sandboxed."},
      {R"(No module named '?([\w.]+))",
       "Python cannot import {}. Install it for the Python that the command starts or, if it is "
       "the "
       "project's own, build it in `build` and put its folder on PYTHONPATH in `run`."},
      {R"(sh: (?:line )?\d+: ([^\s:]+): (?:command )?not found)",
       "There is no program {}. Install it on the runner, or correct the command."},
      {R"re((?:Could NOT find |package configuration file provided by\s+")([\w+-]+))re",
       "CMake does not find {}. Install it, or switch off in `build` the option that needs it."},
      {R"(fatal error: '?([\w./+-]+)'?(?:: No such file| file not found))",
       "The compiler does not find {}. Install the library that has it, or add to `build` the step "
       "that generates it."},
      {R"((?:Could not find executable|Unable to find executable:) (\S+))",
       "`build` does not make the test program {}. Add its target."},
      {R"((not a git repository|unable to detect version))",
       "It asks git, and a checkout has no .git. Give it the answer through `env`."},
  });
  for (const auto& [sign, advice] : kSigns) {
    if (const auto found = captures(output, sign); !found.empty()) {
      return replace_all(advice, "{}", found.front());
    }
  }
  return {};
}

}  // namespace regraft::config::starter
