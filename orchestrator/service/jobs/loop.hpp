// The threads that run jobs.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "forge/forge.hpp"
#include "service/metrics.hpp"
#include "service/work_queue.hpp"
#include "service/workspace.hpp"
#include "store/jobs.hpp"

namespace regraft::service {

class JobLoop {
 public:
  // Queues again what was running when the service last died, and starts.
  // The caller must hold the lock on the state folder.
  JobLoop(WorkspaceOptions options, Metrics& metrics, Wakeup& jobs_changed);
  ~JobLoop();

  [[nodiscard]] forge::Forge& forge_of(const std::string& repo) const {
    return *repos_.at(repo).forge;
  }

  // Starts no more jobs, waits for those that run, then stops them. They stay queued.
  void drain(Duration limit);

 private:
  struct Hosted {
    const config::SiteRepo* settings;
    std::unique_ptr<forge::Forge> forge;
  };

  void recover();
  void work(Lane lane);
  void run(store::Database& database, const store::Job& job);
  [[nodiscard]] store::JobEnding attempt(const store::Job& job, const Cancel& cancel);
  void finish(store::Database& database, const store::Job& job,
              const store::JobEnding& ending) const;
  void record(store::Database& database, const store::Job& job, const store::JobEnding& ending);
  void supervise();
  [[nodiscard]] std::map<store::JobId, Cancel> running();

  WorkspaceOptions options_;
  Metrics& metrics_;
  Wakeup& jobs_changed_;
  Cancel halted_;
  Cancel draining_ = halted_.child();
  std::map<std::string, Hosted> repos_;
  std::mutex mutex_;
  std::map<store::JobId, Cancel> running_;
  std::vector<std::jthread> threads_;
};

}  // namespace regraft::service
