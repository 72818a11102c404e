// Wiring: turns the command line's or a job's options into the repository, database and runners
// that the use cases of flow/ take. Each is opened when first asked for, so a command that is
// refused early leaves nothing behind.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/cancel.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "base/progress.hpp"
#include "config/site.hpp"
#include "flow/clone/clone.hpp"
#include "forge/git_credentials.hpp"
#include "runner/probe.hpp"
#include "runner/site_pool.hpp"
#include "store/open.hpp"

namespace regraft::service {

struct WorkspaceOptions {
  Path directory = ".";
  Path database{};  // Empty: regraft.db in the state folder.
  Path config{};    // In place of `.regraft.toml`.
  config::Site site{};
  std::string repo_name{};  // Empty: worked out from the repository.
  bool unattended = false;  // The service: nobody vouches for the code that is built.
  forge::GitCredentials git_credentials{};
};

// One thread's. Another thread makes its own from the same options.
class Workspace {
 public:
  Workspace(WorkspaceOptions options, Progress& progress, Cancel cancel);

  [[nodiscard]] const WorkspaceOptions& options() const { return options_; }
  [[nodiscard]] const config::Site& site() const { return options_.site; }
  [[nodiscard]] Progress& progress() const { return progress_; }
  [[nodiscard]] const Cancel& cancel() const { return cancel_; }

  [[nodiscard]] git::Repository& repository();
  // Null where the directory is in no repository.
  [[nodiscard]] git::Repository* find_repository();
  // To another work tree of the same repository. References to the repository become invalid.
  void move_to(const Path& directory);
  // The site's `state_dir`, else `regraft` in the repository's common git directory.
  [[nodiscard]] Path state_dir();
  [[nodiscard]] Path database_file();
  [[nodiscard]] store::LazyDatabase& lazy_database();
  [[nodiscard]] store::Database& database() { return lazy_database().open(); }

  // What the database calls this repository: flow::name_of_clone, else "default".
  [[nodiscard]] const std::string& repo_name();

  [[nodiscard]] flow::Clone clone();
  [[nodiscard]] std::unique_ptr<runner::RunnerSite> runner_site();
  [[nodiscard]] runner::SitePool pool() { return runner::SitePool(runner_site()); }
  // Needs no repository: without one, the records are thrown away.
  [[nodiscard]] std::vector<runner::RunnerProbe> probe_runners(
      const runner::ProbeRequest& request = {});

 private:
  WorkspaceOptions options_;
  Progress& progress_;
  Cancel cancel_;
  std::string repo_name_;
  std::unique_ptr<git::Repository> repository_;
  std::optional<store::LazyDatabase> database_;
};

}  // namespace regraft::service
