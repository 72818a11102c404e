#include "flow/verify/live_run.hpp"

#include "base/error.hpp"
#include "store/open.hpp"
#include "store/run_reader.hpp"
#include "store/run_writer.hpp"
#include "triage/conclusion.hpp"

namespace regraft::flow {

LiveRun::LiveRun(store::Database& database, Progress& progress, const RunHeader& header)
    : database_(database), progress_(progress), id_(store::begin_run(database, header)) {
  renewer_ = std::thread([this, file = database.file()] {
    while (stop_.sleep(std::chrono::seconds(store::kRunLeaseSeconds / 4))) {
      try {
        store::Database own = store::open(file);
        store::renew_run(own, id_);
      } catch (const Error& error) {
        progress_.warn(fmt::format("cannot renew run {}: {}", id_, error.what()));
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
    store::interrupt_run(database_, id_, reason);
  } catch (const Error& error) {  // The first error is the one to report.
    progress_.warn(fmt::format("cannot end run {}: {}", id_, error.what()));
  }
}

Verification LiveRun::finish() {
  store::renew_run(database_, id_);  // The machine may have slept.
  Verification verification = conclude_run(database_, id_);
  ended_ = true;
  return verification;
}

Verification conclude_run(store::Database& database, RunId run) {
  store::Transaction transaction(database);
  Verification verification = store::read_run(database, run).value();
  triage::conclude(verification);
  store::finish_run(database, verification);
  transaction.commit();
  if (verification.state == RunState::kRunning) verification.state = RunState::kFinished;
  if (!verification.finished_at) verification.finished_at = now();
  return verification;
}

}  // namespace regraft::flow
