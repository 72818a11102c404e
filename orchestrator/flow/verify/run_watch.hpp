// How far a run has come, which its place among waiting work depends on, and its early news.
#pragma once

#include <atomic>
#include <mutex>

#include "flow/verify/verify.hpp"
#include "policy/dealing.hpp"

namespace regraft::flow {

// Thread-safe. The references must outlive it.
class RunWatch {
 public:
  RunWatch(RunId run, const VerifyRequest& request, Progress& progress)
      : run_(run), request_(request), progress_(progress) {}

  void add_shards(int count) { shards_left_ += count; }
  [[nodiscard]] bool has_work_left() const { return shards_left_ > 0; }
  [[nodiscard]] policy::Urgency urgency(Duration length) const {
    return {request_.by_person, shards_left_, run_, length};
  }

  void tell_regression(const TestVerdict& test) {
    const std::scoped_lock lock(mutex_);
    progress_.warn(fmt::format("{}: regression in {} ({}); run {} goes on", test.platform, test.id,
                               describe_evidence(test), run_));
    if (request_.on_regression) request_.on_regression(run_, test);
  }

 private:
  RunId run_;
  const VerifyRequest& request_;
  Progress& progress_;
  std::atomic<int> shards_left_ = 0;
  std::mutex mutex_;
};

}  // namespace regraft::flow
