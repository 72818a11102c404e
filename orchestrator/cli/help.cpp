#include "cli/help.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/global_options.hpp"

namespace regraft::cli {
namespace {

constexpr std::size_t kHelpWidth = 100;

// `term`, then `text` wrapped in a column that starts at `indent`.
std::string help_entry(std::string_view term, std::size_t indent, std::string_view text) {
  std::string lines;
  std::string line(term);
  for (const std::string_view word : split_words(text)) {
    const bool term_too_wide = line == term && !term.empty() && line.size() + 2 > indent;
    if (term_too_wide || (line.size() > indent && line.size() + 1 + word.size() > kHelpWidth)) {
      lines += std::exchange(line, {}) + "\n";
    }
    line.resize(line.size() > indent ? line.size() + 1 : indent, ' ');
    line += word;
  }
  return lines + line + "\n";
}

std::string help_section(std::string_view title, const Arguments& arguments) {
  if (arguments.declared().empty()) return {};
  std::string text = fmt::format("\n{}:\n", title);
  for (const auto& entry : arguments.declared()) {
    text += help_entry("  " + entry.synopsis(), 26, entry.argument.help);
  }
  return text;
}

std::string global_help() {
  GlobalOptions options;
  Arguments arguments;
  options.declare(arguments);
  return help_section("Options for every command", arguments);
}

}  // namespace

std::string program_help() {
  std::string text = help_entry("", 0, kProgramSummary);
  text +=
      "\nUsage: regraft COMMAND [OPTIONS]\n       regraft COMMAND --help\n       regraft "
      "--version\n\nCommands:\n";
  for (const CommandFactory make : all_commands()) {
    const CommandPtr command = make();
    text += help_entry(fmt::format("  {}", command->help().name), 14, command->help().summary);
  }
  return text + global_help() + "\nExample:\n  regraft backport '#123' --onto release/1.0\n\n" +
         help_entry("Exit status:", 14, kExitStatuses);
}

std::string command_help(Command& command) {
  const Command::Help help = command.help();
  Arguments arguments;
  command.declare(arguments);
  std::string text = help_entry("", 0, help.summary);
  text += fmt::format("\nUsage: regraft {} {}\n", help.name, arguments.synopsis());
  text += help_section("Arguments", arguments) + global_help() + "\nExample:\n";
  for (const std::string_view line : split_lines(help.example)) text += fmt::format("  {}\n", line);
  return text;
}

}  // namespace regraft::cli
