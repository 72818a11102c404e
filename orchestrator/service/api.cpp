#include "service/api.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/json.hpp"
#include "base/text.hpp"
#include "dashboard/api.hpp"
#include "dashboard/assets.hpp"
#include "dashboard/url.hpp"
#include "flow/ingest/ingest.hpp"
#include "forge/replies.hpp"
#include "report/verification.hpp"
#include "service/access.hpp"
#include "service/jobs/control.hpp"
#include "service/triggers.hpp"
#include "store/following.hpp"

namespace regraft::service {
namespace {

using store::Job;

constexpr std::size_t kMaxRequestBytes = std::size_t{64} << 10U;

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
  const std::int64_t size = dashboard::page_limit(url);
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

void require_repo(const ApiCall& call, const std::string& repo) {
  if (!call.token.repo.empty() && call.token.repo != repo) {
    throw ApiRefusal(403, fmt::format("the token is only for {}", call.token.repo));
  }
}

Response post_report(const ApiCall& call) {
  const auto url = dashboard::Url::parse(call.request.target);
  flow::IngestRequest request{url.get("commit"), url.get("platform"), url.get("suite"),
                              url.get("repo"),   url.get("branch"),   url.get("base"),
                              url.get("url"),    url.get("key")};
  if (request.repo.empty()) request.repo = call.token.repo;
  if (request.repo.empty() || request.commit.empty() || request.platform.empty()) {
    throw input_error("the query needs `repo`, `commit` and `platform`");
  }
  require_repo(call, request.repo);
  const Ingestion stored =
      flow::ingest(nullptr, call.workspace.lazy_database(), call.workspace.cancel(), request,
                   flow::Upload{"the report", std::move(call.request.body)});
  return json_response(201, dump_json(report::ingestion_json(stored)));
}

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

Response post_backports(const ApiCall& call) {
  const Json body = parse_json(call.request.body, "the body");
  check_backport_keys(body);
  const std::string repo = forge::text_at(body, "repo");
  require_repo(call, repo);
  if (std::ranges::count(call.workspace.site().repos, repo, &config::SiteRepo::name) == 0) {
    throw input_error("`repo` must name a repository of the site file");
  }
  BackportOrder order{
      "", names_at(body, "changes", kMaxNamedChanges, &is_change_name, "commit ids or \"#123\""),
      forge::flag_at(body, "with_prerequisites"), forge::flag_at(body, "with_follow_ups")};
  const std::vector<std::string> targets =
      names_at(body, "onto", kMaxTargets, &is_branch_name, "branches");
  // A single pull request gets the answer, as if it had been asked there.
  const bool one_pull_request = order.changes.size() == 1 && order.changes.front().starts_with('#');
  const forge::Number asked_on = one_pull_request ? std::stoll(order.changes.front().substr(1)) : 0;
  Json jobs = Json::array();
  store::Transaction transaction(call.workspace.database());
  for (const std::string& target : targets) {
    order.target = target;
    const Job job = backport_job(repo, order, asked_on, "token " + call.token.name);
    jobs.push_back(job_json(job_by_id(call, start_job(call.workspace.database(), job))));
  }
  transaction.commit();
  return json_response(202, dump_json({{"jobs", jobs}}));
}

// The path names a job, or the run that is a job's latest.
Job job_in_path(const ApiCall& call) {
  if (call.request.path().starts_with("/api/v1/jobs/")) return job_by_id(call, call.id);
  const std::vector<Job> jobs = store::list_jobs(call.workspace.database(), {.run = call.id});
  if (jobs.empty()) {
    throw ApiRefusal(
        404, fmt::format("run {} is not the latest run of any of the service's jobs", call.id));
  }
  return jobs.front();
}

void require_current(store::Database& database, const Job& job) {
  if (job.kind != store::JobKind::kVerify || job.pull_request == 0) return;
  if (!store::Following(database, job.repo).is_followed(job.pull_request)) {
    throw ApiRefusal(409, fmt::format("#{} is closed, or waits for approval", job.pull_request));
  }
}

Response control_job(const ApiCall& call) {
  store::Database& database = call.workspace.database();
  store::Transaction transaction(database);
  const Job job = job_in_path(call);
  require_repo(call, job.repo);
  if (call.request.path().ends_with("/rerun")) {
    require_current(database, job);
    start_job(database, job);
  } else if (job.kind != store::JobKind::kBackport && job.kind != store::JobKind::kVerify) {
    // Cancelling the others could leave the forge with a status that is no longer true.
    throw ApiRefusal(409, "only backports and verifications can be cancelled");
  } else if (!stop_job(database, job, "cancelled")) {
    throw ApiRefusal(409, fmt::format("job {} has already ended", job.id));
  }
  transaction.commit();
  return json_response(202, dump_json(job_json(job_by_id(call, job.id))));
}

Response get_description(const ApiCall& /*call*/) {
  const auto file = dashboard::find_web_file("openapi.json");
  if (!file) throw external_error("this build lacks web/openapi.json");
  return json_response(200, std::string(trim(*file)));
}

constexpr auto kApiRoutes = std::to_array<ApiRoute>({
    {"GET", "/api/v1/jobs", kReadScope, 0, &get_jobs},
    {"GET", "/api/v1/jobs/{id}", kReadScope, 0, &get_job},
    {"GET", "/api/v1/openapi.json", kReadScope, 0, &get_description},
    {"POST", "/api/v1/reports", kUploadScope, kMaxUploadBytes, &post_report},
    {"POST", "/api/v1/backports", kBackportScope, kMaxRequestBytes, &post_backports},
    {"POST", "/api/v1/jobs/{id}/rerun", kControlScope, kMaxRequestBytes, &control_job},
    {"POST", "/api/v1/jobs/{id}/cancel", kControlScope, kMaxRequestBytes, &control_job},
    {"POST", "/api/v1/runs/{id}/rerun", kControlScope, kMaxRequestBytes, &control_job},
    {"POST", "/api/v1/runs/{id}/cancel", kControlScope, kMaxRequestBytes, &control_job},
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
