#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/origin.hpp"
#include "cli/print_backport.hpp"
#include "cli/print_delivery.hpp"
#include "flow/backport/deliver.hpp"
#include "flow/carry/carry.hpp"
#include "report/release.hpp"

namespace regraft::cli {
namespace {

std::vector<std::string> unmarked_patches(const CarryReport& report, CarryStatus status) {
  std::vector<std::string> ids;
  for (const CarriedPatch& row : report.patches) {
    if (row.status == status && !row.mark) ids.push_back(row.commit.id);
  }
  return ids;
}

Colour colour_of_patch(const CarriedPatch& row) {
  if (row.mark || row.status == CarryStatus::kPresent || row.status == CarryStatus::kReverted)
    return Colour::kDim;
  return row.status == CarryStatus::kApplies ? Colour::kGreen : Colour::kRed;
}

void print_carried(Terminal& terminal, const CarryReport& report) {
  for (const CarriedPatch& row : report.patches) {
    terminal.line_of(
        {Cell(fmt::format("{:<10}", report::carry_status_name(row.status)), colour_of_patch(row)),
         commit_line(row.commit),
         Cell(row.mark == Mark::kWontFix ? "  (marked won't fix)" : "", Colour::kDim)});
    if (!row.reason.empty()) terminal.line(fmt::format("{:<12}{}", "", row.reason), Colour::kDim);
  }
  print_pick_warnings(terminal, report.warnings);
  if (report.patches.empty()) {
    terminal.line(fmt::format("{} has no commit that {} lacks.", report.from, report.onto));
    return;
  }
  const std::size_t applying = unmarked_patches(report, CarryStatus::kApplies).size();
  const std::size_t conflicting = unmarked_patches(report, CarryStatus::kConflict).size();
  terminal.line(fmt::format("\n{} lacks {} of the {} of {}: {} to pick, {} to resolve.",
                            report.onto, applying + conflicting,
                            count_of(report.patches.size(), "commit"), report.from, applying,
                            conflicting));
}

class CarryCommand : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"carry", "Tell what becomes of a branch's own patches on the next release",
            "regraft carry vendor/1.0 --onto vendor/1.1\n"
            "regraft carry vendor/1.0 --onto vendor/1.1 --batch carried"};
  }

  void declare(Arguments& arguments) override {
    arguments.add({"OLD", "", "The branch that has the patches", true}, request_.old_branch);
    arguments.add({"--onto", "NEW", "The branch that succeeds it", true}, request_.onto);
    arguments.add({"--from", "BRANCH", "Leave out the commits of this trunk"}, request_.trunk);
    arguments.add({"--batch", "NAME", "Add the patches that apply to this batch of NEW"}, batch_);
    arguments.flag("--no-verify", skip_verify_, "With --batch: build and test nothing");
    arguments.flag("--push", push_, "With --batch: push to origin and open the pull request");
  }

  ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    if (batch_.empty() && (skip_verify_ || push_))
      throw input_error("--no-verify and --push need --batch");
    if (!batch_.empty()) static_cast<void>(batch_change(batch_));
    std::optional<Origin> origin;
    if (push_) origin.emplace(workspace);
    Workspace& here = origin ? origin->workspace() : workspace;
    if (push_) request_.onto = flow::fetch_targets(here.repository(), {request_.onto}).at(0);

    const CarryReport report = flow::carry(here.clone(), here.lazy_database(), request_);
    if (!terminal.wants_json()) print_carried(terminal, report);
    std::vector<BackportResult> results;
    if (!batch_.empty())
      results = take(here, report, origin ? std::optional(origin->destination()) : std::nullopt);
    if (terminal.wants_json()) {
      Json json = report::carry_json(report);
      if (!batch_.empty()) json.update(delivery_json(results, push_));
      terminal.print_json(json);
    } else if (!results.empty()) {
      terminal.line();
      print_backport(terminal, results.front().backport, {});
      print_verifications(terminal, results, false);
      print_publications(terminal, results);
    }
    const bool conflicts = !unmarked_patches(report, CarryStatus::kConflict).empty();
    return worse(conflicts ? ExitStatus::kConflict : ExitStatus::kFine,
                 status_of_delivery(results));
  }

 private:
  // They are forced, since a backport would take a weaker likeness for presence than `carry` does.
  std::vector<BackportResult> take(Workspace& workspace, const CarryReport& report,
                                   std::optional<flow::Destination> destination) const {
    flow::BackportRequest request{.changes = unmarked_patches(report, CarryStatus::kApplies),
                                  .targets = {request_.onto},
                                  .trunk = request_.old_branch,
                                  .force = true,
                                  .batch = batch_};
    if (request.changes.empty()) return {};
    runner::SitePool runners = workspace.pool();
    flow::Delivery delivery{.publish = std::move(destination), .keep_going = true};
    if (!skip_verify_) delivery.verify.emplace(flow::VerifyStep{runners, workspace.cancel()});
    return flow::backport(workspace.clone(), workspace.lazy_database(), std::move(request),
                          delivery);
  }

  flow::CarryRequest request_;
  std::string batch_;
  bool skip_verify_ = false;
  bool push_ = false;
};

}  // namespace

CommandPtr make_carry() { return std::make_unique<CarryCommand>(); }

}  // namespace regraft::cli
