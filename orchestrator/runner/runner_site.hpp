// What every session of one pool shares: the runners, their records and the site's secrets.
// Thread-safe.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "base/cancel.hpp"
#include "base/files.hpp"
#include "base/progress.hpp"
#include "config/site.hpp"
#include "model/runner_record.hpp"
#include "model/source.hpp"
#include "protocol/mask.hpp"
#include "runner/artifact_store.hpp"
#include "runner/labels.hpp"
#include "runner/launch.hpp"
#include "runner/messages.hpp"

namespace regraft::runner {

// Gives `sink` the content of an object that a worker asks for, in pieces. Not thread-safe.
using ObjectReader = std::function<void(const Lineage&, const ObjectName&,
                                        const std::function<void(std::string_view)>& sink)>;

struct PoolOptions {
  config::Site site;
  Path state_dir;                    // Absolute. Holds the slots' locks and the local work trees.
  std::string repository{};          // Its name, under which runners keep work trees.
  bool unattended = false;           // The service: nobody vouches for the code that is built.
  std::vector<Path> hidden_paths{};  // Hidden from sandboxed jobs, as the site's own files are.
  Path user_checkout{};              // The work tree that the command was given in, if any.
  std::function<ObjectReader(bool trusted)> open_objects{};  // Called once a session.
};

class RunnerSite {
 public:
  RunnerSite(PoolOptions options, std::unique_ptr<RunnerRecords> records, Progress& progress,
             Cancel cancel);

  [[nodiscard]] const PoolOptions& options() const { return options_; }
  [[nodiscard]] const Path& state_dir() const { return options_.state_dir; }
  [[nodiscard]] const Cancel& cancel() const { return cancel_; }
  [[nodiscard]] Progress& progress() const { return progress_; }
  [[nodiscard]] const ArtifactStore& artifacts() const { return artifacts_; }
  [[nodiscard]] const protocol::Masker& masker() const { return masker_; }

  // The site file's, else this machine.
  [[nodiscard]] const std::vector<config::SiteRunner>& runners() const { return runners_; }
  [[nodiscard]] bool fits(const config::SiteRunner& runner, const Labels& needs);
  [[nodiscard]] int slots_of(const config::SiteRunner& runner);
  // This machine offers what it detects, unless the site file says what it offers.
  [[nodiscard]] static bool detects_labels(const config::SiteRunner& runner) {
    return runner.is_local() && runner.labels.empty();
  }

  [[nodiscard]] Launch launch(const config::SiteRunner& runner, const std::string& job_name) const;
  // Fills in the fields that are the same for every job on this runner.
  [[nodiscard]] OpenRequest open_request(const config::SiteRunner& runner) const;

  [[nodiscard]] RunnerRecords& records() const { return *records_; }
  // A failure to write is only a warning: it is no reason to fail a run.
  void update_records(const std::function<void(RunnerRecords&)>& write) noexcept;

 private:
  [[nodiscard]] const Inventory& own_inventory();

  PoolOptions options_;
  std::unique_ptr<RunnerRecords> records_;
  Progress& progress_;
  Cancel cancel_;
  std::vector<config::SiteRunner> runners_;
  std::vector<std::string> secret_variables_;
  protocol::Masker masker_;
  ArtifactStore artifacts_;

  std::mutex inventory_mutex_;
  std::optional<Inventory> inventory_;
};

}  // namespace regraft::runner
