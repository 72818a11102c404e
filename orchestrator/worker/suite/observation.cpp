#include "worker/suite/observation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "base/text.hpp"
#include "results/fields.hpp"
#include "results/places.hpp"
#include "triage/test_ids.hpp"

namespace regraft::worker {
namespace {

bool is_failure(const TestResult& result) { return result.outcome == Outcome::kFailed; }

std::string with_details(std::string_view summary, std::string_view details) {
  return results::clean_message(trim(fmt::format("{}\n{}", summary, trim(details))));
}

std::string how_it_ended(const Observation& seen, const config::Suite& suite) {
  return seen.timed_out ? "timed out after " + format_duration(suite.timeout)
                        : "ended with " + seen.exit.describe();
}

bool says_skip(const Observation& seen, const config::Suite& suite) {
  return !seen.timed_out && seen.exit.signal == 0 && seen.exit.code == suite.skip_exit_code;
}

// A shell or a sandbox reports a child's signal as 128 more than its number.
bool was_signalled(const Exit& exit) {
  return exit.signal != 0 || (exit.code > 128 && exit.code <= 128 + 31);
}

TestResult judge_by_status(const Observation& seen, const config::Suite& suite) {
  if (says_skip(seen, suite))
    return {suite.name, Outcome::kSkipped, {}, with_details("", seen.output_tail)};
  if (seen.exit.ok() && !seen.timed_out) return {suite.name};
  return {
      suite.name, Outcome::kFailed, {}, with_details(how_it_ended(seen, suite), seen.output_tail)};
}

// The report is trusted first. The commentary adds what it lacks: failures that a repeat inside
// the process erased, and the tests of a process that wrote no report.
std::vector<TestResult> merge_results(Observation& seen) {
  if (!seen.reported) return std::move(seen.finished);
  if (seen.finished.empty() && seen.running.empty()) return std::move(*seen.reported);
  std::map<std::string, int> failures_reported;
  for (const TestResult& result : *seen.reported)
    failures_reported[result.id] += is_failure(result) ? 1 : 0;
  std::erase_if(seen.running, [&](const TestResult& test) {
    return !seen.timed_out && !was_signalled(seen.exit) && failures_reported.contains(test.id);
  });
  std::vector<TestResult> merged;
  for (TestResult& result : seen.finished) {
    const auto reported = failures_reported.find(result.id);
    if (reported == failures_reported.end() ? seen.ended_early() || !seen.exit.ok()
                                            : is_failure(result) && reported->second-- <= 0) {
      merged.push_back(std::move(result));
    }
  }
  merged.insert(merged.end(), std::make_move_iterator(seen.reported->begin()),
                std::make_move_iterator(seen.reported->end()));
  return merged;
}

// Takes out the failures that belong to no test.
std::string take_stray_failures(std::vector<TestResult>& all) {
  std::string messages;
  std::erase_if(all, [&](const TestResult& result) {
    if (!result.id.ends_with(results::kOutsideTests)) return false;
    messages += result.message + "\n";
    return true;
  });
  return messages;
}

void explain_ending(const Observation& seen, const config::Suite& suite, bool any_failed,
                    Batch& batch) {
  const std::string ending = "the suite " + how_it_ended(seen, suite);
  std::string problem;
  if (!seen.running.empty()) {
    if (!seen.planned) problem = ending + ", and its other tests are unknown";
  } else if (!seen.reported) {
    problem = ending + (seen.timed_out ? "" : ", and " + seen.report_problem);
  } else if (seen.timed_out || was_signalled(seen.exit)) {
    problem = ending + " after its tests had run";
  } else if (!seen.report_problem.empty()) {
    problem = seen.report_problem;
  } else if (!seen.exit.ok() && !any_failed) {
    problem = ending + ", though no test failed";
    batch.problem_kind = ProblemKind::kBadStatus;
  }
  if (!problem.empty()) batch.problem = with_details(problem, seen.output_tail);
}

void account_for(const std::vector<std::string>& asked, const Observation& seen, Batch& batch) {
  const std::set<std::string_view> wanted(asked.begin(), asked.end());
  if (asked.empty() && !seen.planned) return;
  if (!asked.empty() && !seen.keeps_unasked) {
    std::set<std::string> forms;
    for (const std::string& test : asked) forms.insert(triage::masked_form(test));
    forms.erase("");
    std::erase_if(batch.results, [&](const TestResult& result) {
      return !wanted.contains(result.id) && !wanted.contains(results::listed_id(result.id)) &&
             (forms.empty() || !forms.contains(triage::masked_form(result.id)));
    });
  }
  std::set<std::string_view> settled;
  for (const TestResult& result : batch.results)
    settled.insert({result.id, results::listed_id(result.id)});
  std::set<std::string> planned;
  if (seen.planned)
    std::ranges::transform(*seen.planned, std::inserter(planned, planned.end()),
                           triage::steady_form);
  // A command may stop at a failure, so what it then lacks is asked for again.
  const bool is_complete =
      !seen.ended_early() && batch.problem.empty() && (seen.exit.ok() || batch.results.empty());
  for (const std::string& test : asked.empty() ? *seen.planned : asked) {
    if (!settled.insert(test).second) continue;
    const bool is_absent =
        seen.planned ? !planned.contains(triage::steady_form(test)) : is_complete;
    (is_absent ? batch.absent : batch.not_run).push_back(test);
  }
}

}  // namespace

Batch reconcile(Observation seen, const config::Suite& suite,
                const std::vector<std::string>& asked) {
  Batch batch{.exit = seen.exit, .timed_out = seen.timed_out};
  if (!suite.report) {
    batch.results = {judge_by_status(seen, suite)};
    seen.reported.emplace();
    seen.timed_out = false;
    account_for(asked, seen, batch);
    return batch;
  }

  if (!seen.wrong_code.empty()) {
    batch.problem = with_details("the suite ran code from outside the checkout",
                                 join({seen.wrong_code.begin(), seen.wrong_code.end()}, "\n"));
    batch.problem_kind = ProblemKind::kWrongCode;
    batch.not_run = asked;
    return batch;
  }

  batch.results = merge_results(seen);
  const std::string strays = take_stray_failures(batch.results);
  const bool any_failed = std::ranges::any_of(batch.results, is_failure);
  if (says_skip(seen, suite) && !any_failed && strays.empty() && seen.running.empty()) {
    if (batch.results.empty()) {
      for (const std::string& test : asked.empty() ? std::vector{suite.name} : asked) {
        batch.results.push_back({test, Outcome::kSkipped, {}, with_details("", seen.output_tail)});
      }
    }
  } else if (!strays.empty()) {
    batch.problem = with_details("the suite failed outside its tests", strays);
  } else {
    if (!seen.planned && !asked.empty() && !seen.running.empty()) seen.planned = asked;
    explain_ending(seen, suite, any_failed, batch);
  }
  for (const TestResult& test : seen.running) {
    batch.results.push_back({.id = test.id,
                             .outcome = Outcome::kFailed,
                             .message = with_details(how_it_ended(seen, suite), test.message),
                             .place = test.place});
  }
  account_for(asked, seen, batch);
  return batch;
}

}  // namespace regraft::worker
