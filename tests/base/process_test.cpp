#include <gtest/gtest.h>

#include <csignal>

#include "base/capture.hpp"
#include "base/files.hpp"
#include "support/errors.hpp"

namespace regraft {
namespace {

ProcessSpec shell_spec(const std::string& script) { return {.argv = {"sh", "-c", script}}; }

TEST(Capture, KeepsStreamsApartAndNeverDeadlocks) {
  const std::string input(3'000'000, 'x');
  const Captured captured = capture(shell_spec("cat; echo bad >&2; exit 3"), {.input = input});
  EXPECT_EQ(captured.output, input);
  EXPECT_EQ(captured.errors, "bad\n");
  EXPECT_EQ(captured.exit.describe(), "exit status 3");
}

TEST(Capture, QuotedWordsStayData) {
  const std::string word = "-a b'$(echo no)`x`\"\n*";
  EXPECT_EQ(capture(shell_spec(shell_join({"printf", "%s", word}))).output, word);
}

TEST(Capture, GivesOnlyTheEnvironmentAsked) {
  EXPECT_EQ(capture({.argv = {"env"}, .environment = Environment{{"A", "1"}}}).output, "A=1\n");
}

TEST(Capture, TellsASignalFromAStatus) {
  EXPECT_EQ(capture(shell_spec("kill -KILL $$")).exit.signal, SIGKILL);
  EXPECT_THROW(std::ignore = capture({.argv = {"no-such-program"}}), Error);
}

TEST(Capture, StopsAtItsLimits) {
  const Captured captured = capture(shell_spec("sleep 600"), {.timeout = Duration(20)});
  EXPECT_TRUE(captured.timed_out);
  EXPECT_FALSE(captured.ok());
  EXPECT_THROW(std::ignore = capture({.argv = {"yes"}}, {.max_bytes = 1000}), Error);

  const Cancel parent;
  parent.request();
  EXPECT_THROW(std::ignore = capture(shell_spec("sleep 600"), {.cancel = parent.child()}), Error);
}

TEST(Process, TakesItsDescendantsAlong) {
  Process process(shell_spec("(trap '' TERM; echo ready; sleep 600) & wait"));
  std::string output;
  ASSERT_TRUE(process.output().read_some(output));
  EXPECT_EQ(process.stop().signal, SIGTERM);
  EXPECT_FALSE(process.output().read_some(output));  // Nobody holds the pipe any more.
}

TEST(Files, ReadWithinALimit) {
  const TempDir folder;
  const Path file = folder.path() / "a/b.txt";
  write_file(file, "12345");
  EXPECT_EQ(read_file(file, 5), "12345");
  EXPECT_TRUE(refused([&] { return read_file(file, 4); }, "b.txt is larger than the limit"));
  EXPECT_TRUE(refused([] { return read_file("/dev/zero", 4); }, "larger than the limit"));
  EXPECT_TRUE(refused([&] { return read_file(folder.path(), 4); }, "is a folder"));
}

TEST(Files, ALockHasOneHolder) {
  const TempDir folder;
  const Path file = folder.path() / "lock";
  {
    const FileLock held = FileLock::acquire(file);
    EXPECT_FALSE(FileLock::try_acquire(file));
  }
  EXPECT_TRUE(FileLock::try_acquire(file));
}

}  // namespace
}  // namespace regraft
