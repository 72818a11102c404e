#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/help.hpp"
#include "reference.hpp"

namespace regraft::reference {
namespace {

std::string markdown_table(const Entries& entries) {
  if (entries.empty()) return {};
  std::string table = "\n| Argument | Meaning |\n|---|---|\n";
  for (const auto& entry : entries) {
    table += fmt::format("| `{}` | {} |\n", replace_all(entry.synopsis(), "|", "\\|"),
                         replace_all(entry.argument.help, "|", "\\|"));
  }
  return table;
}

// One line of text. The empty escape in front keeps a leading dot from being a request.
std::string roff(std::string_view text) {
  std::string escaped = replace_all(text, "\\", "\\e");
  escaped = replace_all(replace_all(escaped, "-", "\\-"), "'", "\\(aq");
  return "\\&" + replace_all(escaped, "\n", "\n\\&") + "\n";
}

std::string roff_list(const Entries& entries) {
  std::string list;
  for (const auto& entry : entries) {
    list += ".TP\n.B\n" + roff(entry.synopsis()) + roff(entry.argument.help);
  }
  return list;
}

}  // namespace

std::string markdown_page(const Program& program) {
  std::string page = fmt::format(
      "# Commands\n\n<!-- Written by `./dev format` from the commands' help. -->\n\n"
      "Exit status: {} With several targets it is the first of 2, 3, 1 and 4 that applies.\n\n"
      "With `--json`, commit ids are full and an error prints `{{\"error\": \"...\"}}`. Objects "
      "may gain "
      "keys, and enumerations values. Colour obeys `NO_COLOR`.\n\n"
      "Every command takes these options, before or after its name:\n{}",
      cli::kExitStatuses, markdown_table(program.options));
  for (const Described& command : program.commands) {
    page += fmt::format("\n## {}\n\n{}\n\n    {}\n{}\n```sh\n{}\n```\n", command.help.name,
                        command.help.summary, command.usage, markdown_table(command.arguments),
                        trim(command.help.example));
  }
  return page;
}

std::string man_page(const Program& program) {
  std::string page = fmt::format(
      ".TH REGRAFT 1 \"\" \"Regraft {}\"\n"
      ".SH NAME\nregraft \\- backport and regression orchestrator for GPU code\n"
      ".SH SYNOPSIS\n.B regraft\nCOMMAND [OPTIONS]\n.SH DESCRIPTION\n{}.SH OPTIONS\n{}.SH "
      "COMMANDS\n",
      kVersion, roff(cli::kProgramSummary), roff_list(program.options));
  for (const Described& command : program.commands) {
    page +=
        fmt::format(".SS\n{}{}{}.PP\n.EX\n{}.EE\n", roff(command.usage), roff(command.help.summary),
                    roff_list(command.arguments), roff(trim(command.help.example)));
  }
  return page + ".SH EXIT STATUS\n" + roff(cli::kExitStatuses) +
         ".SH SEE ALSO\nThe manual, in share/doc/regraft/docs under the installation's prefix.\n";
}

}  // namespace regraft::reference
