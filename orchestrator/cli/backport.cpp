#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/change_options.hpp"
#include "cli/commands.hpp"
#include "cli/origin_publisher.hpp"
#include "cli/print_backport.hpp"
#include "cli/print_verification.hpp"
#include "cli/verify_options.hpp"
#include "flow/backport/resolve.hpp"
#include "git/work_tree.hpp"
#include "report/backport_json.hpp"

namespace regraft::cli {
namespace {

ExitStatus status_of_backport(const VerifiedBackport& item) {
  if (item.error) return status_of(item.error->kind());
  if (item.verification) return status_of(item.verification->conclusion);
  const BackportStatus status = item.backport.status;
  return status == BackportStatus::kConflict || status == BackportStatus::kReverted
             ? ExitStatus::kConflict
             : ExitStatus::kFine;
}

class BackportCommand : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"backport", "Pick a change onto a new branch for each release, and verify it",
            "regraft backport 1a2b3c4 --onto release/1.0\n"
            "regraft backport --pr 123 --onto release/1.0 release/1.1 --prove\n"
            "regraft backport --pr 123 --onto release/1.0 --push\n"
            "regraft backport --pr 123 --onto release/1.0 --resolve\n"
            "regraft backport --continue"};
  }

  void declare(Arguments& arguments) override {
    changes_.declare(arguments);
    arguments.flag("--no-verify", skip_verify_, "Pick only: build and test nothing");
    arguments.flag("--push", push_,
                   "Push to origin and open the pull request (needs GITHUB_TOKEN or GITEA_TOKEN)");
    arguments.flag("--with-prerequisites", request_.with_prerequisites,
                   "After a conflict, also take the commits that make the change apply");
    arguments.flag("--with-follow-ups", request_.with_follow_ups,
                   "Also take trunk's later fixes of the change");
    arguments.flag("--with-resolutions", request_.with_resolutions,
                   "Resolve a conflict as it was resolved for another branch");
    arguments.flag("--force", request_.force,
                   "Pick even what trunk reverted, or the branch seems to hold");
    arguments.flag("--signoff", request_.sign_off, "Add your Signed-off-by line");
    arguments.add(
        {"--search-time", "DURATION", "The limit on searching for prerequisites (default: 10s)"},
        search_time_);
    arguments.flag("--resolve", resolve_, "Open a separate work tree with the conflict in it");
    arguments.flag("--continue", continue_,
                   "Finish the backport with what is staged in that work tree");
    arguments.flag("--abort", abort_, "Remove that work tree");
    verify_.declare(arguments);
  }

  ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    complete_request();
    if (abort_) return abort(workspace, terminal);
    if (!push_) return backport(workspace, terminal);
    publisher_.emplace(workspace);
    if (!continue_) request_.targets = publisher_->fetch_targets(request_.targets);
    return backport(publisher_->workspace(), terminal);
  }

 private:
  ExitStatus backport(Workspace& workspace, Terminal& terminal) {
    flow::VerifyRequest how{};
    verify_.apply(how);

    std::vector<VerifiedBackport> results = pick(workspace);
    if (!terminal.wants_json()) print_picks(terminal, results);
    if (!skip_verify_) {
      runner::SitePool runners = workspace.pool();
      flow::verify_backports(workspace.clone(), workspace.lazy_database(), runners,
                             workspace.cancel(), results, how);
    }
    if (!terminal.wants_json()) print_verifications(terminal, results);
    ExitStatus status = push_ ? publish(terminal, results) : ExitStatus::kFine;
    if (terminal.wants_json()) print_as_json(terminal, results);
    for (const VerifiedBackport& item : results) status = worse(status, status_of_backport(item));
    return status;
  }

  ExitStatus publish(Terminal& terminal, const std::vector<VerifiedBackport>& results) {
    ExitStatus status = ExitStatus::kFine;
    for (const VerifiedBackport& item : results) {
      const Published& done = published_.emplace_back(publisher_->publish(item));
      if (done.error) status = worse(status, status_of(done.error->kind()));
      if (terminal.wants_json()) continue;
      if (done.pull_request) {
        terminal.line(
            fmt::format("Pull request into {}: {}", item.backport.onto, done.pull_request->url));
      }
      if (done.error) terminal.error(done.error->what());
    }
    return status;
  }

  void complete_request() {
    request_.changes = changes_.changes();
    request_.targets = changes_.targets;
    request_.trunk = changes_.trunk;
    request_.search_budget = search_time_.value_or(request_.search_budget);
    request_.will_verify = !skip_verify_;
    if (int{resolve_} + int{continue_} + int{abort_} > 1) {
      throw input_error("choose one of --resolve, --continue and --abort");
    }
    if ((continue_ || abort_) && (!request_.changes.empty() || request_.targets.size() > 1)) {
      throw input_error("--continue and --abort take no change, and at most one branch");
    }
  }

  // The conflict that is being resolved. The workspace leaves its work tree, which may be removed.
  [[nodiscard]] flow::ResolveState leave_conflict(Workspace& workspace) const {
    git::Repository& repository = workspace.repository();
    flow::ResolveState state = flow::find_resolve_state(
        repository, request_.targets.empty() ? "" : request_.targets.front());
    if (repository.work_tree() == state.work_tree) workspace.move_to(git::main_folder(repository));
    return state;
  }

  std::vector<VerifiedBackport> pick(Workspace& workspace) {
    if (resolve_ || continue_) {
      std::optional<flow::ResolveState> state;
      if (continue_) state = leave_conflict(workspace);
      flow::Resolving resolving =
          !state ? flow::start_resolving(workspace.clone(), workspace.lazy_database(), request_)
                 : flow::continue_resolving(workspace.clone(), workspace.lazy_database(),
                                            std::move(*state));
      work_tree_ = resolving.work_tree;
      return {{std::move(resolving.backport)}};
    }
    std::vector<VerifiedBackport> results;
    for (Backport& backport :
         flow::backport(workspace.clone(), workspace.lazy_database(), request_))
      results.push_back({std::move(backport)});
    return results;
  }

  ExitStatus abort(Workspace& workspace, Terminal& terminal) const {
    const flow::ResolveState state = leave_conflict(workspace);
    flow::close_resolving(workspace.repository(), state.work_tree);
    const std::string& onto = state.named.targets.front().name;
    if (terminal.wants_json()) {
      terminal.print_json({{"aborted", onto}});
    } else {
      terminal.line(fmt::format("Removed the work tree for {}.", onto));
    }
    return ExitStatus::kFine;
  }

  // What a suggested command must repeat to mean the same backport.
  [[nodiscard]] report::BackportArguments repeated_arguments() const {
    if (work_tree_ || continue_) return {};
    report::BackportArguments again{request_.changes, request_.trunk};
    for (const auto& [given, flag] : {std::pair{skip_verify_, "--no-verify"},
                                      {push_, "--push"},
                                      {request_.force, "--force"},
                                      {request_.sign_off, "--signoff"},
                                      {request_.with_follow_ups, "--with-follow-ups"},
                                      {request_.with_resolutions, "--with-resolutions"},
                                      {request_.with_prerequisites, "--with-prerequisites"}}) {
      if (given) again.flags.emplace_back(flag);
    }
    return again;
  }

  void print_picks(Terminal& terminal, const std::vector<VerifiedBackport>& results) const {
    for (const VerifiedBackport& item : results) {
      if (&item != &results.front()) terminal.line();
      print_backport(terminal, item.backport, repeated_arguments());
    }
    if (!work_tree_) return;
    terminal.line("\nThe conflict is checked out in a work tree of its own:");
    terminal.line("  " + shell_quote(work_tree_->string()), Colour::kBold);
    terminal.line(
        "Edit the files there and `git add` them; `git rm` any that the branch is not to have.\n"
        "Then run `regraft backport --continue`, or `--abort`.");
  }

  static void print_verifications(Terminal& terminal,
                                  const std::vector<VerifiedBackport>& results) {
    for (const VerifiedBackport& item : results) {
      if (!item.verification && !item.error) continue;
      terminal.line();
      if (results.size() > 1) terminal.line(item.backport.onto + ":", Colour::kBold);
      if (item.verification) print_verification(terminal, *item.verification);
      if (item.error)
        terminal.error(
            fmt::format("{} is not verified: {}", item.backport.branch, item.error->what()));
    }
  }

  void print_as_json(Terminal& terminal, const std::vector<VerifiedBackport>& results) const {
    Json answer = {{"backports", Json::array()}};
    for (const VerifiedBackport& item : results) {
      answer["backports"].push_back(report::backport_json(item));
      if (item.error) answer.emplace("error", item.error->what());
    }
    for (std::size_t at = 0; at < published_.size(); ++at) {
      const auto& [pull, error] = published_[at];
      Json& item = answer["backports"][at];
      item["published"] = pull ? Json{{"number", pull->number}, {"url", pull->url}} : Json();
      if (error) answer.emplace("error", item["error"] = error->what());
    }
    if (work_tree_) answer["backports"][0]["work_tree"] = work_tree_->string();
    terminal.print_json(answer);
  }

  ChangeOptions changes_;
  VerifyOptions verify_;
  flow::BackportRequest request_;
  std::optional<Duration> search_time_;
  bool skip_verify_ = false;
  bool push_ = false;
  bool resolve_ = false;
  bool continue_ = false;
  bool abort_ = false;
  std::optional<Path> work_tree_;
  std::optional<OriginPublisher> publisher_;
  std::vector<Published> published_;  // With --push, one for each target.
};

}  // namespace

CommandPtr make_backport() { return std::make_unique<BackportCommand>(); }

}  // namespace regraft::cli
