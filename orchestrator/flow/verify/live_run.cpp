#include "flow/verify/live_run.hpp"

#include "base/error.hpp"
#include "flow/verify/verify.hpp"
#include "store/open.hpp"
#include "store/run_writer.hpp"
#include "triage/conclusion.hpp"

namespace regraft::flow {

LiveRun::LiveRun(Workspace& workspace, const RunHeader& header)
    : workspace_(workspace), id_(store::begin_run(workspace.database(), header)) {
  renewer_ = std::thread([this, file = workspace.database().file()] {
    while (stop_.sleep(std::chrono::seconds(store::kRunLeaseSeconds / 4))) {
      try {
        store::Database database = store::open(file);
        store::renew_run(database, id_);
      } catch (const Error& error) {
        workspace_.progress().warn(fmt::format("cannot renew run {}: {}", id_, error.what()));
      }
    }
  });
}

LiveRun::~LiveRun() {
  stop_.request();
  renewer_.join();
  if (!ended_) interrupt("it stopped early");
}

void LiveRun::interrupt(std::string_view reason) {
  ended_ = true;
  try {
    store::interrupt_run(workspace_.database(), id_, reason);
  } catch (const Error& error) {  // The first error is the one to report.
    workspace_.progress().warn(fmt::format("cannot end run {}: {}", id_, error.what()));
  }
}

Verification LiveRun::finish() {
  store::renew_run(workspace_.database(), id_);  // The machine may have slept.
  Verification verification = conclude_run(workspace_, id_);
  ended_ = true;
  return verification;
}

Verification conclude_run(Workspace& workspace, RunId run) {
  store::Transaction transaction(workspace.database());
  Verification verification = load_verification(workspace, run);
  triage::conclude(verification);
  store::finish_run(workspace.database(), verification);
  transaction.commit();
  if (verification.state == RunState::kRunning) verification.state = RunState::kFinished;
  if (!verification.finished_at) verification.finished_at = now();
  return verification;
}

}  // namespace regraft::flow
