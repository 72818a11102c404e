// What every session of one workspace shares: the runners, their records and the site's secrets.
// Made on the workspace's thread, then safe to use from any.
#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "flow/workspace.hpp"
#include "protocol/mask.hpp"
#include "runner/labels.hpp"
#include "runner/launch.hpp"
#include "store/runners.hpp"

namespace regraft::flow {

class RunnerSite {
 public:
  explicit RunnerSite(Workspace& workspace);

  [[nodiscard]] const WorkspaceOptions& options() const { return options_; }
  [[nodiscard]] const Path& state_dir() const { return state_dir_; }
  [[nodiscard]] const Cancel& cancel() const { return cancel_; }
  [[nodiscard]] Progress& progress() const { return progress_; }
  [[nodiscard]] const protocol::Masker& masker() const { return masker_; }

  // The site file's, else this machine.
  [[nodiscard]] const std::vector<config::SiteRunner>& runners() const { return runners_; }
  [[nodiscard]] bool fits(const config::SiteRunner& runner, const runner::Labels& needs);
  [[nodiscard]] int slots_of(const config::SiteRunner& runner);
  // This machine offers what it detects, unless the site file says what it offers.
  [[nodiscard]] static bool detects_labels(const config::SiteRunner& runner) {
    return runner.is_local() && runner.labels.empty();
  }

  [[nodiscard]] runner::Launch launch(const config::SiteRunner& runner,
                                      const std::string& job_name) const;
  // With all that does not depend on the work.
  [[nodiscard]] runner::OpenRequest open_request(const config::SiteRunner& runner) const;

  // One thread at a time has the connection.
  void with_database(const std::function<void(store::Database&)>& use);
  // A record that cannot be kept is warned of: it is no reason to fail a run.
  void note(const std::function<void(store::Database&)>& write) noexcept;

 private:
  [[nodiscard]] const runner::Inventory& own_inventory();

  WorkspaceOptions options_;
  Progress& progress_;
  Cancel cancel_;
  Path state_dir_;
  Path database_file_;
  std::string repo_name_;
  std::vector<config::SiteRunner> runners_;
  std::vector<std::string> secret_variables_;
  protocol::Masker masker_;

  std::mutex inventory_mutex_;
  std::optional<runner::Inventory> inventory_;
  std::mutex database_mutex_;
  std::optional<store::Database> database_;
};

}  // namespace regraft::flow
