#include "service/metrics.hpp"

#include <fmt/core.h>

#include "base/version.hpp"

namespace regraft::service {
namespace {

std::string metric_family(std::string_view name, std::string_view type, std::string_view help,
                          const std::map<std::string, std::int64_t>& series) {
  std::string text =
      fmt::format("# HELP regraft_{0} {1}\n# TYPE regraft_{0} {2}\n", name, help, type);
  for (const auto& [labels, value] : series) {
    text += fmt::format("regraft_{}{} {}\n", name, labels, value);
  }
  return text;
}

}  // namespace

void Metrics::count_response(int status, double seconds) {
  const std::scoped_lock lock(mutex_);
  ++responses_[fmt::format(R"({{status="{}"}})", status)];
  ++response_count_;
  response_seconds_ += seconds;
  for (std::size_t at = 0; at < kBuckets.size(); ++at) {
    if (seconds <= kBuckets.at(at)) ++at_most_.at(at);
  }
}

void Metrics::count_delivery(std::string_view result) {
  const std::scoped_lock lock(mutex_);
  ++deliveries_[fmt::format(R"({{result="{}"}})", result)];
}

void Metrics::count_job(std::string_view kind, std::string_view result) {
  const std::scoped_lock lock(mutex_);
  ++finished_jobs_[fmt::format(R"({{kind="{}",result="{}"}})", kind, result)];
}

std::string Metrics::render_durations() const {
  constexpr std::string_view kName = "http_request_duration_seconds";
  std::string text =
      metric_family(kName, "histogram", "From a request's headers to its answer.", {});
  for (std::size_t at = 0; at < kBuckets.size(); ++at) {
    text +=
        fmt::format("regraft_{}_bucket{{le=\"{}\"}} {}\n", kName, kBuckets.at(at), at_most_.at(at));
  }
  return text +
         fmt::format(
             "regraft_{0}_bucket{{le=\"+Inf\"}} {1}\nregraft_{0}_sum {2}\nregraft_{0}_count {1}\n",
             kName, response_count_, response_seconds_);
}

std::string Metrics::render(const std::vector<store::JobCount>& jobs,
                            std::int64_t unread_deliveries) {
  Series stored_jobs;
  for (const store::JobCount& row : jobs) {
    stored_jobs[fmt::format(R"({{kind="{}",state="{}"}})", row.kind, row.state)] = row.count;
  }
  const std::scoped_lock lock(mutex_);
  return metric_family("build_info", "gauge", "The running version.",
                       {{fmt::format(R"({{version="{}"}})", kVersion), 1}}) +
         metric_family("http_responses_total", "counter", "Answers sent.", responses_) +
         render_durations() +
         metric_family("deliveries_total", "counter", "Webhook deliveries.", deliveries_) +
         metric_family("unread_deliveries", "gauge", "Deliveries stored and not yet acted on.",
                       {{"", unread_deliveries}}) +
         metric_family("jobs", "gauge", "Jobs in the database.", stored_jobs) +
         metric_family("job_executions_total", "counter", "Executions of jobs.", finished_jobs_);
}

}  // namespace regraft::service
