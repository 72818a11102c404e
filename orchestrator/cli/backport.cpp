#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/change_options.hpp"
#include "cli/commands.hpp"
#include "cli/origin.hpp"
#include "cli/print_backport.hpp"
#include "cli/print_delivery.hpp"
#include "cli/verify_options.hpp"
#include "flow/backport/deliver.hpp"
#include "flow/backport/members.hpp"
#include "flow/backport/resolve.hpp"
#include "flow/backport/retire.hpp"
#include "git/work_tree.hpp"

namespace regraft::cli {
namespace {

class BackportCommand : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"backport", "Pick a change onto a new branch for each release, and verify it",
            "regraft backport 1a2b3c4 --onto release/1.0\n"
            "regraft backport --pr 123 --onto release/1.0 release/1.1 --prove\n"
            "regraft backport --pr 123 --onto release/1.0 --push\n"
            "regraft backport --pr 123 --onto release/1.0 --resolve\n"
            "regraft backport --continue\n"
            "regraft backport '#123' '#125' --onto release/1.0 --batch 1.0.1\n"
            "regraft backport --batch 1.0.1 --drop '#125'"};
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
    arguments.flag("--adapt", request_.adapt, "Propose a resolution where git conflicts");
    arguments.flag("--force", request_.force,
                   "Pick even what trunk reverted, or the branch seems to hold");
    arguments.flag("--signoff", request_.sign_off, "Add your Signed-off-by line");
    arguments.add(
        {"--search-time", "DURATION", "The limit on searching for prerequisites (default: 10s)"},
        search_time_);
    arguments.add(
        {"--batch", "NAME", "Add the changes to this batch: one branch that takes what applies"},
        request_.batch);
    arguments.add_repeatable({"--drop", "CHANGE", "Take a change out of the batch"},
                             request_.drops);
    arguments.flag("--drop-culprits", request_.drop_culprits,
                   "Drop what causes the batch's regression, and verify the rest");
    arguments.flag("--retire", retire_,
                   "Give up the backport or the batch, and with --push close its pull request");
    arguments.flag("--resolve", resolve_, "Open a separate work tree with the conflict in it");
    arguments.flag("--continue", continue_,
                   "Finish the backport with what is staged in that work tree");
    arguments.flag("--present", present_,
                   "With --continue and no change: the branch has the commit already");
    arguments.flag("--skip", skip_, "Go on without the conflicting commit, which stays missing");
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
    return status_of_delivery(results);
  }

 private:
  std::vector<BackportResult> backport(Workspace& workspace,
                                       std::optional<flow::Destination> destination,
                                       Terminal& terminal) {
    flow::VerifyRequest how{};
    verify_.apply(how);
    std::optional<flow::ResolveState> conflict;
    if (continue_ || skip_) conflict = leave_conflict(workspace);
    if (retire_) return retire(workspace, destination ? &destination->forge : nullptr, terminal);
    flow::BackportRequest& request = conflict ? conflict->request : request_;
    request = flow::with_batch_defaults(workspace.clone(), workspace.lazy_database(), request);
    if (push_) request.targets = flow::fetch_targets(workspace.repository(), request.targets);
    const flow::Clone clone = workspace.clone();
    store::LazyDatabase& store = workspace.lazy_database();
    runner::SitePool runners = workspace.pool();
    flow::Delivery delivery{.publish = std::move(destination), .keep_going = true};
    if (!skip_verify_) delivery.verify.emplace(flow::VerifyStep{runners, workspace.cancel(), how});
    if (!terminal.wants_json()) {
      delivery.on_picked = [&](const auto& results) { print_picks(terminal, results); };
      delivery.on_verified = [&](const auto& results) {
        print_verifications(terminal, results, request_.drop_culprits);
      };
    }
    if (!resolve_ && !conflict) return flow::backport(clone, store, request_, delivery);
    const flow::Settle settle = skip_      ? flow::Settle::kSkipped
                                : present_ ? flow::Settle::kPresent
                                           : flow::Settle::kResolved;
    const flow::Resolving resolving =
        conflict ? flow::continue_resolving(clone, store, std::move(*conflict), settle)
                 : flow::start_resolving(clone, store, request_);
    work_tree_ = resolving.work_tree;
    if (work_tree_) {  // A batch is verified once, after its last conflict.
      delivery.verify.reset();
      delivery.publish.reset();
    }
    return flow::deliver(clone, store, {resolving.backport}, delivery);
  }

  std::vector<BackportResult> retire(Workspace& workspace, forge::Forge* forge,
                                     Terminal& terminal) const {
    std::vector<BackportResult> results;
    for (Backport& retired :
         flow::retire_backports(workspace.clone(), workspace.lazy_database(), request_, forge)) {
      results.push_back({std::move(retired)});
    }
    if (!terminal.wants_json()) print_picks(terminal, results);
    return results;
  }

  void complete_request() {
    request_.changes = changes_.changes();
    request_.targets = changes_.targets;
    request_.trunk = changes_.trunk;
    request_.search_budget = search_time_.value_or(request_.search_budget);
    if (int{resolve_} + int{continue_} + int{skip_} + int{abort_} + int{retire_} > 1) {
      throw input_error("choose one of --resolve, --continue, --skip, --abort and --retire");
    }
    if (present_ && !continue_) throw input_error("--present goes with --continue");
    const bool is_going_on = continue_ || skip_ || abort_;
    if (is_going_on &&
        (!request_.changes.empty() || !request_.drops.empty() || request_.targets.size() > 1)) {
      throw input_error("--continue, --skip and --abort take no change, and at most one branch");
    }
    if (request_.drop_culprits && (is_going_on || resolve_ || retire_)) {
      throw input_error("--drop-culprits needs a command of its own");
    }
  }

  // The conflict that is being resolved. The workspace leaves its work tree, which may be removed.
  [[nodiscard]] flow::ResolveState leave_conflict(Workspace& workspace) const {
    git::Repository& repository = workspace.repository();
    flow::ResolveState state = flow::find_resolve_state(
        repository, request_.targets.empty() ? "" : request_.targets.front());
    if (!request_.batch.empty() && request_.batch != state.request.batch) {
      throw input_error("the conflict that is being resolved is not one of batch {}",
                        request_.batch);
    }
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
    if (work_tree_ || continue_ || skip_ || retire_) return {};
    if (!request_.batch.empty()) {  // It remembers its changes, and their switches.
      report::BackportArguments again{{"--batch", request_.batch}};
      if (skip_verify_) again.flags.emplace_back("--no-verify");
      if (push_) again.flags.emplace_back("--push");
      return again;
    }
    report::BackportArguments again{request_.changes, request_.trunk};
    for (const auto& [given, flag] : {std::pair{skip_verify_, "--no-verify"},
                                      {push_, "--push"},
                                      {request_.force, "--force"},
                                      {request_.adapt, "--adapt"},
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
    print_resolving(
        terminal, results.front().backport, *work_tree_,
        fmt::format("{}{}", push_ ? " --push" : "", skip_verify_ ? " --no-verify" : ""));
  }

  void print_as_json(Terminal& terminal, const std::vector<BackportResult>& results) const {
    Json answer = delivery_json(results, push_);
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
  bool present_ = false;
  bool skip_ = false;
  bool abort_ = false;
  bool retire_ = false;
  std::optional<Path> work_tree_;
};

}  // namespace

CommandPtr make_backport() { return std::make_unique<BackportCommand>(); }

}  // namespace regraft::cli
