// Wires the command line to a command, and whatever goes wrong to a message and an exit status.

#include <algorithm>
#include <csignal>

#include "base/text.hpp"
#include "cli/command_line.hpp"

namespace regraft::cli {
namespace {

ExitStatus run_words(const std::vector<std::string>& words, Terminal& terminal) {
  const Invocation invocation = parse_command_line(words);
  if (!invocation.command) {
    terminal.line(trim(invocation.text));
    return ExitStatus::kFine;
  }
  Workspace workspace(invocation.options.to_workspace(), terminal, Cancel::on_signal());
  return invocation.command->run(workspace, terminal);
}

ExitStatus run_and_report(const std::vector<std::string>& words) {
  // Known before parsing, so that bad usage is reported as JSON too.
  const auto options_end = std::ranges::find(words, "--");
  Terminal terminal(std::find(words.begin(), options_end, "--json") != options_end);
  try {
    return run_words(words, terminal);
  } catch (const Error& problem) {
    terminal.error(problem.what());
    return status_of(problem.kind());
  } catch (const std::bad_alloc&) {
    terminal.error("out of memory");
  } catch (const std::exception& problem) {
    terminal.error(problem.what());
  }
  return ExitStatus::kUndecided;
}

}  // namespace
}  // namespace regraft::cli

int main(int argc, char** argv) {
  using regraft::cli::ExitStatus;
  // A closed pipe or a file past its size limit is then an error that we can report.
  for (const int number : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(number, SIG_IGN));
  const ExitStatus status = regraft::cli::run_and_report({argv + 1, argv + argc});
  // Having cleaned up, die of the signal, so that a calling script stops too.
  if (const int number = regraft::Cancel::received_signal();
      number != 0 && status == ExitStatus::kUndecided) {
    static_cast<void>(std::signal(number, SIG_DFL));
    static_cast<void>(std::raise(number));
  }
  return static_cast<int>(status);
}
