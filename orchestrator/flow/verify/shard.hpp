// A shard: some of a suite's tests, compared on one device. And what it finds.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "flow/verify/plan.hpp"
#include "store/test_lists.hpp"
#include "triage/casebook.hpp"

namespace regraft::flow {

using TestSet = std::set<std::string, std::less<>>;

// What is on record of base's tests, for one kind of device.
struct BaseRecord {
  std::string head_digest{};
  std::string base_digest{};
  std::optional<std::vector<triage::RecordedTest>> tests{};
};

// What the shards of a listed suite share.
struct ListedSuite {
  TestSet on_head{};
  BaseRecord base{};
};

struct Shard {
  enum class Kind {
    kWhole,  // The suite as it was selected. It may yet be listed and split.
    kPart,   // Some of the tests that head lists.
    kRest,   // Base's tests that head does not list. Nothing runs on head.
  };

  const SuitePlan* suite = nullptr;
  Kind kind = Kind::kWhole;
  std::vector<std::string> tests{};             // Of a part, in their order.
  std::shared_ptr<const ListedSuite> listed{};  // Null for a whole one.
  Duration length{};                            // By the record.
};

struct Finding {
  TestVerdict test;
  triage::Ground ground = triage::Ground::kUnsettled;
  bool seen_on_base = false;  // Today or on the record.
  bool failed_on_record = false;
  std::string command{};  // Its entry in Batch::commands.
};

struct ShardFindings {
  std::vector<Finding> tests{};
  std::vector<Omission> gaps{};
  std::string gpus{};  // Those that head ran on, for people. Empty for none.
  TestSet on_base{};   // What base listed or ran, where the shard is the rest.
  // The lists of tests that its runs gave. A part gives its share of head's.
  std::vector<store::TestListKey> lists{};
};

}  // namespace regraft::flow
