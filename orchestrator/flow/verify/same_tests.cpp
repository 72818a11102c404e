#include "flow/verify/same_tests.hpp"

#include <algorithm>
#include <map>

#include "base/digest.hpp"
#include "protocol/codec.hpp"
#include "results/places.hpp"
#include "triage/removals.hpp"

namespace regraft::flow {

std::string SameTests::digest_of(Side side, const SuitePlan& suite) {
  const bool is_head = side == Side::kHead;
  const config::Platform& platform = is_head ? part_.platform : part_.on_base;
  const config::Suite& own = is_head ? suite.suite : suite.on_base;
  std::vector<std::string> devices;  // Tests skip by the kind and number of GPUs.
  for (const Device& device : executor_.devices()) devices.push_back(device.model);
  return sha256_hex(protocol::encode(plan_.header.repository,
                                     is_head ? plan_.head_tree : plan_.base_tree, platform.name,
                                     platform.prepare, platform.build, platform.env, own.name,
                                     own.kind, own.run, own.env, own.wrapper, devices) +
                    own.list);
}

BaseRecord SameTests::look_up(const SuitePlan& suite) {
  BaseRecord base{digest_of(Side::kHead, suite), digest_of(Side::kBase, suite)};
  base.tests = record_.find_test_list(base.base_digest);
  if (!base.tests) return base;
  std::vector<std::string> ids;
  for (const triage::RecordedTest& test : *base.tests) ids.push_back(test.id);
  ids = executor_.match_tests(suite.suite.name, std::move(ids));
  for (std::size_t i = 0; i < ids.size(); ++i) (*base.tests)[i].id = std::move(ids[i]);
  return base;
}

void SameTests::run_first(SuiteTrial& trial, ShardFindings& found) {
  const SuitePlan& suite = trial.plan();
  const Shard& shard = trial.shard();
  const std::string& name = suite.suite.name;
  // Tests asked for by name are looked for one by one, and a suite without a report is one test.
  if (!suite.tests.empty() || !(suite.suite.report || suite.on_base.report)) {
    return trial.run_head();
  }
  const BaseRecord own = shard.listed ? BaseRecord() : look_up(suite);
  const BaseRecord& base = shard.listed ? shard.listed->base : own;
  if (shard.listed) {
    const TestSet& all = shard.listed->on_head;
    static_cast<void>(executor_.match_tests(
        name, shard.kind == Shard::Kind::kPart ? shard.tests
                                               : std::vector<std::string>(all.begin(), all.end())));
  }
  trial.run_head();
  // A part may have run on another kind of device than the one that listed the tests.
  if (trial.has_listed(Side::kHead) && digest_of(Side::kHead, suite) == base.head_digest) {
    found.lists.push_back({Side::kHead, name, base.head_digest});
  }

  if (base.tests) {
    std::vector<triage::RecordedTest> covered;
    std::ranges::copy_if(*base.tests, std::back_inserter(covered),
                         [&](const triage::RecordedTest& test) { return trial.covers(test.id); });
    return trial.casebook().expect(covered);
  }
  const bool base_has_none = suite.is_new && !plan_.one_configuration;
  if (base_has_none || base.head_digest == base.base_digest) return;
  find_base_tests(trial, found);
  if (shard.tests.empty() && trial.has_listed(Side::kBase)) {
    found.lists.push_back({Side::kBase, name, digest_of(Side::kBase, suite)});
  }
}

void SameTests::find_base_tests(SuiteTrial& trial, ShardFindings& found) {
  const Shard::Kind kind = trial.shard().kind;
  // Base's listing answers for a part, unless there is more to its tests than a listing shows.
  const bool lists_targets = trial.plan().suite.kind == config::SuiteKind::kBazel;
  if (kind == Shard::Kind::kPart && !lists_targets && !trial.has_unlisted_results()) return;
  if (!plan_.project.list_base_tests) return do_without(trial, "`list_base_tests` is off", found);
  if (kind == Shard::Kind::kRest && list_base(trial, found) && trial.shard().tests.empty()) return;
  run_base(trial, found);
  if (kind != Shard::Kind::kRest) return;
  for (const triage::Judged& judged : trial.casebook().verdicts()) {
    found.on_base.emplace(results::listed_id(judged.test.id));
  }
}

// Narrows the trial to the tests that only base lists. They must still run, since base may skip
// them.
bool SameTests::list_base(SuiteTrial& trial, ShardFindings& found) {
  if (executor_.build_with_retries(Side::kBase, {plan_.header.base})) return false;
  const TestListing listing = executor_.list(Side::kBase, trial.plan().suite);
  if (!listing.unsplittable.empty()) return false;
  std::vector<std::string> tests;
  std::vector<std::string> vanished;
  for (const std::vector<std::string>& group : listing.groups) {
    found.on_base.insert(group.begin(), group.end());
    const std::size_t before = vanished.size();
    std::ranges::copy_if(group, std::back_inserter(vanished),
                         [&](const std::string& test) { return trial.covers(test); });
    if (vanished.size() > before) tests.insert(tests.end(), group.begin(), group.end());
  }
  trial.casebook().expect(vanished);
  trial.narrow(std::move(tests));
  return true;
}

// A base that cannot run its tests has none to lose, so a change that mends it may pass.
void SameTests::run_base(SuiteTrial& trial, ShardFindings& found) {
  if (trial.run_base()) {
    const triage::Evidence* process = trial.casebook().find(std::string(kSuiteTest));
    if (process == nullptr || process->base.total().always_passed()) return;
    if (process->base.infrastructure == 0) {
      return do_without(trial, "the suite fails on base", found);
    }
  } else if (const auto& failure = executor_.build(Side::kBase, {plan_.header.base});
             failure && failure->result.outcome != Outcome::kInfrastructure) {
    return do_without(trial, "base does not build", found);
  }
  throw runner::RunnerFault(executor_.runner(), "it failed while base ran");
}

void SameTests::do_without(SuiteTrial& trial, std::string_view why, ShardFindings& found) {
  const std::string& suite = trial.plan().suite.name;
  std::vector<std::string> older = executor_.match_tests(suite, record_.older_tests_of(suite));
  found.gaps.push_back({part_.platform.name, suite,
                        fmt::format("a comparison with base's list of tests, since {}; {}", why,
                                    older.empty() ? "a test that has vanished would go unnoticed"
                                                  : "an earlier run's list stood in")});
  std::erase_if(older, [&](const std::string& test) { return !trial.covers(test); });
  trial.casebook().expect(older);
  if (trial.shard().kind != Shard::Kind::kRest || !trial.shard().tests.empty()) return;
  TestSet listed;
  for (const std::string& test : older) listed.emplace(results::listed_id(test));
  trial.narrow({listed.begin(), listed.end()});
}

std::set<std::string> removed_tests(const std::vector<Finding>& findings,
                                    const git::Repository& repository,
                                    const ChangeUnderTest& change) {
  std::vector<std::string> missing;
  std::vector<std::string> running;
  std::vector<std::string> added;
  for (const Finding& found : findings) {
    if (found.ground == triage::Ground::kMissing) missing.push_back(found.test.id);
    if (found.test.head.runs == 0) continue;
    running.push_back(found.test.id);
    if (!found.seen_on_base) added.push_back(found.test.id);
  }
  if (missing.empty()) return {};
  return triage::removed_on_purpose(missing, running, added,
                                    changed_words(*repository.reopen(), change));
}

void doubt_moved_failures(std::vector<Finding>& findings) {
  std::map<std::string, std::string> old_ids;
  for (const Finding& found : findings) {
    if (found.ground == triage::Ground::kMissing &&
        (found.test.base.failures > 0 || found.failed_on_record)) {
      old_ids.emplace(triage::name_wherever_it_moves(found.test.id), found.test.id);
    }
  }
  for (Finding& found : findings) {
    if (found.ground != triage::Ground::kNewTest) continue;
    const auto old = old_ids.find(triage::name_wherever_it_moves(found.test.id));
    if (old == old_ids.end()) continue;
    found.test.verdict = Verdict::kInconclusive;
    found.test.reason = fmt::format(
        "It seems to have moved from {}, which fails on base too: waive it if the failures are "
        "alike.",
        old->second);
  }
}

}  // namespace regraft::flow
