// A `[[runner]]` of the site file. docs/runners.md describes each key.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"

namespace regraft::config {

class Table;

// At most one of `ssh`, `slurm` and `command` is set; with none, the runner is this machine.
struct SiteRunner {
  std::string name;
  std::vector<std::string> labels{};
  std::string ssh{};
  std::vector<std::string> ssh_options{};
  std::optional<std::vector<std::string>> slurm{};
  std::vector<std::string> command{};
  std::string program{};  // Regraft on the runner. Empty: at our own path, else on its PATH.
  int slots = 1;
  std::string work_dir{};
  std::int64_t max_disk = 100'000'000'000;
  std::optional<Duration> start_timeout{};
  Duration silence_timeout = std::chrono::seconds(60);
  std::vector<std::string> pass_env{};
  std::optional<bool> sandbox{};  // Unset: only the service's jobs on its own machine.
  std::vector<std::string> sandbox_paths{};

  [[nodiscard]] bool is_local() const { return ssh.empty() && !slurm && command.empty(); }
};

[[nodiscard]] SiteRunner read_site_runner(Table& table);

// A size such as "100GB". Leaves `bytes` as it is when the key is absent.
void read_size(Table& table, std::string_view key, std::int64_t& bytes);

}  // namespace regraft::config
