#include <nlohmann/json.hpp>

#include "report/json.hpp"
#include "report/verification.hpp"

namespace regraft::report {
namespace {

Json counts_json(const VerdictCounts& counts) {
  Json object;
  for (const Verdict verdict : kVerdicts) object[std::string(name_of(verdict))] = counts[verdict];
  return object;
}

Json test_json(const TestVerdict& test) {
  Json object{{"id", test.id},
              {"suite", test.suite},
              {"platform", test.platform},
              {"verdict", name_of(test.verdict)},
              {"reason", test.reason},
              {"blocks", blocks(test)},
              {"head", tally_json(test.head)},
              {"base", tally_json(test.base)},
              {"history", tally_json(test.history)},
              {"odds", value_or_null(test.odds)},
              {"batch_only", test.batch_only},
              {"message", text_or_null(test.message)},
              {"signature", text_or_null(test.signature)},
              {"log", value_or_null(test.log)},
              {"reproduce", text_or_null(test.reproduce)},
              {"quarantine", text_or_null(test.quarantine)},
              {"waiver", nullptr}};
  if (test.waiver) {
    object["waiver"] = {{"author", test.waiver->author},
                        {"reason", test.waiver->reason},
                        {"created_at", format_time(test.waiver->created_at)}};
  }
  return object;
}

Json platform_json(const PlatformResult& platform) {
  const bool left_out = platform.coverage == Coverage::kLeftOut;
  return {{"name", platform.name},
          {"emulated", platform.emulated},
          {"coverage", name_of(platform.coverage)},
          {"conclusion", left_out ? Json() : Json(name_of(platform.conclusion))},
          {"counts", counts_json(platform.counts)},
          {"runner", text_or_null(platform.runner)},
          {"device", text_or_null(platform.device)},
          {"placement", text_or_null(platform.placement)}};
}

}  // namespace

Json tally_json(Tally tally) { return {{"runs", tally.runs}, {"failures", tally.failures}}; }

Json omissions_json(const std::vector<Omission>& omissions) {
  Json list = Json::array();
  for (const Omission& omission : omissions) {
    list.push_back({{"platform", text_or_null(omission.platform)},
                    {"suite", text_or_null(omission.suite)},
                    {"reason", omission.reason},
                    {"blocks", omission.blocks}});
  }
  return list;
}

Json verification_json(const Verification& verification) {
  const RunHeader& header = verification.header;
  Json object{{"run", verification.run},
              {"kind", name_of(header.kind)},
              {"repo", header.repository},
              {"head", header.head},
              {"base", text_or_null(header.base)},
              {"branch", text_or_null(header.branch)},
              {"url", text_or_null(header.url)},
              {"state", name_of(verification.state)},
              {"interruption", text_or_null(verification.interruption)},
              {"started_at", format_time(verification.started_at)},
              {"finished_at", time_or_null(verification.finished_at)},
              {"conclusion", name_of(verification.conclusion)},
              {"counts", counts_json(verification.counts())},
              {"platforms", Json::array()},
              {"tests", Json::array()},
              {"left_out", omissions_json(verification.left_out)}};
  for (const PlatformResult& platform : verification.platforms) {
    object["platforms"].push_back(platform_json(platform));
  }
  for (const TestVerdict& test : verification.tests) object["tests"].push_back(test_json(test));
  return object;
}

Json ingestion_json(const Ingestion& ingestion) {
  const ImportedRun& run = ingestion.stored;
  Json json{{"run", run.run}, {"repeated", run.repeated}, {"warnings", ingestion.warnings}};
  json["counts"] = {{"passed", run.passed},
                    {"failed", run.failed},
                    {"skipped", run.skipped},
                    {"flaky", run.flaky}};
  json["parts_missing"] = run.parts_missing;
  json["verification"] = ingestion.judged ? verification_json(*ingestion.judged) : Json();
  return json;
}

}  // namespace regraft::report
