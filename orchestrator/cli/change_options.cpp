#include "cli/change_options.hpp"

#include "base/error.hpp"
#include "git/history/message.hpp"

namespace regraft::cli {

void declare_trunk(Arguments& arguments, std::string& trunk) {
  arguments.add({"--from", "BRANCH",
                 "Trunk, where fixes land first (default: `trunk` of the configuration, else the "
                 "default branch)"},
                trunk);
}

void ChangeOptions::declare(Arguments& arguments) {
  arguments.add({"CHANGE", "", "A commit, a range A..B, '#123', OWNER/REPO#123, or the URL of one"},
                named);
  arguments.add_repeatable({"--pr", "NUMBER", "A pull request, with no '#' to quote"},
                           pull_requests);
  arguments.add({"--onto", "BRANCH", "The release branches"}, targets);
  declare_trunk(arguments, trunk);
}

std::vector<std::string> ChangeOptions::changes() const {
  std::vector<std::string> all = named;
  for (const std::string& number : pull_requests) {
    all.push_back(git::parse_pull_name(number) ? number : "#" + number);
    if (!git::parse_pull_name(all.back())) {
      throw input_error("--pr: expected a pull request's number, not \"{}\"", number);
    }
  }
  return all;
}

}  // namespace regraft::cli
