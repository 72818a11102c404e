#include "report/command.hpp"

#include "base/text.hpp"

namespace regraft::report {

std::string backport_command(const BackportArguments& arguments, const std::string& onto,
                             const std::vector<std::string>& more) {
  std::vector<std::string> words = {"regraft", "backport"};
  const auto add_option = [&](const std::string& name, const std::string& value) {
    if (value.starts_with('-')) return words.push_back(name + "=" + value);
    if (!value.empty()) words.insert(words.end(), {name, value});
  };
  words.insert(words.end(), arguments.changes.begin(), arguments.changes.end());
  add_option("--onto", onto);
  add_option("--from", arguments.trunk);
  words.insert(words.end(), arguments.flags.begin(), arguments.flags.end());
  words.insert(words.end(), more.begin(), more.end());
  return shell_join(words);
}

}  // namespace regraft::report
