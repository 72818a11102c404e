#include "flow/bisect/bisect.hpp"

#include "flow/fixture.hpp"

namespace regraft::flow {
namespace {

// The test b fails from the fourth of six commits on.
class Bisect : public FlowTest {
 protected:
  Bisect() {
    for (int step = 0; step < 6; ++step) line_.push_back(commit(std::to_string(step), {}));
    for (int step = 3; step < 6; ++step) farm_.code[line_[step]].failing = {"b"};
  }

  Bisection search(const std::string& test) {
    return bisect(clone_, store_, farm_, {}, {test, root_, line_.back()});
  }

  std::vector<CommitId> line_;
};

TEST_F(Bisect, FindsTheFirstBadCommitThoughARunnerIsLost) {
  farm_.lost = {"d0"};
  EXPECT_EQ(search("b").culprit, line_[3]);
}

TEST_F(Bisect, BlamesNoOneCommitWhereABrokenBuildHidesIt) {
  farm_.code[line_[2]].builds = false;
  const Bisection result = search("b");
  EXPECT_EQ(result.culprit, std::nullopt);
  EXPECT_EQ(result.candidates, (std::vector{line_[2], line_[3]}));
}

TEST_F(Bisect, TellsATestThatPassesFromOneThatDoesNotExist) {
  EXPECT_TRUE(search("a").candidates.empty());
  EXPECT_TRUE(refused([&] { return search("Misspelt"); }, "it has no such test"));
}

}  // namespace
}  // namespace regraft::flow
