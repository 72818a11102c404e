#include "flow/verify/same_tests.hpp"

#include <map>

#include "base/digest.hpp"
#include "protocol/codec.hpp"

namespace regraft::flow {

SameTests::SameTests(store::Database& database, const Plan& plan, const PlatformPlan& part,
                     const store::BaseHistory& history, Executor& executor)
    : database_(database), plan_(plan), part_(part), history_(history), executor_(executor) {}

std::string SameTests::digest_of(Side side, const SuitePlan& suite) const {
  const bool is_head = side == Side::kHead;
  const config::Platform& platform = is_head ? part_.platform : part_.on_base;
  const config::Suite& own = is_head ? suite.suite : suite.on_base;
  std::vector<std::string> devices;  // Tests skip by the kind and number of GPUs.
  for (const Device& device : executor_.session().devices()) devices.push_back(device.model);
  return sha256_hex(protocol::encode(plan_.header.repository,
                                     is_head ? plan_.head_tree : plan_.base_tree, platform.name,
                                     platform.prepare, platform.build, platform.env, own.name,
                                     own.kind, own.run, own.env, own.wrapper, devices));
}

std::optional<Omission> SameTests::run_first(SuiteTrial& trial) {
  const SuitePlan& suite = trial.plan();
  // Tests asked for by name are looked for one by one, and a suite without a report is one test.
  if (!suite.tests.empty() || !(suite.suite.report || suite.on_base.report)) {
    trial.run_head();
    return std::nullopt;
  }
  const std::string of_head = digest_of(Side::kHead, suite);
  const std::string of_base = digest_of(Side::kBase, suite);
  auto recorded = store::find_test_list(database_, of_base);
  if (recorded) {
    std::vector<std::string> ids;
    for (const triage::RecordedTest& test : *recorded) ids.push_back(test.id);
    ids = executor_.match_tests(suite.suite.name, std::move(ids));
    for (std::size_t i = 0; i < ids.size(); ++i) (*recorded)[i].id = std::move(ids[i]);
  }
  trial.run_head();
  if (trial.has_listed(Side::kHead)) lists_.push_back({Side::kHead, suite.suite.name, of_head});

  if (recorded) trial.casebook().expect(*recorded);
  const bool base_has_none = suite.is_new && !plan_.one_configuration;
  if (recorded || base_has_none || of_head == of_base) return std::nullopt;
  if (!plan_.project.list_base_tests) return do_without(trial, "`list_base_tests` is off");
  std::optional<Omission> gap = run_base(trial);
  if (trial.has_listed(Side::kBase)) lists_.push_back({Side::kBase, suite.suite.name, of_base});
  return gap;
}

// A base that cannot run its tests has none to lose, so a change that mends it may pass.
std::optional<Omission> SameTests::run_base(SuiteTrial& trial) {
  if (trial.run_base()) {
    const triage::Evidence* process = trial.casebook().find(std::string(kSuiteTest));
    if (process == nullptr || process->base.total().always_passed()) return std::nullopt;
    if (process->base.infrastructure == 0) return do_without(trial, "the suite fails on base");
  } else if (const auto& failure = executor_.build(Side::kBase, {plan_.header.base});
             failure && failure->result.outcome != Outcome::kInfrastructure) {
    return do_without(trial, "base does not build");
  }
  throw runner::RunnerFault(executor_.session().runner(), "it failed while base ran");
}

Omission SameTests::do_without(SuiteTrial& trial, std::string_view why) {
  const std::string& suite = trial.plan().suite.name;
  const std::vector<std::string> older = executor_.match_tests(suite, history_.tests_of(suite));
  trial.casebook().expect(older);
  return {part_.platform.name, suite,
          fmt::format("a comparison with base's list of tests, since {}; {}", why,
                      older.empty() ? "a test that has vanished would go unnoticed"
                                    : "an earlier run's list stood in")};
}

void SameTests::save(RunId run) const {
  if (!plan_.header.trusted) return;
  for (const store::TestListKey& list : lists_) {
    store::add_test_list(database_, run, part_.platform.name, list);
  }
}

std::set<std::string> removed_tests(const std::vector<triage::Judged>& verdicts,
                                    const triage::Casebook& casebook,
                                    const git::Repository& repository,
                                    const ChangeUnderTest& change) {
  std::vector<std::string> missing;
  std::vector<std::string> running;
  std::vector<std::string> added;
  for (const auto& [test, ground] : verdicts) {
    if (ground == triage::Ground::kMissing) missing.push_back(test.id);
    if (test.head.runs == 0) continue;
    running.push_back(test.id);
    const triage::Evidence& evidence = *casebook.find(test.id);
    if (!evidence.recorded && evidence.base.total().runs + evidence.base.skips == 0) {
      added.push_back(test.id);
    }
  }
  if (missing.empty()) return {};
  return triage::removed_on_purpose(missing, running, added,
                                    changed_words(*repository.reopen(), change));
}

void doubt_moved_failures(std::vector<triage::Judged>& verdicts, const triage::Casebook& casebook) {
  std::map<std::string, std::string> old_ids;
  for (const auto& [test, ground] : verdicts) {
    if (ground == triage::Ground::kMissing &&
        (test.base.failures > 0 || casebook.find(test.id)->recorded_failure)) {
      old_ids.emplace(triage::name_wherever_it_moves(test.id), test.id);
    }
  }
  for (auto& [test, ground] : verdicts) {
    if (ground != triage::Ground::kNewTest) continue;
    const auto old = old_ids.find(triage::name_wherever_it_moves(test.id));
    if (old == old_ids.end()) continue;
    test.verdict = Verdict::kInconclusive;
    test.reason = fmt::format(
        "It seems to have moved from {}, which fails on base too: waive it if the failures are "
        "alike.",
        old->second);
  }
}

}  // namespace regraft::flow
