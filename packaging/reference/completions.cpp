#include "base/text.hpp"
#include "reference.hpp"

namespace regraft::reference {
namespace {

std::string option_names(const Entries& entries) {
  std::string names;
  for (const auto& entry : entries) {
    if (entry.argument.is_option()) names += entry.argument.name + " ";
  }
  return names;
}

// The body that bash and zsh share. Given `typed`, the words before the cursor, it sets `offers`
// to the commands or, once one is named, to its options.
std::string offers_script(const Program& program) {
  std::string commands;
  std::string cases;
  for (const Described& command : program.commands) {
    commands += fmt::format("{} ", command.help.name);
    cases += fmt::format("      {}) offers='{}'; break ;;\n", command.help.name,
                         option_names(command.arguments));
  }
  return fmt::format(R"(  local word offers='{}--version '
  for word in "${{typed[@]}}"; do
    case $word in
{}    esac
  done
  offers+='{}--help'
)",
                     commands, cases, option_names(program.options));
}

std::string fish_quote(std::string_view text) {
  return "'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
}

std::string fish_options(const Entries& entries, std::string_view condition) {
  std::string lines;
  for (const auto& entry : entries) {
    if (!entry.argument.is_option()) continue;
    const std::string& name = entry.argument.name;
    const bool is_long = name.starts_with("--");
    lines += fmt::format("complete -c regraft{} {} {}{} -d {}\n", condition, is_long ? "-l" : "-s",
                         name.substr(is_long ? 2 : 1),
                         entry.arity == cli::Arguments::Arity::kFlag ? "" : " -r",
                         fish_quote(entry.argument.help));
  }
  return lines;
}

}  // namespace

std::string bash_completion(const Program& program) {
  return R"sh(_regraft() {
  local typed=("${COMP_WORDS[@]:1:COMP_CWORD-1}") current=${COMP_WORDS[COMP_CWORD]}
)sh" + offers_script(program) +
         R"sh(  case ${COMP_WORDS[COMP_CWORD-1]} in
    --onto | --from | --base | --good | --bad)
      offers=$(git for-each-ref --format='%(refname:short)' refs/heads refs/remotes 2>/dev/null) ;;
  esac
  # Not compgen -W, which would expand a branch's name as shell code.
  COMPREPLY=()
  for word in $offers; do
    [[ $word == "$current"* && ($word != -* || $current == -*) ]] || continue
    COMPREPLY+=("$(printf %q "$word")")
  done
}
complete -o default -F _regraft regraft
)sh";
}

std::string zsh_completion(const Program& program) {
  return "#compdef regraft\n() {\n  local typed=(\"${(@)words[2,CURRENT-1]}\")\n" +
         offers_script(program) + "  compadd -- ${=offers}\n  _files\n}\n";
}

std::string fish_completion(const Program& program) {
  std::string script = fish_options(program.options, "");
  for (const Described& command : program.commands) {
    script += fmt::format("complete -c regraft -f -n __fish_use_subcommand -a {} -d {}\n",
                          command.help.name, fish_quote(command.help.summary));
    script += fish_options(command.arguments,
                           fmt::format(" -n '__fish_seen_subcommand_from {}'", command.help.name));
  }
  return script;
}

}  // namespace regraft::reference
