// What the shards of one suite have found, put together as if one device had run it whole.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "flow/verify/shard.hpp"

namespace regraft::flow {

class SuiteFindings {
 public:
  SuiteFindings(std::string platform, const SuitePlan& suite)
      : platform_(std::move(platform)), suite_(suite) {}

  // The suite has been split into this many parts, and the rest.
  void expect_parts(std::size_t parts) { parts_ = parts; }
  void add(const Shard& shard, ShardFindings found);
  // No runner got through one of its shards.
  void add_unfinished(TestVerdict process);

  // The regressions that no other shard can take back. Each is returned once.
  [[nodiscard]] std::vector<Finding> take_certain_regressions();

  // These three are for when every shard has ended. One finding for each test, in order of id.
  [[nodiscard]] std::vector<Finding> tests() const;
  [[nodiscard]] std::vector<Omission> gaps() const;
  [[nodiscard]] std::vector<store::TestListKey> lists() const;

  [[nodiscard]] const SuitePlan& plan() const { return suite_; }

 private:
  void keep_graver(Finding found);
  [[nodiscard]] bool has_only_skips() const;

  std::string platform_;
  const SuitePlan& suite_;
  std::size_t parts_ = 1;
  std::map<std::string, Finding> tests_;
  std::vector<Omission> gaps_;
  std::vector<store::TestListKey> lists_;
  std::string gpus_;
  TestSet on_base_;
  TestSet strays_;  // Listed tests that a part ran, and that were another's.
  TestSet untold_regressions_;
  bool knows_missing_tests_ = false;
};

}  // namespace regraft::flow
