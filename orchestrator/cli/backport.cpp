#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/change_options.hpp"
#include "cli/commands.hpp"
#include "cli/origin.hpp"
#include "cli/print_backport.hpp"
#include "cli/print_verification.hpp"
#include "cli/verify_options.hpp"
#include "flow/backport/deliver.hpp"
#include "flow/backport/resolve.hpp"
#include "git/work_tree.hpp"
#include "report/backport_json.hpp"

namespace regraft::cli {
namespace {

ExitStatus status_of_backport(const BackportResult& item) {
  if (item.verify_error) return status_of(item.verify_error->kind());
  if (item.verification) return status_of(item.verification->conclusion);
  const BackportStatus status = item.backport.status;
  return status == BackportStatus::kConflict || status == BackportStatus::kReverted
             ? ExitStatus::kConflict
             : ExitStatus::kFine;
}

std::optional<Error> publishing_problem(const BackportResult& item) {
  std::optional<Error> cause = item.publish_error;
  if (item.publication && !item.publication->holds_pick) {
    cause =
        external_error("origin's branch of that name holds other commits, and was left as it is");
  }
  if (!cause) return std::nullopt;
  return Error(cause->kind(),
               fmt::format("publishing {}: {}", item.backport.branch, cause->what()));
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
    std::optional<Origin> origin;
    if (push_) origin.emplace(workspace);
    const std::vector<BackportResult> results =
        backport(origin ? origin->workspace() : workspace,
                 origin ? std::optional(origin->destination()) : std::nullopt, terminal);
    terminal.wants_json() ? print_as_json(terminal, results)
                          : print_publications(terminal, results);
    ExitStatus status = ExitStatus::kFine;
    for (const BackportResult& item : results) {
      status = worse(status, status_of_backport(item));
      if (const auto problem = publishing_problem(item))
        status = worse(status, status_of(problem->kind()));
    }
    return status;
  }

 private:
  std::vector<BackportResult> backport(Workspace& workspace,
                                       std::optional<flow::Destination> destination,
                                       Terminal& terminal) {
    flow::VerifyRequest how{};
    verify_.apply(how);
    std::optional<flow::ResolveState> conflict;
    if (continue_) {
      conflict = leave_conflict(workspace);
    } else if (push_) {
      request_.targets = flow::fetch_targets(workspace.repository(), request_.targets);
    }
    const flow::Clone clone = workspace.clone();
    store::LazyDatabase& store = workspace.lazy_database();
    runner::SitePool runners = workspace.pool();
    flow::Delivery delivery{.publish = std::move(destination), .keep_going = true};
    if (!skip_verify_) delivery.verify.emplace(flow::VerifyStep{runners, workspace.cancel(), how});
    if (!terminal.wants_json()) {
      delivery.on_picked = [&](const auto& results) { print_picks(terminal, results); };
      delivery.on_verified = [&](const auto& results) { print_verifications(terminal, results); };
    }
    if (!resolve_ && !conflict) return flow::backport(clone, store, request_, delivery);
    const flow::Resolving resolving =
        conflict ? flow::continue_resolving(clone, store, std::move(*conflict))
                 : flow::start_resolving(clone, store, request_);
    work_tree_ = resolving.work_tree;
    return flow::deliver(clone, store, {resolving.backport}, delivery);
  }

  void complete_request() {
    request_.changes = changes_.changes();
    request_.targets = changes_.targets;
    request_.trunk = changes_.trunk;
    request_.search_budget = search_time_.value_or(request_.search_budget);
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

  void print_picks(Terminal& terminal, const std::vector<BackportResult>& results) const {
    for (const BackportResult& item : results) {
      if (&item != &results.front()) terminal.line();
      print_backport(terminal, item.backport, repeated_arguments());
    }
    if (!work_tree_) return;
    terminal.line("\nThe conflict is checked out in a work tree of its own:");
    terminal.line("  " + shell_quote(work_tree_->string()), Colour::kBold);
    terminal.line(fmt::format(
        "Edit the files there and `git add` them; `git rm` any that the branch is not to have.\n"
        "Then run `regraft backport --continue{}{}`, or `--abort`.",
        push_ ? " --push" : "", skip_verify_ ? " --no-verify" : ""));
  }

  static void print_verifications(Terminal& terminal, const std::vector<BackportResult>& results) {
    for (const BackportResult& item : results) {
      if (!item.verification && !item.verify_error) continue;
      terminal.line();
      if (results.size() > 1) terminal.line(item.backport.onto + ":", Colour::kBold);
      if (item.verification) print_verification(terminal, *item.verification);
      if (item.verify_error)
        terminal.error(
            fmt::format("{} is not verified: {}", item.backport.branch, item.verify_error->what()));
    }
  }

  static void print_publications(Terminal& terminal, const std::vector<BackportResult>& results) {
    for (const BackportResult& item : results) {
      if (item.publication) {
        terminal.line(
            fmt::format("Pull request into {}: {}", item.backport.onto, item.publication->url));
      }
      if (const auto problem = publishing_problem(item)) terminal.error(problem->what());
    }
  }

  void print_as_json(Terminal& terminal, const std::vector<BackportResult>& results) const {
    Json answer = {{"backports", Json::array()}};
    for (const BackportResult& item : results) {
      Json json = report::backport_json(item);
      const std::optional<Publication>& pull = item.publication;
      if (push_)
        json["published"] = pull ? Json{{"number", pull->number}, {"url", pull->url}} : Json();
      if (const auto problem = publishing_problem(item)) json["error"] = problem->what();
      if (json.contains("error")) answer.emplace("error", json["error"]);
      answer["backports"].push_back(std::move(json));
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
};

}  // namespace

CommandPtr make_backport() { return std::make_unique<BackportCommand>(); }

}  // namespace regraft::cli
