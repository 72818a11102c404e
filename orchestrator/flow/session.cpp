#include "flow/session.hpp"

#include "runner/suite_command.hpp"

namespace regraft::flow {

std::string reproduce_command(const config::Platform& platform, const config::Suite& suite,
                              const std::string& test) {
  return runner::reproduce_command(platform, suite, test);
}

}  // namespace regraft::flow
