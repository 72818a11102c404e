#include "flow/verify/suite_findings.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/text.hpp"
#include "flow/verify/same_tests.hpp"
#include "results/places.hpp"

namespace regraft::flow {
namespace {

using triage::Ground;

// A shard that did not see a test yields to one that did.
auto weight_of(const Finding& found) {
  using enum Verdict;
  constexpr std::array kMildestFirst = {kSkipped,     kPassed,         kFixed,        kFlaky,
                                        kPreexisting, kInfrastructure, kInconclusive, kRegression};
  return std::tuple(found.ground != Ground::kUnknown, found.ground != Ground::kMissing,
                    std::ranges::find(kMildestFirst, found.test.verdict) - kMildestFirst.begin());
}

// A pytest module is a test only while it cannot be imported. Once head has tests in it, it is
// mended, and not missing.
void drop_mended_modules(std::vector<Finding>& findings) {
  std::set<std::string> on_head;
  for (const Finding& found : findings) {
    if (found.ground != Ground::kMissing) on_head.insert(found.test.id);
  }
  std::erase_if(findings, [&](const Finding& found) {
    if (found.ground != Ground::kMissing) return false;
    const auto within = on_head.lower_bound(found.test.id + ".");
    return within != on_head.end() && within->starts_with(found.test.id + ".");
  });
}

}  // namespace

void SuiteFindings::keep_graver(Finding found) {
  const auto [kept, is_new] = tests_.try_emplace(found.test.id, found);
  if (!is_new && weight_of(found) > weight_of(kept->second)) kept->second = std::move(found);
}

void SuiteFindings::add(const Shard& shard, ShardFindings found) {
  const bool is_part = shard.kind == Shard::Kind::kPart;
  const TestSet own(shard.tests.begin(), shard.tests.end());
  for (Finding& one : found.tests) {
    const std::string_view listed = results::listed_id(one.test.id);
    if (is_part && !own.contains(listed) && shard.listed->on_head.contains(listed)) {
      strays_.emplace(listed);
    }
    if (one.test.verdict == Verdict::kRegression) untold_regressions_.insert(one.test.id);
    keep_graver(std::move(one));
  }
  for (Omission& gap : found.gaps) {
    if (std::ranges::count(gaps_, gap.reason, &Omission::reason) == 0) {
      gaps_.push_back(std::move(gap));
    }
  }
  std::ranges::move(found.lists, std::back_inserter(lists_));
  if (gpus_.empty()) gpus_ = std::move(found.gpus);
  on_base_.merge(found.on_base);
  knows_missing_tests_ = knows_missing_tests_ || !is_part;
}

void SuiteFindings::add_unfinished(TestVerdict process) {
  keep_graver({std::move(process), Ground::kRunnerFailed});
}

std::vector<Finding> SuiteFindings::take_certain_regressions() {
  if (untold_regressions_.empty()) return {};
  std::vector<Finding> certain;
  for (Finding& found : tests()) {
    // A new test may turn out to have moved, with its failure, from among the missing ones.
    if (found.ground == Ground::kNewTest && !knows_missing_tests_) continue;
    if (untold_regressions_.erase(found.test.id) > 0 &&
        found.test.verdict == Verdict::kRegression) {
      certain.push_back(std::move(found));
    }
  }
  return certain;
}

std::vector<Finding> SuiteFindings::tests() const {
  std::vector<Finding> all;
  for (const auto& [id, found] : tests_) {
    all.push_back(found);
    all.back().seen_on_base = found.seen_on_base || on_base_.contains(id);
  }
  if (suite_.suite.kind == config::SuiteKind::kPytest) drop_mended_modules(all);
  doubt_moved_failures(all);
  return all;
}

bool SuiteFindings::has_only_skips() const {
  bool any_skipped = false;
  for (const auto& [id, found] : tests_) {
    if (found.test.head.runs > 0) return false;
    any_skipped = any_skipped || found.ground == Ground::kSkipped;
  }
  return any_skipped;
}

std::vector<Omission> SuiteFindings::gaps() const {
  std::vector<Omission> all = gaps_;
  // Tests that cannot see the GPU skip, on both sides alike.
  if (!gpus_.empty() && suite_.tests.empty() && has_only_skips()) {
    all.push_back({platform_, suite_.suite.name,
                   fmt::format("every test skipped on {}: make sure that they can see it, or keep "
                               "the suite off this platform with `platforms`",
                               gpus_),
                   true});
  }
  if (strays_.empty()) return all;
  all.push_back({platform_, suite_.suite.name,
                 fmt::format("one run of each test: {}, such as {}, ran in a shard that was not "
                             "asked to. Make `run` keep to the tests that it is given, or drop "
                             "`shards`",
                             count_of(strays_.size(), "test"), *strays_.begin()),
                 true});
  return all;
}

std::vector<store::TestListKey> SuiteFindings::lists() const {
  const auto shares = std::ranges::count(lists_, Side::kHead, &store::TestListKey::side);
  std::map<Side, store::TestListKey> by_side;
  for (const store::TestListKey& list : lists_) {
    if (list.side == Side::kBase || static_cast<std::size_t>(shares) == parts_) {
      by_side.emplace(list.side, list);
    }
  }
  std::vector<store::TestListKey> whole;
  whole.reserve(by_side.size());
  for (const auto& [side, list] : by_side) whole.push_back(list);
  return whole;
}

}  // namespace regraft::flow
