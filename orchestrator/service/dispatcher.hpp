// The thread that makes jobs: from stored deliveries, and from the clock.
#pragma once

#include <optional>
#include <thread>

#include "service/work_queue.hpp"
#include "service/workspace.hpp"
#include "store/inbox.hpp"

namespace regraft::service {

class Dispatcher {
 public:
  Dispatcher(WorkspaceOptions options, store::Inbox& inbox, Wakeup& delivered,
             Wakeup& jobs_changed);
  ~Dispatcher();

 private:
  [[nodiscard]] bool dispatch(store::Database& database);
  void queue_periodic_work(store::Database& database);

  WorkspaceOptions options_;
  store::Inbox& inbox_;
  Wakeup& delivered_;
  Wakeup& jobs_changed_;
  std::optional<Stopwatch> since_periodic_work_;
  Cancel stopping_;
  std::jthread thread_;
};

}  // namespace regraft::service
