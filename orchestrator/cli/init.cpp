#include "flow/init/init.hpp"

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "config/table.hpp"
#include "flow/init/trial.hpp"
#include "report/json.hpp"

namespace regraft::cli {
namespace {

Json trial_json(const flow::Trial& trial) {
  Json steps = Json::array();
  for (const flow::TrialStep& step : trial.steps) {
    steps.push_back({{"platform", step.platform},
                     {"suite", report::text_or_null(step.suite)},
                     {"passed", step.passed},
                     {"failed", step.failed},
                     {"skipped", step.skipped},
                     {"left_out", step.left_out},
                     {"problem", step.problem},
                     {"excerpt", step.excerpt},
                     {"advice", step.advice}});
  }
  return {{"ok", trial.ok()}, {"steps", steps}};
}

void print_trial(Terminal& terminal, const flow::Trial& trial) {
  for (const flow::TrialStep& step : trial.steps) {
    std::vector<std::string> parts;
    if (step.passed + step.failed + step.skipped > 0) {
      parts.push_back(
          fmt::format("{} passed, {} failed, {} skipped", step.passed, step.failed, step.skipped));
    }
    if (step.left_out) parts.emplace_back("left out");
    if (!step.problem.empty()) parts.push_back(step.problem);
    const Colour bad = step.left_out ? Colour::kYellow : Colour::kRed;
    terminal.line(
        fmt::format("{} on {}: {}", step.suite.empty() ? "The build" : "Suite " + step.suite,
                    step.platform, parts.empty() ? "done" : join(parts, "; ")),
        step.problem.empty() ? Colour::kGreen : bad);
    for (const std::string_view line : split_lines(step.excerpt)) {
      terminal.line(fmt::format("    {}", line), Colour::kDim);
    }
    if (!step.advice.empty()) terminal.line("  " + step.advice);
  }
}

class InitCommand : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"init", "Write a commented .regraft.toml from what the repository holds",
            "regraft init --try\nregraft init --print"};
  }

  void declare(Arguments& arguments) override {
    arguments.flag("--print", print_, "Print the file and write nothing");
    arguments.flag("--force", force_, "Replace an existing file");
    arguments.flag("--try", try_,
                   "Build HEAD and run each suite once. An existing file is tried as it is");
  }

  ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    git::Repository& repository = workspace.repository();
    const CommitId head = try_ ? repository.resolve("HEAD") : CommitId();
    const Path file = print_ ? Path() : flow::project_file(repository, workspace.options().config);
    const bool keeps_file = try_ && !print_ && !force_ && std::filesystem::exists(file);
    const config::starter::Survey survey = flow::survey_repository(repository, workspace.cancel());
    const std::string text = keeps_file ? read_file(file, config::kMaxConfigBytes)
                                        : config::starter::render_project(survey);
    if (!print_ && !keeps_file) flow::write_project(file, text, force_);
    if (!terminal.wants_json() && print_) terminal.line(trim(text));
    if (!terminal.wants_json() && !print_ && !keeps_file) print_written(terminal, survey, file);

    std::optional<flow::Trial> trial;
    if (try_) {
      const config::Project project =
          config::parse_project(text, print_ ? std::string(config::kProjectFile) : file.string());
      runner::SitePool pool = workspace.pool();
      trial = flow::try_project(project, head, pool, workspace.progress());
    }
    if (terminal.wants_json()) {
      Json result = {{"file", print_ ? Json() : Json(file.string())},
                     {"text", text},
                     {"release_branches", survey.release_branches}};
      if (trial) result["trial"] = trial_json(*trial);
      terminal.print_json(result);
    } else {
      if (trial) print_trial(terminal, *trial);
      if (!print_) print_next_step(terminal, survey, trial && trial->ok());
    }
    return trial && !trial->ok() ? ExitStatus::kUndecided : ExitStatus::kFine;
  }

 private:
  static void print_written(Terminal& terminal, const config::starter::Survey& survey,
                            const Path& file) {
    terminal.line(fmt::format("Wrote {}.", file.string()));
    const config::starter::Recipe& recipe = survey.proposal.recipe;
    for (const std::string& note : recipe.notes) terminal.line(note, Colour::kYellow);
    if (recipe.suites.empty()) {
      terminal.line("No tests were recognised: fill in its example suite.", Colour::kYellow);
    }
    if (survey.trunk.empty()) {
      terminal.line("No branch looks like trunk: set `trunk`.", Colour::kYellow);
    }
  }

  static void print_next_step(Terminal& terminal, const config::starter::Survey& survey,
                              bool works) {
    const std::string onto =
        survey.release_branches.empty() ? "BRANCH" : survey.release_branches.front();
    terminal.line(works ? "The file works. Commit it, then:" : "Check the file, then try it:");
    terminal.line(
        works ? "  regraft backport COMMIT --onto " + shell_quote(onto) : "  regraft init --try",
        Colour::kBold);
  }

  bool print_ = false;
  bool force_ = false;
  bool try_ = false;
};

}  // namespace

CommandPtr make_init() { return std::make_unique<InitCommand>(); }

}  // namespace regraft::cli
