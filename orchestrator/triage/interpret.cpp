#include "triage/interpret.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "model/verification.hpp"

namespace regraft::triage {
namespace {

void quote(std::string& message, const NotableLine& line) {
  if (!contains(message, line.text)) message.append(message.empty() ? "" : "\n").append(line.text);
}

// A finding fails the test; other lines only add to the message of one that has failed.
void attach(TestResult& result, const NotableLine& line) {
  if (line.meaning == Meaning::kFinding && result.outcome != Outcome::kFailed) {
    result.outcome = Outcome::kFailed;
    result.message.clear();
  }
  if (result.outcome == Outcome::kFailed) quote(result.message, line);
}

// Gives each notable line to its test, and makes a problem of a finding that has none.
void attach_lines(Batch& batch, const std::vector<NotableLine>& notable) {
  if (notable.empty()) return;
  std::unordered_map<std::string_view, TestResult*> by_id;
  for (TestResult& result : batch.results) by_id[result.id] = &result;
  const auto is_reported = [&](const NotableLine& line) {
    return std::ranges::any_of(batch.results, [&](const TestResult& result) {
      return result.outcome == Outcome::kFailed && contains(result.message, line.text);
    });
  };
  bool finding_placed = false;
  for (const NotableLine& line : notable) {
    const bool finding = line.meaning == Meaning::kFinding;
    const auto owner =
        by_id.size() == 1 && batch.problem.empty() ? by_id.begin() : by_id.find(line.test);
    if (owner != by_id.end()) {
      attach(*owner->second, line);
      finding_placed = finding_placed || finding;
    } else if (!finding) {
      if (!batch.problem.empty()) quote(batch.problem, line);
    } else if (!(finding_placed && contains(line.text, "SUMMARY")) && !is_reported(line)) {
      quote(batch.problem, line);
    }
  }
}

bool spoils_its_process(const Attempt& attempt, const Wording& wording) {
  if (attempt.result.outcome == Outcome::kInfrastructure) return true;
  if (attempt.diagnosis.meaning != Meaning::kFinding && !attempt.result.never_ran) {
    return attempt.diagnosis.meaning == Meaning::kPoison;
  }
  return std::ranges::any_of(split_lines(attempt.result.message), [&](std::string_view line) {
    return wording.match(line) == Meaning::kPoison;
  });
}

}  // namespace

Attempt diagnosed(TestResult result, const Wording& wording) {
  if (!went_wrong(result.outcome)) return {std::move(result)};
  if (result.message.size() > kMaxMessageBytes) {  // A traceback names its error last.
    const std::string_view all = result.message;
    result.message = std::string(truncate_utf8(all, kMaxMessageBytes / 2)) + "\n[...]\n" +
                     std::string(all.substr(all.size() - kMaxMessageBytes / 2));
  }
  result.message = to_valid_utf8(result.message);
  Diagnosis diagnosis = wording.diagnose(result.message);
  if (diagnosis.meaning == Meaning::kInfrastructure) result.outcome = Outcome::kInfrastructure;
  if (result.never_ran && diagnosis.meaning != Meaning::kInfrastructure &&
      diagnosis.meaning != Meaning::kEnvironment)
    diagnosis.meaning = Meaning::kSetUp;
  return {std::move(result), std::move(diagnosis)};
}

Interpretation interpret(Batch batch, const std::vector<NotableLine>& notable,
                         const Wording& wording, bool shared_process) {
  const bool ran_to_its_end =
      batch.problem.empty() || batch.problem_kind == ProblemKind::kBadStatus;
  attach_lines(batch, notable);
  Interpretation seen;
  std::unordered_set<std::string> dismissed;
  bool spoiled = false;
  for (TestResult& result : batch.results) {
    if (!spoiled) {
      seen.attempts.push_back(diagnosed(std::move(result), wording));
      spoiled = shared_process && spoils_its_process(seen.attempts.back(), wording);
    } else if (result.id != seen.attempts.back().result.id && dismissed.insert(result.id).second) {
      seen.again.push_back(result.id);
    }
  }
  seen.again.insert(seen.again.end(), batch.not_run.begin(), batch.not_run.end());
  if (!batch.problem.empty()) {
    seen.problem = diagnosed(
        {std::string(kSuiteTest), Outcome::kFailed, batch.duration, batch.problem}, wording);
    // Results are missing, so base sharing the problem proves nothing. A finding alone hides none.
    Meaning& meaning = seen.problem->diagnosis.meaning;
    if (batch.problem_kind == ProblemKind::kWrongCode) {
      meaning = Meaning::kWrongCode;
    } else if (meaning == Meaning::kProduct || meaning == Meaning::kPoison ||
               (meaning == Meaning::kFinding && (!ran_to_its_end || seen.attempts.empty()))) {
      meaning = Meaning::kUnclear;
    }
  }
  return seen;
}

}  // namespace regraft::triage
