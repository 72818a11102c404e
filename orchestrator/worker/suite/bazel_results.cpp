#include "worker/suite/bazel_results.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "results/fields.hpp"
#include "results/report.hpp"

namespace regraft::worker {
namespace {

// For a test that wrote no report, Bazel makes one up whose one case is the whole target.
bool is_stand_in(const std::string& label, std::string_view xml, const results::Report& report) {
  if (report.results.size() != 1) return false;
  const std::string path = replace_all(label.substr(label.find("//") + 2), ":", "/");
  return contains(xml, "Generated test.log") || report.results.front().id == path;
}

class TargetReader {
 public:
  TargetReader(const std::string& label, const BazelReading& reading, results::Places& places)
      : label_(label),
        prefix_(label + std::string(results::kCaseSeparator)),
        key_(reading.step + label),
        reading_(reading),
        places_(places) {}

  void read(const results::BazelAttempt& attempt) {
    if (attempt.cached) throw input_error("Bazel took the result of {} from a cache", label_);
    if (attempt.remote && reading_.holds_gpu)
      throw input_error("Bazel ran {} remotely, and not on this GPU", label_);
    const bool passed = attempt.status == "PASSED";
    const std::size_t before = cases_.size();
    std::string outside;
    try {
      outside = read_report(attempt);
    } catch (const Error&) {
      if (passed) throw;
    }
    const bool is_explained =
        attempt.status == "FAILED" &&
        std::any_of(cases_.begin() + static_cast<std::ptrdiff_t>(before), cases_.end(),
                    [](const TestResult& result) { return result.outcome == Outcome::kFailed; });
    TestResult& round = rounds_[{attempt.run, attempt.number}];
    round.duration += attempt.duration;
    if (outside.empty() && (passed || is_explained)) return;
    round.outcome = Outcome::kFailed;
    round.message = results::clean_message(fmt::format(
        "the target {}\n{}", attempt.status == "TIMEOUT" ? "timed out" : "failed",
        outside.empty() ? reading_.read(attempt.log).value_or(attempt.status) : outside));
    // It has cases, and their results are lost: that base fails alike must not excuse them.
    round.never_ran = cases_.size() == before && contains(round.message, "[ RUN      ] ");
  }

  // It ended as a whole, before any test.
  void end_as(Outcome outcome, std::string_view message) {
    rounds_[{}] = {.id = {}, .outcome = outcome, .message = results::clean_message(message)};
    rounds_[{}].never_ran = outcome == Outcome::kFailed;
    never_began_ = true;
  }

  void finish(std::vector<TestResult>& results) && {
    const auto is_skip = [](const TestResult& result) {
      return result.outcome == Outcome::kSkipped;
    };
    const bool ran_none = !has_stand_in_ && std::ranges::all_of(cases_, is_skip);
    const auto ending = std::ranges::find_if(
        rounds_, [](const auto& round) { return round.second.outcome != Outcome::kPassed; });
    if (ending != rounds_.end() && (never_began_ || !reading_.is_filtered))
      pass_on_to_unreported(ending->second);
    if (cases_.empty() || ending != rounds_.end() || reading_.asked.contains(label_)) {
      for (auto& [number, round] : rounds_) {
        round.id = label_;
        round.place = places_.number_of(key_);
        if (ran_none && round.outcome == Outcome::kPassed) round.outcome = Outcome::kSkipped;
        results.push_back(std::move(round));
      }
    }
    std::ranges::move(cases_, std::back_inserter(results));
  }

 private:
  // Adds its cases, and returns the failures that it has outside them.
  std::string read_report(const results::BazelAttempt& attempt) {
    const std::optional<std::string> xml = reading_.read(attempt.report);
    if (!xml) throw input_error("{} left no test.xml on this machine", label_);
    results::Report report = results::read_report(*xml, "the test.xml of " + label_);
    if (is_stand_in(label_, *xml, report)) {
      has_stand_in_ = true;
      return {};
    }
    std::string outside;
    for (const results::Caveat& caveat : report.caveats) {
      if (caveat.kind == results::Caveat::Kind::kMissing) outside += caveat.text + "\n";
    }
    places_.adopt(report.results, report.places, key_, "");
    for (TestResult& result : report.results) {
      if (result.id.ends_with(results::kOutsideTests)) {
        outside += result.message + "\n";
      } else {
        result.id.insert(0, prefix_);
        cases_.push_back(std::move(result));
      }
    }
    return outside;
  }

  // Cases that were asked for are not absent just because their target could not report them.
  void pass_on_to_unreported(const TestResult& ending) {
    std::set<std::string> reported;
    for (const TestResult& result : cases_) reported.insert(result.id);
    for (auto id = reading_.asked.lower_bound(prefix_);
         id != reading_.asked.end() && id->starts_with(prefix_); ++id) {
      if (reported.contains(*id)) continue;
      cases_.push_back(
          {*id, ending.outcome, {}, ending.message, ending.outcome == Outcome::kFailed});
    }
  }

  const std::string& label_;
  std::string prefix_;
  std::string key_;
  const BazelReading& reading_;
  results::Places& places_;
  std::vector<TestResult> cases_;
  // The target apart from its cases, by run and attempt: its shards are not its retries.
  std::map<std::pair<std::int64_t, std::int64_t>, TestResult> rounds_;
  bool has_stand_in_ = false;
  bool never_began_ = false;
};

}  // namespace

void add_bazel_results(const std::string& label, const results::BazelTarget& target,
                       const BazelReading& reading, results::Places& places,
                       std::vector<TestResult>& results) {
  TargetReader reader(label, reading, places);
  for (const results::BazelAttempt& attempt : target.attempts) reader.read(attempt);
  if (!target.attempts.empty()) {
    if (!target.summed_up) throw input_error("Bazel did not finish {}", label);
  } else if (target.skipped) {
    reader.end_as(Outcome::kSkipped, "the target is incompatible with this platform");
  } else if (!target.build_failure.empty()) {
    reader.end_as(Outcome::kFailed,
                  "the target does not build\n" +
                      reading.read(target.build_log).value_or(target.build_failure));
  }
  std::move(reader).finish(results);
}

}  // namespace regraft::worker
