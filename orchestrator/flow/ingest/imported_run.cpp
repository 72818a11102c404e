#include "flow/ingest/imported_run.hpp"

#include <algorithm>
#include <memory_resource>
#include <unordered_map>

#include "base/error.hpp"
#include "flow/verify/lineage.hpp"
#include "flow/verify/live_run.hpp"
#include "store/history.hpp"
#include "store/logs.hpp"
#include "store/run_reader.hpp"
#include "triage/interpret.hpp"
#include "triage/rule.hpp"

namespace regraft::flow {
namespace {

std::vector<CommitId> commits_behind(git::Repository* repository, const RunHeader& header) {
  if (header.base.empty()) return {};
  if (repository == nullptr || !repository->find_commit(header.base)) return {header.base};
  ChangeUnderTest change{header.base, header.head, {}};
  if (repository->find_commit(header.head)) {
    change.paths = repository->changed_paths(header.base, header.head);
  }
  return history_commits(*repository, change);
}

class ImportedSuiteJudge {
 public:
  ImportedSuiteJudge(const Import& import, const triage::Wording& wording,
                     const store::BaseHistory& history)
      : import_(import), wording_(wording), history_(history) {}

  // Returns the signatures of the results that went wrong, whose outcomes it may refine.
  std::vector<std::string> judge(ImportedSuite& suite) {
    std::vector<std::string> signatures;
    std::unordered_map<std::string_view, triage::Evidence> troubled;
    for (TestResult& result : suite.results) {
      if (!triage::went_wrong(result.outcome)) continue;
      triage::Attempt attempt = triage::diagnosed(std::move(result), wording_);
      result = std::move(attempt.result);
      troubled[result.id].meaning = attempt.diagnosis.meaning;
      signatures.push_back(std::move(attempt.diagnosis.signature));
    }
    // A skip after a pass or a failure hides neither.
    std::pmr::monotonic_buffer_resource arena;
    std::pmr::unordered_map<std::string_view, Outcome> final(suite.results.size(), &arena);
    auto signature = signatures.begin();
    for (const TestResult& result : suite.results) {
      const auto [entry, is_new] = final.try_emplace(result.id, result.outcome);
      if (result.outcome != Outcome::kSkipped) entry->second = result.outcome;
      if (const auto known = troubled.find(result.id); known != troubled.end()) {
        known->second.add({triage::Subject::kHead, triage::Setting::kBatch}, result.outcome,
                          {triage::went_wrong(result.outcome) ? *signature++ : "",
                           triage::severity_of(result.message)});
      }
    }
    for (const auto& [id, outcome] : final) {
      const auto known = troubled.find(id);
      if (known == troubled.end() ||
          (outcome == Outcome::kPassed && known->second.head.total().failures == 0)) {
        ++counts[outcome == Outcome::kPassed ? Verdict::kPassed : Verdict::kSkipped];
      } else {
        tests.push_back(verdict_of(suite.name, std::string(id), outcome, known->second));
        ++counts[tests.back().verdict];
      }
    }
    return signatures;
  }

  VerdictCounts counts;
  std::vector<TestVerdict> tests;

 private:
  TestVerdict verdict_of(const std::string& suite, const std::string& id, Outcome final,
                         triage::Evidence& evidence) const {
    evidence.history = history_.of(suite, id);
    TestVerdict test = triage::explain(id, evidence, triage::judge_imported(evidence, final));
    test.suite = suite;
    test.platform = import_.platform;
    return test;
  }

  const Import& import_;
  const triage::Wording& wording_;
  const store::BaseHistory& history_;
};

ImportedRun summary_of(store::Database& database, const Verification& run, bool repeated) {
  const VerdictCounts counts = run.counts();
  const int flaky = store::count_passed_on_retry(database, run.run);
  return {run.run,
          repeated,
          counts[Verdict::kPassed],
          static_cast<int>(run.tests.size()) - flaky,
          counts[Verdict::kSkipped],
          flaky};
}

}  // namespace

ImportedRun store_import(git::Repository* repository, store::Database& database,
                         const Cancel& cancel, Import import) {
  import.header.kind = RunKind::kIngest;
  const triage::Wording wording(import.wording);
  const std::vector<CommitId> commits = commits_behind(repository, import.header);
  store::Transaction transaction(database);
  if (const auto known =
          store::run_with_key(database, import.header.repository, import.header.upload_key)) {
    return summary_of(database, store::read_run(database, *known).value(), true);
  }
  const RunId run = store::begin_run(database, import.header);
  store::PlatformWriter writer(database, run, import.platform,
                               import.platform.starts_with("emulated"));
  const store::BaseHistory history(database, run, import.platform, commits);
  ImportedSuiteJudge judge(import, wording, history);
  for (ImportedSuite& suite : import.suites) {
    cancel.check();
    const std::vector<std::string> signatures = judge.judge(suite);
    const store::Batch batch = writer.begin_batch(
        {store::BatchKind::kImported, Side::kHead, import.header.head, suite.name});
    writer.add_attempts(batch, suite.results, signatures);
    store::LogWriter log(database, batch.id);
    log.append(suite.log);
    log.flush();
    Duration duration{};
    for (const TestResult& result : suite.results) duration += result.duration;
    writer.end_batch(batch, duration, "imported");
  }

  std::vector<Omission> gaps;
  for (const std::string& doubt : import.doubts) gaps.push_back({import.platform, "", doubt, true});
  if (judge.counts[Verdict::kPassed] == 0 && judge.tests.empty()) {
    gaps.push_back({import.platform, "", "the reports hold no test that executed", true});
  }
  store::add_omissions(database, run, gaps);
  writer.finish(gaps.empty() ? Coverage::kTested : Coverage::kIncomplete, judge.counts,
                judge.tests);
  store::renew_run(database, run);
  const ImportedRun summary = summary_of(database, conclude_run(database, run), false);
  transaction.commit();
  return summary;
}

}  // namespace regraft::flow
