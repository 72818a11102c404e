#include "flow/init/init.hpp"

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/commands.hpp"

namespace regraft::cli {
namespace {

class InitCommand : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"init", "Write a commented .regraft.toml from what the repository holds",
            "regraft init\nregraft init --print"};
  }

  void declare(Arguments& arguments) override {
    arguments.flag("--print", print_, "Print the file and write nothing");
    arguments.flag("--force", force_, "Replace an existing file");
  }

  ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    const config::Survey survey = flow::survey_repository(workspace.repository());
    const std::string text = config::starter_project(survey);
    const std::string file = print_ ? ""
                                    : flow::write_project(workspace.repository(),
                                                          workspace.options().config, text, force_)
                                          .string();
    if (terminal.wants_json()) {
      terminal.print_json({{"file", print_ ? Json() : Json(file)},
                           {"text", text},
                           {"release_branches", survey.release_branches}});
    } else if (print_) {
      terminal.line(trim(text));
    } else {
      print_summary(terminal, survey, file);
    }
    return ExitStatus::kFine;
  }

 private:
  static void print_summary(Terminal& terminal, const config::Survey& survey,
                            const std::string& file) {
    terminal.line(fmt::format("Wrote {}.", file));
    if (!survey.has_tests()) {
      terminal.line("No tests were recognised: fill in its example suite.", Colour::kYellow);
    }
    const std::string onto =
        survey.release_branches.empty() ? "BRANCH" : survey.release_branches.front();
    terminal.line("Check its commands, then try them:");
    terminal.line("  regraft verify HEAD --base HEAD~1 --all", Colour::kBold);
    terminal.line("  regraft backport COMMIT --onto " + shell_quote(onto), Colour::kBold);
  }

  bool print_ = false;
  bool force_ = false;
};

}  // namespace

CommandPtr make_init() { return std::make_unique<InitCommand>(); }

}  // namespace regraft::cli
