#include "triage/removals.hpp"

#include <gtest/gtest.h>

namespace regraft::triage {
namespace {

struct RemovalRow {
  const char* what;
  const char* before;  // The changed files.
  const char* after;
  const char* missing;
  std::vector<std::string> added;
  bool on_purpose;
};

TEST(Removals, TellADeletedTestFromAHiddenOne) {
  const std::vector<RemovalRow> rows = {
      {"deleted", "def test_big(): def test_ok():", "def test_ok():", "a.test_big", {}, true},
      {"deleted in one class of two",
       "A test_big B test_big",
       "A test_big B",
       "a.B.test_big",
       {},
       true},
      {"renamed", "test_big", "test_big_inputs", "a.test_big", {"a.test_big_inputs"}, true},
      {"moved", "a.py test_big", "b.py test_big", "a.test_big", {"b.test_big"}, true},
      {"a parameter dropped", "test_ok fp16 fp32", "test_ok fp32", "a.test_ok[fp16]", {}, true},
      {"a value dropped", "Add Ok Values(8, 9)", "Add Ok Values(8)", "Sizes/Add.Ok/1", {}, true},
      {"its file renamed",
       "test_a.py test_big",
       "a_test.py test_big",
       "test_a.test_big",
       {},
       false},
      {"parameters gained", "", "autouse", "a.test_big", {"a.test_big[c]", "a.test_big[py]"}, true},
      {"its heir deleted", "class Lru(M) class Mru(M)", "class Lru(M)", "a.Mru.test_big", {}, true},
      {"its heir renamed", "class TestMru(M)", "class Mru(M)", "a.TestMru.test_big", {}, false},
      {"its class renamed", "TestA test_big", "A test_big", "a.TestA.test_big", {}, false},
      {"renamed out of sight", "test_big", "_test_big", "a.test_big", {}, false},
      {"disabled", "TEST(Add, Wide)", "TEST(Add, DISABLED_Wide)", "Add.Wide", {}, false},
      {"filtered out", "pytest", "pytest --deselect test_big", "a.test_big", {}, false},
      {"a parameter lost unasked", "x = 1", "x = 2", "a.test_ok[fp16]", {}, false},
      {"all parameters lost", "fp16", "", "a.test_big[fp16]", {}, false},
  };
  for (const RemovalRow& row : rows) {
    ChangedWords words;
    words.add_file("a.py", row.before, row.after);
    std::vector<std::string> running = {"a.test_ok[fp32]", "Sizes/Add.Ok/0"};
    running.insert(running.end(), row.added.begin(), row.added.end());
    EXPECT_EQ(removed_on_purpose({row.missing}, running, row.added, words).size(), row.on_purpose)
        << row.what;
  }
}

TEST(Removals, OnlyTheTestsOwnFileSpeaksForIt) {
  ChangedWords words;
  words.add_file("ops.cpp", "Add(1, Add(2, 3))", "Add(1, 5)");
  EXPECT_TRUE(removed_on_purpose({"Math.Add"}, {}, {}, words).empty());
  words.add_file("math_test.cpp", "TEST(Math, Add)", "");
  EXPECT_EQ(removed_on_purpose({"Math.Add"}, {}, {}, words).size(), 1);
}

TEST(Removals, OneNewTestStandsForOneOldOne) {
  EXPECT_EQ(removed_on_purpose({"a.test_x", "b.test_x"}, {"c.test_x"}, {"c.test_x"}, {}).size(), 1);
}

}  // namespace
}  // namespace regraft::triage
