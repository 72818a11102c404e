#include "config/site_runner.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "config/table.hpp"

namespace regraft::config {
namespace {

constexpr int kMaxSlots = 1024;

void read_launcher(Table& table, SiteRunner& runner) {
  table.get("ssh", runner.ssh);
  table.get("ssh_options", runner.ssh_options);
  table.get("command", runner.command);
  if (table.has("slurm")) table.get("slurm", runner.slurm.emplace());
  table.get("program", runner.program);

  if (std::ranges::count(std::array{table.has("ssh"), table.has("slurm"), table.has("command")},
                         true) > 1) {
    throw table.error(table.has("command") ? "command" : "slurm",
                      "a runner takes only one of ssh, slurm and command");
  }
  if (table.has("ssh") && (runner.ssh.starts_with('-') || split_words(runner.ssh).size() != 1)) {
    throw table.error("ssh", "expected HOST or USER@HOST; options go in ssh_options");
  }
  if (table.has("ssh_options") && !table.has("ssh")) throw table.error("ssh_options", "needs ssh");
  if (table.has("command") && (runner.command.empty() || runner.command[0].empty())) {
    throw table.error("command", "expected a program and its arguments");
  }
}

void read_folders(Table& table, SiteRunner& runner) {
  table.get("work_dir", runner.work_dir);
  if (table.has("work_dir") && !runner.work_dir.starts_with('/') &&
      !runner.work_dir.starts_with("~/")) {
    throw table.error("work_dir", "expected a path that starts with / or ~/");
  }
  read_size(table, "max_disk", runner.max_disk);
  table.get("sandbox_paths", runner.sandbox_paths);
  for (const std::string& path : runner.sandbox_paths) {
    if (!path.starts_with('/')) {
      throw table.error("sandbox_paths", fmt::format("\"{}\" is not an absolute path", path));
    }
  }
}

}  // namespace

void read_size(Table& table, std::string_view key, std::int64_t& bytes) {
  if (!table.has(key)) return;
  const std::string text = to_lower(table.required(key));
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::int64_t count = parse_integer(text.substr(0, digits)).value_or(0);
  std::int64_t unit = 1000;
  for (const std::string_view name : {"mb", "gb", "tb"}) {
    unit *= 1000;
    if (trim(std::string_view(text).substr(digits)) == name && count > 0 && count <= 1'000'000) {
      bytes = count * unit;
      return;
    }
  }
  throw table.error(key, "expected a size such as \"500MB\", \"100GB\" or \"2TB\"");
}

SiteRunner read_site_runner(Table& table) {
  SiteRunner runner{.name = table.required("name")};
  table.get("labels", runner.labels);
  table.get("slots", runner.slots, 1, kMaxSlots);
  read_launcher(table, runner);
  read_folders(table, runner);
  if (table.has("start_timeout")) table.get("start_timeout", runner.start_timeout.emplace());
  table.get("silence_timeout", runner.silence_timeout);
  if (runner.silence_timeout < std::chrono::seconds(1)) {
    throw table.error("silence_timeout", "expected at least 1s");
  }
  table.get("pass_env", runner.pass_env);
  if (table.has("sandbox")) table.get("sandbox", runner.sandbox.emplace());
  return runner;
}

}  // namespace regraft::config
