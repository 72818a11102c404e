// regraft-reference FORMAT FILE: writes a page or a completion script. Used while building.

#include <cstdio>
#include <map>

#include "base/files.hpp"
#include "cli/commands.hpp"
#include "cli/global_options.hpp"
#include "reference.hpp"

namespace regraft::reference {
namespace {

Program describe_program() {
  cli::GlobalOptions options;
  cli::Arguments global;
  options.declare(global);
  Program program{.options = global.declared(), .commands = {}};
  for (const cli::CommandFactory make : cli::all_commands()) {
    const cli::CommandPtr command = make();
    cli::Arguments own;
    command->declare(own);
    const std::string usage = fmt::format("regraft {} {}", command->help().name, own.synopsis());
    program.commands.push_back({command->help(), usage, own.declared()});
  }
  return program;
}

void write_reference(const std::vector<std::string>& words) {
  const std::map<std::string, std::string (*)(const Program&)> formats = {
      {"markdown", markdown_page},
      {"man", man_page},
      {"bash", bash_completion},
      {"fish", fish_completion},
      {"zsh", zsh_completion}};
  if (words.size() != 2 || !formats.contains(words[0])) {
    throw input_error("usage: regraft-reference markdown|man|bash|fish|zsh FILE");
  }
  write_file(words[1], formats.at(words[0])(describe_program()));
}

}  // namespace
}  // namespace regraft::reference

int main(int argc, char** argv) {
  try {
    regraft::reference::write_reference({argv + 1, argv + argc});
    return 0;
  } catch (const regraft::Error& problem) {
    fmt::print(stderr, "{}\n", problem.what());
    return 2;
  }
}
