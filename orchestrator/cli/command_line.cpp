#include "cli/command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/commands.hpp"
#include "cli/help.hpp"

namespace regraft::cli {
namespace {

void bind_argument(CLI::App& app, const Arguments::Declared& entry) {
  using Arity = Arguments::Arity;
  if (entry.arity == Arity::kFlag) {
    app.add_flag_callback(entry.argument.name, [take = entry.take] { take(""); });
    return;
  }
  const auto take_each = [take = entry.take](const CLI::results_t& values) {
    for (const std::string& value : values) take(value);
    return true;
  };
  CLI::Option* option = app.add_option(entry.argument.name, take_each);
  option->required(entry.argument.required);
  if (entry.arity != Arity::kOne) option->take_all();
  if (entry.arity == Arity::kMany) option->expected(1, -1)->allow_extra_args();
}

void bind_arguments(CLI::App& app, const Arguments& arguments) {
  for (const auto& entry : arguments.declared()) bind_argument(app, entry);
}

std::string usage_problem(const CLI::App& app, const CLI::ParseError& problem) {
  const std::vector<std::string> extras = app.remaining(true);
  if (!extras.empty()) {
    const bool is_command = app.get_subcommands().empty() && !extras[0].starts_with('-');
    return fmt::format("{} \"{}\"", is_command ? "unknown command" : "unexpected argument",
                       extras[0]);
  }
  return app.get_subcommands().empty() ? "no command given" : problem.what();
}

}  // namespace

Invocation parse_command_line(const std::vector<std::string>& words) {
  Invocation invocation;
  Arguments global;
  invocation.options.declare(global);
  CLI::App app;
  app.require_subcommand(1)->set_version_flag("--version", "");
  bind_arguments(app, global);

  std::map<std::string, CommandPtr, std::less<>> commands;
  for (const CommandFactory make : all_commands()) {
    CommandPtr command = make();
    const std::string name(command->help().name);
    Arguments own;
    command->declare(own);
    CLI::App& subcommand = *app.add_subcommand(name);
    bind_arguments(subcommand, own);
    bind_arguments(subcommand, global);
    commands[name] = std::move(command);
  }
  const auto chosen = [&]() -> std::string {
    return app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name();
  };

  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
    invocation.command = std::move(commands.at(chosen()));
  } catch (const CLI::CallForHelp&) {
    invocation.text = chosen().empty() ? program_help() : command_help(*commands.at(chosen()));
  } catch (const CLI::CallForVersion&) {
    invocation.text = fmt::format("regraft {}\n", kVersion);
  } catch (const CLI::ParseError& problem) {
    throw input_error("{}; see `regraft {}{}--help`", usage_problem(app, problem), chosen(),
                      chosen().empty() ? "" : " ");
  }
  return invocation;
}

}  // namespace regraft::cli
