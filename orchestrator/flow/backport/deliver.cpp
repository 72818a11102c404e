#include "flow/backport/deliver.hpp"

#include <algorithm>
#include <atomic>
#include <future>

#include "store/backports.hpp"

namespace regraft::flow {
namespace {

constexpr std::size_t kMaxParallelTargets = 8;  // Each still waits for a free runner.

// Says which target a step or warning is about.
class TargetProgress : public Progress {
 public:
  TargetProgress(Progress& inner, const std::string& onto) : inner_(inner), prefix_(onto + ": ") {}

  void step(std::string_view text) override { inner_.step(prefix_ + std::string(text)); }
  void warn(std::string_view text) override { inner_.warn(prefix_ + std::string(text)); }

 private:
  Progress& inner_;
  std::string prefix_;
};

// On a thread of its own.
void verify_backport(const Clone& shared, const std::string& database_file, const VerifyStep& step,
                     BackportResult& result) {
  const Backport& backport = result.backport;
  TargetProgress progress(shared.progress, backport.onto);
  const auto repository = shared.repository.reopen();
  store::LazyDatabase store(database_file);
  VerifyRequest request = step.how;
  request.head = backport.commit;
  request.base = backport.base;
  request.branch = backport.branch;
  request.target = backport.onto;
  request.on_started = [&](RunId run) { store::set_backport_run(store.open(), backport.id, run); };
  try {
    result.verification = verify({*repository, shared.name, progress, shared.config_file}, store,
                                 step.runners, step.cancel, request);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kCancelled) throw;
    result.verify_error = error;
  }
}

void verify_backports(const Clone& clone, const std::string& database_file, const VerifyStep& step,
                      std::vector<BackportResult>& results) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < results.size(); index = next++) {
      if (results[index].backport.status != BackportStatus::kPicked) continue;
      verify_backport(clone, database_file, step, results[index]);
    }
  };
  std::vector<std::future<void>> workers(std::min(results.size(), kMaxParallelTargets));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
}

void publish_backport(const Clone& clone, store::Database& database, const Delivery& delivery,
                      BackportResult& result) {
  try {
    result.publication = publish(clone, database, *delivery.publish, result.backport);
    if (result.verification && result.publication->holds_pick) {
      publish_verdict(delivery.publish->forge, clone.progress, result.publication->number,
                      *result.verification);
    }
  } catch (const Error& error) {
    if (!delivery.keep_going || error.kind() == Error::Kind::kCancelled) throw;
    result.publish_error = error;
  }
}

}  // namespace

std::vector<BackportResult> backport(const Clone& clone, store::LazyDatabase& store,
                                     BackportRequest request, const Delivery& delivery) {
  request.will_verify = delivery.verify.has_value();
  return deliver(clone, store, pick_backports(clone, store, request), delivery);
}

std::vector<BackportResult> deliver(const Clone& clone, store::LazyDatabase& store,
                                    std::vector<Backport> picked, const Delivery& delivery) {
  std::vector<BackportResult> results;
  for (Backport& backport : picked) results.push_back({std::move(backport)});
  if (delivery.on_picked) delivery.on_picked(results);
  if (delivery.verify) verify_backports(clone, store.file(), *delivery.verify, results);
  if (delivery.on_verified) delivery.on_verified(results);
  for (BackportResult& result : results) {
    if (delivery.publish && result.backport.status == BackportStatus::kPicked) {
      publish_backport(clone, store.open(), delivery, result);
    }
  }
  return results;
}

}  // namespace regraft::flow
