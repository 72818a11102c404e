// Counters for `/metrics`, in Prometheus' text format. Safe on any thread.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "store/jobs.hpp"

namespace regraft::service {

class Metrics {
 public:
  // Labels are our own words, never a client's, so their number is bounded.
  void count_response(int status, double seconds);
  void count_delivery(std::string_view result);
  void count_job(std::string_view kind, std::string_view result);

  [[nodiscard]] std::string render(const std::vector<store::JobCount>& jobs,
                                   std::int64_t unread_deliveries);

 private:
  using Series = std::map<std::string, std::int64_t>;  // By labels.
  static constexpr std::array kBuckets = {0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 10.0};

  [[nodiscard]] std::string render_durations() const;

  std::mutex mutex_;
  Series responses_;
  Series deliveries_;
  Series finished_jobs_;
  std::array<std::int64_t, kBuckets.size()> at_most_{};
  std::int64_t response_count_ = 0;
  double response_seconds_ = 0;
};

}  // namespace regraft::service
