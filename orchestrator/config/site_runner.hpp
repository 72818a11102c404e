// A `[[runner]]` of the site file.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace regraft::config {

class Table;

// At most one of `ssh`, `slurm` and `command` is set; with none, the runner is this machine.
struct SiteRunner {
  std::string name;
  std::vector<std::string> labels{};
  std::string ssh{};
  std::optional<std::vector<std::string>> slurm{};
  std::vector<std::string> command{};
  int slots = 1;
  std::optional<bool> sandbox{};  // Unset: only the service's jobs on its own machine.
};

[[nodiscard]] SiteRunner read_site_runner(Table& table);

}  // namespace regraft::config
