#include <gtest/gtest.h>

#include <random>

#include "adapt/difference.hpp"
#include "adapt/file.hpp"

namespace regraft::adapt {
namespace {

struct Case {
  std::string name;
  std::string base;
  std::string ours;
  std::string theirs;
  std::string how{};  // Empty: it must be declined.
  std::string result{};
  bool is_inherited = false;
};

Settled settle_hunk(const Versions& hunk, const Surroundings& around,
                    const std::string& below = "") {
  const std::string base = std::string(hunk.base) + below;
  const std::string ours = std::string(hunk.ours) + below;
  const std::string theirs = std::string(hunk.theirs) + below;
  return settle_file({base, ours, theirs}, {{}, {"markers\n", hunk}, {below}}, around);
}

std::string how_of(const Settled& settled) { return Adaptation{{}, "", settled.strategies}.how(); }

TEST(Strategies, SettleWhatTheyAreSureOfAndDeclineTheRest) {
  const std::vector<Case> cases = {
      {"neighbouring lines", "open(new_api);\nread(size);\n", "open(old);\nread(size);\n",
       "open(new_api);\nread(size - 1);\n", "touching edits", "open(old);\nread(size - 1);\n"},
      {"context that is lacking", "first();\nlater();\n", "first();\n",
       "first();\nlater();\nfix();\n", "missing context", "first();\nfix();\n"},
      {"other words", "call(a, b, c);\n", "call(x, b, c);\n", "call(a, b, z);\n", "different words",
       "call(x, b, z);\n"},
      {"the same word", "limit = 1;\n", "limit = 2;\n", "limit = 3;\n"},
      {"parts of a version", "v = 1.2.3\n", "v = 1.0.3\n", "v = 1.2.4\n"},
      {"a sorted list", "", "#include <a>\n#include <z>\n", "#include <m>\n", "list entries",
       "#include <a>\n#include <m>\n#include <z>\n"},
      {"two statements at one place", "", "  lock();\n", "  use();\n"},
      {"a list that ends sooner", "  a.o \\\n  b.o \\\n  z.o\n", "  a.o\n",
       "  a.o \\\n  b.o \\\n  new.o \\\n  z.o\n", "list entries", "  a.o \\\n  new.o\n"},
      {"another depth", "    run(1)\n", "  run(1)\n", "    check()\n    run(1)\n", "reformatted",
       "  check()\n  run(1)\n"},
      {"the fork's lines", "send(buffer, size, flags);\n", "send(buffer, size);\n", "queue();\n",
       "older form", "queue();\n", true},
      {"the branch's own lines", "send(buffer, size, flags);\n", "send(buffer, size);\n",
       "queue();\n"},
      {"a condition that trunk dropped", "if (count > 1) wrap();\n",
       "if (count > 1 && allowed) wrap();\n", "wrap_all(count);\n", "", "", true},
      {"a renamed function", "x = new_alloc(length, flags);\n", "x = old_alloc(length, flags);\n",
       "x = new_alloc(length, flags);\ny = new_alloc(1, 0);\n",
       "touching edits, renamed identifiers",
       "x = old_alloc(length, flags);\ny = old_alloc(1, 0);\n"},
      {"a name that the branch lacks", "a();\nint new_count;\n", "a();\n",
       "a();\nint new_count;\nnew_count = 0;\n"},
      {"a function that the branch lacks", "void newer() {\n  work();\n}\n", "",
       "void newer() {\n  check();\n  work();\n}\n", "absent code left out", ""},
      {"between a header and its body", "if a\nlater\n", "if a\n  body()\n", "if a\nfix\nlater\n"},
      {"at the end of a block that only the branch has", "b()\n", "if c:\n  b()\n", "b()\nfix()\n"},
      {"a second copy", "", "\nproc child_of_process {\n  one\n}\n",
       "\nproc child_of_process {\n  two\n}\n"},
      {"half a pair of brackets", "if (ready_to_go) {\n", "", ""},
  };
  for (const Case& each : cases) {
    SCOPED_TRACE(each.name);
    const Settled settled = settle_hunk({each.base, each.ours, each.theirs},
                                        {each.is_inherited ? each.ours : "", {}, true}, "end\n");
    EXPECT_EQ(how_of(settled), each.how);
    EXPECT_EQ(settled.open_hunks, each.how.empty() ? 1 : 0);
    EXPECT_EQ(settled.text, (each.how.empty() ? "markers\n" : each.result) + "end\n");
  }
}

constexpr std::string_view kBefore = "int parse_header() {\n  read_bytes(buffer, length);\n}\n";
constexpr std::string_view kAfter = "int parse_header() {\n  read_bytes(buffer, limit);\n}\n";

Settled settle_among(std::vector<Neighbour> neighbours) {
  return settle_absent_file({kBefore, "", kAfter}, {"", std::move(neighbours), true});
}

TEST(MovedCode, IsFollowedToTheOneFileThatHasIt) {
  const Settled settled = settle_among({{"a.c", "other\n"}, {"b.c", std::string(kBefore)}});
  EXPECT_EQ(how_of(settled), "moved code");
  EXPECT_EQ(settled.neighbours, (std::map<std::string, std::string>{{"b.c", std::string(kAfter)}}));
}

TEST(MovedCode, IsNeitherGuessedNorLeftOut) {
  const std::string text(kBefore);
  EXPECT_EQ(settle_among({{"a.c", text}, {"b.c", text}}).open_hunks, 1);
  EXPECT_EQ(settle_among({{"a.c", "int parse_header() {\n  read_all();\n}\n"}}).open_hunks, 1);
  EXPECT_EQ(settle_among({{"a.c", text, "", true}}).open_hunks, 1);
}

TEST(MovedCode, IsNotALookalikeThatTrunkHasToo) {
  const Settled settled = settle_among({{"a.c", std::string(kBefore), std::string(kBefore)}});
  EXPECT_EQ(how_of(settled), "absent file left out");
  EXPECT_TRUE(settled.neighbours.empty());
}

TEST(Strategies, KeepALastLineWithoutItsBreak) {
  const Settled settled = settle_file({"a\nb", "x\nb", "a\nc"},
                                      {{}, {"", Versions{"a\nb\n", "x\nb\n", "a\nc\n"}}, {}}, {});
  EXPECT_EQ(settled.text, "x\nc");
}

TEST(Strategies, NeverLoseAnAddedLineWithoutNamingTheLoss) {
  std::mt19937 random(1);
  int settled_count = 0;
  for (int round = 0; round < 500; ++round) {
    std::string base;
    std::string ours;
    std::string theirs;
    std::vector<std::string> added;
    for (int line = 0; line < 6; ++line) {
      const std::string indent(random() % 2 * 2, ' ');
      const std::string text = indent + "statement" + std::to_string(line) + "();\n";
      base += text;
      if (random() % 3 != 0) ours += text;
      if (random() % 6 == 0) ours += "own" + std::to_string(line) + "\n";
      if (random() % 5 != 0) theirs += text;
      if (random() % 4 == 0)
        theirs += indent + added.emplace_back("fix" + std::to_string(line) + "\n");
    }
    const Settled settled = settle_hunk({base, ours, theirs}, {"", {}, true}, "end\n");
    if (settled.open_hunks != 0 || settled.leaves_out()) continue;
    ++settled_count;
    for (const std::string& line : added) EXPECT_EQ(has_text(settled.text, line), true) << round;
    for (const std::string_view line : lines_of(ours)) {
      EXPECT_TRUE(!line.starts_with("own") || has_text(settled.text, line)) << round;
    }
  }
  EXPECT_GT(settled_count, 100);
}

TEST(Difference, HoldsWhatOnlyOneDiffHas) {
  EXPECT_EQ(difference_of({"-old", "+new", "+lost"}, {"-older", "+new", "-same", "+same"}),
            (SignedLines{"--old", "-+lost", "+-older"}));
}

}  // namespace
}  // namespace regraft::adapt
