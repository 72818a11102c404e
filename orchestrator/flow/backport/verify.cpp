#include "flow/backport/verify.hpp"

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

void verify_one_backport(const Clone& shared, const std::string& database, runner::Pool& runners,
                         const Cancel& cancel, VerifiedBackport& item, VerifyRequest request) {
  const Backport& backport = item.backport;
  TargetProgress progress(shared.progress, backport.onto);
  const auto repository = shared.repository.reopen();
  const Clone clone{*repository, shared.name, progress, shared.config_file};
  store::LazyDatabase store(database);
  request.head = backport.commit;
  request.base = backport.base;
  request.branch = backport.branch;
  request.target = backport.onto;
  request.on_started = [&](RunId run) { store::set_backport_run(store.open(), backport.id, run); };
  try {
    item.verification = verify(clone, store, runners, cancel, request);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kCancelled) throw;
    item.error = error;
  }
}

}  // namespace

void verify_backports(const Clone& clone, const store::LazyDatabase& store, runner::Pool& runners,
                      const Cancel& cancel, std::vector<VerifiedBackport>& backports,
                      const VerifyRequest& how) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < backports.size(); index = next++) {
      if (backports[index].backport.status != BackportStatus::kPicked) continue;
      verify_one_backport(clone, store.file(), runners, cancel, backports[index], how);
    }
  };
  std::vector<std::future<void>> workers(std::min(backports.size(), kMaxParallelTargets));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace regraft::flow
