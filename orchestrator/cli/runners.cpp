#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "report/json.hpp"
#include "runner/probe.hpp"

namespace regraft::cli {
namespace {

Json probe_json(const runner::RunnerProbe& probe) {
  Json devices = Json::array();
  for (const Device& device : probe.devices) {
    devices.push_back({{"vendor", device.vendor},
                       {"model", device.model},
                       {"architecture", device.architecture},
                       {"warp_size", device.warp_size},
                       {"driver", device.driver},
                       {"toolkit", device.toolkit},
                       {"id", device.id}});
  }
  return {{"name", probe.name},
          {"launcher", probe.launcher},
          {"labels", probe.labels},
          {"slots", probe.slots},
          {"sandbox", probe.sandbox},
          {"ok", probe.ok()},
          {"problem", probe.ok() ? Json() : Json(probe.problem)},
          {"host", report::text_or_null(probe.host)},
          {"devices", devices},
          {"notes", probe.notes}};
}

void print_probes(const std::vector<runner::RunnerProbe>& probes, Terminal& terminal) {
  std::vector<Row> rows;
  for (const runner::RunnerProbe& probe : probes) {
    const std::string devices =
        probe.devices.empty() && !probe.host.empty() ? "no GPU" : describe(probe.devices);
    rows.push_back({probe.name,
                    probe.ok() ? Cell("ready", Colour::kGreen) : Cell("failing", Colour::kRed),
                    probe.launcher + (probe.sandbox ? ", sandbox" : ""),
                    std::to_string(probe.slots), join(probe.labels, " "), probe.host, devices});
  }
  terminal.table({"runner", "state", "reached by", "slots", "labels", "host", "devices"}, rows);
  for (const runner::RunnerProbe& probe : probes) {
    if (!probe.ok()) {
      terminal.line(fmt::format("{}: {}", probe.name, probe.problem), Colour::kRed);
    } else if (probe.devices.empty()) {
      for (const std::string& note : probe.notes)
        terminal.line(fmt::format("{}: {}", probe.name, note), Colour::kDim);
    }
  }
}

class RunnersCommand : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"runners", "Try each runner, and show its GPUs or what is wrong with it",
            "regraft runners\nregraft runners mi300 --site site.toml --wait 10m"};
  }

  void declare(Arguments& arguments) override {
    arguments.add({.name = "NAME", .help = "Try only these runners"}, request_.names);
    arguments.add({"--wait", "DURATION", "How long a worker may take to start (default: 1m)"},
                  wait_);
  }

  [[nodiscard]] ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    request_.start_timeout = wait_.value_or(request_.start_timeout);
    const auto probes = workspace.probe_runners(request_);
    if (terminal.wants_json()) {
      Json list = Json::array();
      for (const runner::RunnerProbe& probe : probes) list.push_back(probe_json(probe));
      terminal.print_json({{"runners", list}});
    } else {
      print_probes(probes, terminal);
    }
    return std::ranges::all_of(probes, &runner::RunnerProbe::ok) ? ExitStatus::kFine
                                                                 : ExitStatus::kUndecided;
  }

 private:
  runner::ProbeRequest request_;
  std::optional<Duration> wait_;
};

}  // namespace

CommandPtr make_runners() { return std::make_unique<RunnersCommand>(); }

}  // namespace regraft::cli
