// Which code answers a request, whether it may, and on which thread.
#pragma once

#include <memory>
#include <thread>
#include <vector>

#include "service/api.hpp"
#include "service/intake.hpp"
#include "service/workspace.hpp"

namespace regraft::service {

class Router {
 public:
  struct Parts {
    WorkspaceOptions options;  // With `database` set.
    store::Inbox* inbox;       // These two are null with no repository to look after.
    Intake* intake;
    Metrics& metrics;
    Doorbell& jobs_changed;
  };

  explicit Router(Parts parts);
  ~Router();

  // For the network's thread.
  [[nodiscard]] Admission admit(const Request& request, bool on_loopback);

 private:
  using Handler = std::function<Response(Workspace&, Request&)>;
  using Task = std::function<void(Workspace&)>;

  [[nodiscard]] Admission route(const Request& request, bool on_loopback);
  [[nodiscard]] Admission admit_delivery(const forge::Provider& forge, const Request& request);
  [[nodiscard]] Admission admit_write(const Request& request, const ApiMatch& match);
  [[nodiscard]] Response read(Workspace& workspace, Request& request);
  [[nodiscard]] static Admission on_queue(WorkQueue<Task>& queue, std::size_t body_limit,
                                          Handler handler);
  void work_on(WorkQueue<Task>& queue);

  Parts parts_;
  Progress quiet_;
  Cancel stopping_;
  store::Database tokens_;  // The network thread's: a read in WAL mode never waits.
  WorkQueue<Task> reads_;
  WorkQueue<Task> writes_;  // Apart, so that a long upload holds up no page.
  std::vector<std::jthread> threads_;
};

}  // namespace regraft::service
