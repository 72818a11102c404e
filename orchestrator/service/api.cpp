#include "service/api.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/json.hpp"
#include "base/text.hpp"
#include "dashboard/url.hpp"
#include "service/access.hpp"
#include "store/jobs.hpp"

namespace regraft::service {
namespace {

using store::Job;

constexpr std::int64_t kDefaultPageSize = 50;
constexpr std::int64_t kMaxPageSize = 200;

Json job_json(const Job& job) {
  const auto unless_empty = [](const std::string& text) {
    return text.empty() ? Json() : Json(text);
  };
  return {{"id", job.id},
          {"repo", job.repo},
          {"kind", name_of(job.kind)},
          {"state", name_of(job.state)},
          {"summary", job.summary},
          {"requested_by", unless_empty(job.requested_by)},
          {"pull_request", job.pull_request == 0 ? Json() : Json(job.pull_request)},
          {"branch", unless_empty(job.branch)},
          {"run", job.run ? Json(*job.run) : Json()},
          {"error", unless_empty(job.error)},
          {"not_before", format_time(job.not_before)},
          {"created_at", format_time(job.created_at)},
          {"updated_at", format_time(job.updated_at)}};
}

Job job_by_id(const ApiCall& call, store::JobId id) {
  auto job = store::find_job(call.workspace.database(), id);
  if (!job) throw ApiRefusal(404, fmt::format("there is no job {}", id));
  return *job;
}

Response get_jobs(const ApiCall& call) {
  const auto url = dashboard::Url::parse(call.request.target);
  const std::int64_t size = url.number("limit").value_or(kDefaultPageSize);
  if (size < 1 || size > kMaxPageSize) throw input_error("`limit` is from 1 to {}", kMaxPageSize);
  store::JobFilter filter{.state = store::parse_job_state(url.get("state")),
                          .pull_request = url.number("pull_request"),
                          .before = url.number("cursor"),
                          .limit = size + 1};
  if (!filter.state && !url.get("state").empty()) throw input_error("`state` is not a job's state");
  if (!url.get("repo").empty()) filter.repo = url.get("repo");
  const std::vector<Job> jobs = store::list_jobs(call.workspace.database(), filter);
  Json page = {{"jobs", Json::array()}, {"next_cursor", nullptr}};
  for (const Job& job : jobs) {
    if (std::ssize(page["jobs"]) < size) {
      page["jobs"].push_back(job_json(job));
    } else {
      page["next_cursor"] = dump_json(page["jobs"].back()["id"]);
    }
  }
  return json_response(200, dump_json(page));
}

Response get_job(const ApiCall& call) {
  return json_response(200, dump_json(job_json(job_by_id(call, call.id))));
}

constexpr auto kApiRoutes = std::to_array<ApiRoute>({
    {"GET", "/api/v1/jobs", kReadScope, 0, &get_jobs},
    {"GET", "/api/v1/jobs/{id}", kReadScope, 0, &get_job},
});

// The number in place of {id}, or 0 for a pattern with none.
std::optional<std::int64_t> match_path(std::string_view pattern, std::string_view path) {
  constexpr std::string_view kId = "{id}";
  const std::size_t at = pattern.find(kId);
  if (at == std::string_view::npos) return pattern == path ? std::optional(0) : std::nullopt;
  const std::string_view tail = pattern.substr(at + kId.size());
  if (!path.starts_with(pattern.substr(0, at))) return std::nullopt;
  path.remove_prefix(at);
  if (!path.ends_with(tail)) return std::nullopt;
  return parse_integer(path.substr(0, path.size() - tail.size()));
}

}  // namespace

std::span<const ApiRoute> api_routes() { return kApiRoutes; }

std::optional<ApiMatch> match_api(std::string_view method, std::string_view path) {
  for (const ApiRoute& route : kApiRoutes) {
    if (route.method != method) continue;
    if (const auto id = match_path(route.path, path)) return ApiMatch{&route, *id};
  }
  return std::nullopt;
}

}  // namespace regraft::service
