// Runs, backports, tests, failures and runners, from the queries that fill the dashboard's pages.

#include <array>
#include <nlohmann/json.hpp>

#include "dashboard/assets.hpp"
#include "report/json.hpp"
#include "report/verification.hpp"
#include "service/api/paging.hpp"
#include "service/api/routes.hpp"
#include "store/browse/rulings.hpp"
#include "store/browse/snapshot.hpp"
#include "store/run_reader.hpp"
#include "store/runners.hpp"

namespace regraft::service {
namespace {

using dashboard::found;

constexpr int kMaxHistoryPage = 500;
constexpr int kExamples = 20;

Json run_summary_json(const Verification& run) {
  Json json = report::verification_json(run);
  json.erase("tests");
  json.erase("left_out");
  return json;
}

Json backport_row_json(const store::BackportRow& backport) {
  // A pass of only some tests or platforms is none.
  const bool has_verdict = backport.run && (!backport.run->header.narrowed ||
                                            backport.run->conclusion != Conclusion::kPassed);
  const auto conflict_json = [](const Conflict& conflict) {
    return Json{{"path", conflict.path}, {"kind", conflict.kind}};
  };
  return {{"id", backport.id},
          {"repo", backport.repository},
          {"title", backport.title},
          {"pull_request", report::value_or_null(backport.pull_request)},
          {"onto", backport.onto},
          {"status", status_name(backport.status, any_adapted(backport.items))},
          {"branch", report::text_or_null(backport.branch)},
          {"commit", report::text_or_null(backport.commit)},
          {"base", report::text_or_null(backport.base)},
          {"url", report::text_or_null(backport.url)},
          {"sources", ids_of(backport.sources)},
          {"conflicts", array_of(backport.conflicts, conflict_json)},
          {"prerequisites", ids_of(backport.prerequisites)},
          {"follow_ups", ids_of(backport.follow_ups)},
          {"run", backport.run ? Json(backport.run->run) : Json()},
          {"conclusion", has_verdict ? Json(name_of(backport.run->conclusion)) : Json()},
          {"requested_by", report::text_or_null(backport.requested_by)},
          {"created_at", format_time(backport.created_at)},
          {"updated_at", format_time(backport.updated_at)}};
}

Json test_row_json(const store::TestRow& test) {
  return {{"id", test.id}, {"repo", test.repository}, {"suite", test.suite}, {"name", test.name}};
}

Json record_json(const store::TestRecord& record) {
  Json json;
  json["run"] = record.run;
  json["commit"] = record.commit;
  json["branch"] = report::text_or_null(record.branch);
  json["platform"] = record.platform;
  json["emulated"] = record.emulated;
  json["started_at"] = format_time(record.time);
  json["verdict"] = report::name_or_null(record.verdict);
  json["runs"] = record.head.runs;
  json["failures"] = record.head.failures;
  json["duration_ms"] = record.duration.count();
  json["runner"] = report::text_or_null(record.runner);
  json["warp_size"] = report::number_or_null(record.warp_size);
  return json;
}

Json sighting_json(const store::Occurrence& sighting) {
  return {{"run", sighting.run}, {"started_at", format_time(sighting.time)}};
}

Json group_json(const store::FailureGroup& group) {
  Json verdicts = Json::object();
  for (const Verdict verdict : kVerdicts) {
    if (group.verdicts[verdict] > 0) verdicts[name_of(verdict)] = group.verdicts[verdict];
  }
  return {{"id", group.id},
          {"repo", group.repository},
          {"signature", group.signature},
          {"failures", group.failures},
          {"tests", group.tests},
          {"platforms", group.platforms},
          {"first_seen", sighting_json(group.first)},
          {"last_seen", sighting_json(group.last)},
          {"verdicts", std::move(verdicts)}};
}

Json runner_record_json(const RunnerRecord& runner) {
  return {{"name", runner.name},
          {"launcher", runner.launcher},
          {"labels", runner.labels},
          {"slots", runner.slots},
          {"devices", report::text_or_null(runner.devices)},
          {"seen_at", report::time_or_null(runner.seen_at)},
          {"faults", runner.faults},
          {"set_aside", runner.is_set_aside()},
          {"problem", report::text_or_null(runner.problem)}};
}

Json get_runs(const dashboard::Request& request) {
  const int limit = page_limit(request.url);
  return paged("runs", store::list_runs(request.database, request.run_filter(), limit + 1), limit,
               run_summary_json, &Verification::run);
}

Json get_run(const dashboard::Request& request) {
  return report::verification_json(found(store::read_run(request.database, request.id), "run"));
}

Json get_backports(const dashboard::Request& request) {
  const int limit = page_limit(request.url);
  return paged("backports",
               store::list_backport_rows(request.database, request.backport_filter(), limit + 1),
               limit, backport_row_json, &store::BackportRow::id);
}

Json get_backport(const dashboard::Request& request) {
  return backport_row_json(
      found(store::find_backport_row(request.database, request.id), "backport"));
}

Json get_tests(const dashboard::Request& request) {
  const int limit = page_limit(request.url);
  return paged("tests", store::list_tests(request.database, request.test_filter(), limit + 1),
               limit, test_row_json, &store::TestRow::id);
}

Json get_test(const dashboard::Request& request) {
  Json json = test_row_json(found(store::find_test_row(request.database, request.id), "test"));
  json["quarantines"] = array_of(store::rulings_of(request.database, request.id, "", 0),
                                 [](const store::TestRuling& ruling) {
                                   return Json{{"platform", report::text_or_null(ruling.platform)},
                                               {"author", ruling.author},
                                               {"reason", ruling.reason},
                                               {"expires_at", format_time(ruling.expires_at)}};
                                 });
  return json;
}

Json get_test_history(const dashboard::Request& request) {
  const store::TestRow test = found(store::find_test_row(request.database, request.id), "test");
  const int limit = page_limit(request.url, kMaxHistoryPage);
  return paged("history",
               store::test_history(request.database, test.id, request.history_filter(), limit + 1),
               limit, record_json, &store::TestRecord::platform_run);
}

Json get_failures(const dashboard::Request& request) {
  const int limit = page_limit(request.url);
  return paged("failures",
               store::list_failure_groups(request.database, request.failure_filter(), limit + 1),
               limit, group_json, dashboard::cursor_after);
}

Json get_failure(const dashboard::Request& request) {
  Json json = group_json(found(store::find_failure_group(request.database, request.id), "failure"));
  json["latest"] =
      array_of(store::latest_failures(request.database, request.id, kExamples),
               [](const store::FailureRow& failure) {
                 return Json{{"run", failure.seen.run},      {"test", failure.test},
                             {"name", failure.test_name},    {"platform", failure.platform},
                             {"emulated", failure.emulated}, {"side", name_of(failure.side)},
                             {"message", failure.message}};
               });
  return json;
}

Json get_runners(const dashboard::Request& request) {
  const int limit = page_limit(request.url);
  const std::string after = request.url.get("cursor");
  std::vector<RunnerRecord> runners;
  for (RunnerRecord& runner : store::list_runners(request.database)) {
    if (runner.name > after && std::ssize(runners) <= limit) runners.push_back(std::move(runner));
  }
  return paged("runners", std::move(runners), limit, runner_record_json, &RunnerRecord::name);
}

Json get_description(const ApiCall& /*call*/) {
  const auto file = dashboard::find_web_file("openapi.json");
  if (!file) throw external_error("this build lacks web/openapi.json");
  return parse_json(*file, "web/openapi.json");
}

// Reads one snapshot: of the repository that `repo` names, or of all.
template <auto kAnswer>
constexpr ApiRoute read_route(std::string_view path) {
  return {"GET", path, policy::Act::kRead, [](const ApiCall& call) {
            store::Database& database = call.store.open();
            const store::Snapshot snapshot(database);
            dashboard::Request request{database, dashboard::Url::parse(call.request.target),
                                       call.id, store::list_repositories(database)};
            if (const std::string name = request.url.get("repo"); !name.empty())
              request.enter(name);
            return kAnswer(request);
          }};
}

constexpr auto kReadRoutes = std::to_array<ApiRoute>({
    {"GET", "/api/v1/openapi.json", policy::Act::kRead, &get_description},
    read_route<get_runs>("/api/v1/runs"),
    read_route<get_run>("/api/v1/runs/{id}"),
    read_route<get_backports>("/api/v1/backports"),
    read_route<get_backport>("/api/v1/backports/{id}"),
    read_route<get_tests>("/api/v1/tests"),
    read_route<get_test>("/api/v1/tests/{id}"),
    read_route<get_test_history>("/api/v1/tests/{id}/history"),
    read_route<get_failures>("/api/v1/failures"),
    read_route<get_failure>("/api/v1/failures/{id}"),
    read_route<get_runners>("/api/v1/runners"),
});

}  // namespace

std::span<const ApiRoute> read_routes() { return kReadRoutes; }

}  // namespace regraft::service
