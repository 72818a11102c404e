// A work tree in which a suite's real framework runs.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "worker/suite/list_suite.hpp"
#include "worker/suite/run_suite.hpp"

namespace regraft::worker {

// Skips visibly for users. CI installs everything, so there a lack is a failure.
#define NEED(condition, what)                                                 \
  if (!(condition)) {                                                         \
    ASSERT_NE(environment_variable("CI"), "true") << "CI must provide " what; \
    GTEST_SKIP() << "needs " what;                                            \
  }

class SuiteFixture : public testing::Test {
 protected:
  using Ids = std::vector<std::string>;
  using Purpose = runner::RunRequest::Purpose;

  SuiteFixture() { make_directories(tree.root()); }

  void write(const std::map<std::string, std::string>& files) const {
    for (const auto& [name, text] : files) write_file(tree.root() / name, text);
  }

  [[nodiscard]] bool succeeds(const std::string& script) {
    return shell.run({script, {tree.root()}, {}, suite.timeout}, sink).ok();
  }

  // "a b+c" for the groups {a} and {b, c}; else why there are none.
  [[nodiscard]] std::string listed() {
    const TestListing listing = list_suite(suite, tree, shell, sink);
    Ids groups;
    for (const Ids& group : listing.groups) groups.push_back(join(group, "+"));
    return join(groups, " ") + listing.unsplittable;
  }

  [[nodiscard]] Batch batch_of(const Ids& tests, Purpose purpose = Purpose::kPart) {
    return run_suite({Side::kHead, suite, tests, purpose}, tree, shell, sink);
  }

  // "ID=OUTCOME" for each test, sorted, then any problem.
  [[nodiscard]] std::string ran(const Ids& tests, Purpose purpose = Purpose::kPart) {
    const Batch batch = batch_of(tests, purpose);
    Ids words;
    for (const TestResult& result : batch.results)
      words.push_back(result.id + "=" + std::string(name_of(result.outcome)));
    for (const std::string& id : batch.absent) words.push_back(id + "=absent");
    for (const std::string& id : batch.not_run) words.push_back(id + "=not run");
    std::ranges::sort(words);
    if (!batch.problem.empty()) words.emplace_back(first_line(batch.problem));
    return join(words, " ");
  }

  void TearDown() override {
    if (HasFailure())
      ADD_FAILURE() << log.substr(log.size() - std::min<std::size_t>(log.size(), 6000));
  }

  TempDir folder;
  TreeFolder tree{std::filesystem::canonical(folder.path())};
  GpuHold gpus{{}, {}, {}, {}};
  Shell shell{{}, folder.path(), gpus, {}};
  config::Suite suite{.name = "suite"};
  std::string log;
  TextSink sink = [this](std::string_view text) { log += text; };
};

}  // namespace regraft::worker
