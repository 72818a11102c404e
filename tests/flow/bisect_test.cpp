#include "flow/bisect/bisect.hpp"

#include "flow/fixture.hpp"

namespace regraft::flow {
namespace {

// Fragile fails from the fourth of six commits on.
class Bisect : public FlowTest {
 protected:
  Bisect() {
    for (int step = 0; step < 6; ++step) line_.push_back(commit(std::to_string(step), {}));
    pool_.failing = {line_.begin() + 3, line_.end()};
  }

  Bisection search(const std::string& test) {
    return bisect(clone_, store_, pool_, {}, {test, root_, line_.back()});
  }

  std::vector<CommitId> line_;
};

TEST_F(Bisect, FindsTheFirstBadCommitThoughARunnerIsLost) {
  pool_.dying = {"first"};
  EXPECT_EQ(search("Fragile").culprit, line_[3]);
}

TEST_F(Bisect, BlamesNoOneCommitWhereABrokenBuildHidesIt) {
  pool_.unbuildable = {line_[2]};
  const Bisection result = search("Fragile");
  EXPECT_EQ(result.culprit, std::nullopt);
  EXPECT_EQ(result.candidates, (std::vector{line_[2], line_[3]}));
}

TEST_F(Bisect, TellsATestThatPassesFromOneThatDoesNotExist) {
  EXPECT_TRUE(search("Steady").candidates.empty());
  EXPECT_TRUE(refused([&] { return search("Misspelt"); }, "it has no such test"));
}

}  // namespace
}  // namespace regraft::flow
