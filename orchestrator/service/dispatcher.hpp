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
  Dispatcher(WorkspaceOptions options, store::Inbox& inbox, Doorbell& delivered,
             Doorbell& jobs_changed);
  ~Dispatcher();

 private:
  [[nodiscard]] bool dispatch(store::Database& database);
  void do_rounds(store::Database& database);

  WorkspaceOptions options_;
  store::Inbox& inbox_;
  Doorbell& delivered_;
  Doorbell& jobs_changed_;
  std::optional<Stopwatch> since_rounds_;
  Cancel stopping_;
  std::jthread thread_;
};

}  // namespace regraft::service
