#include "triage/excerpt.hpp"

#include <gtest/gtest.h>

#include "base/text.hpp"

namespace regraft::triage {
namespace {

std::string many_lines(const std::string& start) {
  std::string text;
  for (int n = 0; n < 30; ++n) text += start + " " + std::to_string(n) + "\n";
  return text;
}

TEST(Excerpt, ABuildsErrorIsNotLostAmongItsWarnings) {
  EXPECT_EQ(error_excerpt(many_lines("a.c:1: warning: unused 'error:' near") +
                          many_lines("   7 | throw Error(FAILED);") +
                          "b.c:9: error: no x\n    9 | x();\n" + many_lines("compiling")),
            "b.c:9: error: no x\n    9 | x();");
  EXPECT_EQ(error_excerpt("CMake Error at a.txt:3 (message):\n  No CUDA.\n-- Stopped\n"),
            "CMake Error at a.txt:3 (message):\n  No CUDA.");
}

TEST(Excerpt, AStepThatMakeCallsFailedSpeaksForItself) {
  const std::string log = many_lines("cc") + "curl: (6) no host\nmake: *** [data] Error 6\n";
  EXPECT_TRUE(contains(error_excerpt(log + many_lines("cc")), "curl: (6) no host\nmake: ***"));
}

TEST(Excerpt, AMessageKeepsItsFirstLineAndItsErrors) {
  EXPECT_EQ(
      message_excerpt(
          "failed\n" + many_lines("    source") + ">   f()\nE   wrong\n" + many_lines("locals"), 3),
      "failed\n[...]\n>   f()\nE   wrong\n[...]");
  EXPECT_EQ(message_excerpt("exit status 1\n" + many_lines("step"), 4),
            "exit status 1\nstep 0\n[...]\nstep 28\nstep 29");
  EXPECT_EQ(message_excerpt("one\n\ntwo\n", 5), "one\ntwo");
  EXPECT_EQ(message_excerpt("", 5), "");
}

}  // namespace
}  // namespace regraft::triage
