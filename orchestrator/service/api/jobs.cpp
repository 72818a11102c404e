// The queue: listing jobs, asking for backports, rerunning and cancelling.

#include <algorithm>
#include <array>

#include "forge/replies.hpp"
#include "report/json.hpp"
#include "service/api/paging.hpp"
#include "service/api/routes.hpp"
#include "service/commands.hpp"
#include "service/control.hpp"
#include "store/jobs.hpp"

namespace regraft::service {
namespace {

using policy::Act;
using store::Job;

Json job_json(const Job& job) {
  const JobHeading& heading = job.heading;
  return {{"id", job.id},
          {"repo", job.repo},
          {"kind", heading.kind},
          {"state", name_of(job.state)},
          {"summary", heading.summary},
          {"requested_by", report::text_or_null(heading.requested_by)},
          {"pull_request", report::value_or_null(heading.pull_request)},
          {"branch", report::text_or_null(heading.branch)},
          {"run", report::value_or_null(job.run)},
          {"error", report::text_or_null(job.error)},
          {"not_before", format_time(job.not_before)},
          {"created_at", format_time(job.created_at)},
          {"updated_at", format_time(job.updated_at)}};
}

Job job_by_id(const ApiCall& call, store::JobId id) {
  auto job = store::find_job(call.store.open(), id);
  if (!job) throw ApiRefusal(404, fmt::format("there is no job {}", id));
  return *job;
}

Job job_by_run(const ApiCall& call, RunId run) {
  const std::vector<Job> jobs = store::list_jobs(call.store.open(), {.run = run});
  if (jobs.empty()) {
    throw ApiRefusal(404,
                     fmt::format("run {} is not the latest run of any of the service's jobs", run));
  }
  return jobs.front();
}

Json get_jobs(const ApiCall& call) {
  const auto url = dashboard::Url::parse(call.request.target);
  const int limit = page_limit(url);
  store::JobFilter filter{.state = store::parse_job_state(url.get("state")),
                          .pull_request = url.number("pull_request"),
                          .before = url.number("cursor"),
                          .limit = limit + 1};
  if (!filter.state && !url.get("state").empty()) throw input_error("`state` is not a job's state");
  if (!url.get("repo").empty()) filter.repo = url.get("repo");
  return paged("jobs", store::list_jobs(call.store.open(), filter), limit, job_json, &Job::id);
}

Json get_job(const ApiCall& call) { return job_json(job_by_id(call, call.id)); }

std::vector<std::string> names_at(const Json& body, const std::string& key, std::size_t limit,
                                  bool (*is_valid)(const std::string&), std::string_view what) {
  const Json& list = forge::value_at(body, key);
  const auto is_name = [&](const Json& item) {
    return item.is_string() && is_valid(item.get<std::string>());
  };
  if (!list.is_array() || list.empty() || list.size() > limit ||
      !std::all_of(list.begin(), list.end(), is_name)) {
    throw input_error("`{}` must be a list of 1 to {} {}", key, limit, what);
  }
  return list.get<std::vector<std::string>>();
}

// A misspelt option must not give a backport without what it asked for.
void check_backport_keys(const Json& body) {
  if (!body.is_object()) throw input_error("the body must be a JSON object");
  for (const auto& item : body.items()) {
    const std::string& key = item.key();
    if (key == "with_prerequisites" || key == "with_follow_ups") {
      if (!item.value().is_boolean()) throw input_error("`{}` must be true or false", key);
    } else if (key != "repo" && key != "changes" && key != "onto") {
      throw input_error("unknown key `{}`", key);
    }
  }
}

void record(const ApiCall& call, store::Activity done) {
  done.actor = name_of(call.asker);
  store::add_activity(call.store.open(), done);
}

Json post_backports(const ApiCall& call) {
  const Json body = parse_json(call.request.body, "the body");
  check_backport_keys(body);
  const std::string repo = forge::text_at(body, "repo");
  require_permission(call, Act::kBackport, repo);
  const auto hosted = std::ranges::find(call.site.repos, repo, &config::SiteRepo::name);
  if (hosted == call.site.repos.end()) {
    throw input_error("`repo` must name a repository of the site file");
  }
  const std::vector<std::string> changes =
      names_at(body, "changes", kMaxNamedChanges, &is_change_name, "commit ids or \"#123\"");
  const std::vector<std::string> targets =
      names_at(body, "onto", kMaxTargets, &is_branch_name, "branches");
  store::Database& database = call.store.open();
  Reconciler reconciler(database, repo, call.site.service.public_url);
  Json jobs = Json::array();
  store::Transaction transaction(database);
  for (const std::string& target : targets) {
    const BackportOrder order{target, changes, forge::flag_at(body, "with_prerequisites"),
                              forge::flag_at(body, "with_follow_ups")};
    for (const store::Activity& done :
         ask_for_backport(order, name_of(call.asker), *hosted, database, reconciler)) {
      record(call, done);
      jobs.push_back(job_json(job_by_id(call, done.concern.job.value())));
    }
  }
  transaction.commit();
  return {{"jobs", jobs}};
}

template <auto kFind, auto kControl>
Json control_job(const ApiCall& call) {
  store::Transaction transaction(call.store.open());
  const Job job = kFind(call, call.id);
  require_permission(call, Act::kControl, job.repo);
  Reconciler reconciler(call.store.open(), job.repo, call.site.service.public_url);
  record(call, kControl(job, reconciler));
  Json answer = job_json(job_by_id(call, job.id));
  transaction.commit();
  return answer;
}

constexpr ApiRoute control_route(std::string_view path, Json (*answer)(const ApiCall&)) {
  return {"POST", path, Act::kControl, answer, 202, kMaxRequestBytes};
}

constexpr auto kJobRoutes = std::to_array<ApiRoute>({
    {"GET", "/api/v1/jobs", Act::kRead, &get_jobs},
    {"GET", "/api/v1/jobs/{id}", Act::kRead, &get_job},
    {"POST", "/api/v1/backports", Act::kBackport, &post_backports, 202, kMaxRequestBytes},
    control_route("/api/v1/jobs/{id}/rerun", &control_job<job_by_id, rerun_job>),
    control_route("/api/v1/jobs/{id}/cancel", &control_job<job_by_id, cancel_job>),
    control_route("/api/v1/runs/{id}/rerun", &control_job<job_by_run, rerun_job>),
    control_route("/api/v1/runs/{id}/cancel", &control_job<job_by_run, cancel_job>),
});

}  // namespace

std::span<const ApiRoute> job_routes() { return kJobRoutes; }

}  // namespace regraft::service
