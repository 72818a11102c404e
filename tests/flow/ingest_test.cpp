#include "flow/ingest/ingest.hpp"

#include "flow/fixture.hpp"
#include "flow/upkeep/upkeep.hpp"
#include "flow/verify/verify.hpp"

namespace regraft::flow {
namespace {

constexpr const char* kFailingReport = R"(<testsuite><testcase name="a"/>
<testcase name="b"><failure message="expected 1, got 2"/></testcase></testsuite>)";

class Ingest : public FlowTest {
 protected:
  // As the service does, with no repository.
  Ingestion upload(const std::string& commit, const std::string& bytes,
                   const std::string& key = "") {
    return ingest(nullptr, store_, {},
                  {.commit = commit, .platform = "cpu", .repo = clone_.name, .key = key},
                  Upload{"report", bytes});
  }
};

TEST_F(Ingest, ARepeatedKeyIsStoredOnce) {
  const ImportedRun first = upload(root_, kFailingReport, "job-1").stored;
  EXPECT_EQ(std::pair(first.passed, first.failed), std::pair(1, 1));
  const ImportedRun again = upload(root_, kFailingReport, "job-1").stored;
  EXPECT_TRUE(again.repeated);
  EXPECT_EQ(again.run, first.run);
}

TEST_F(Ingest, ItsFailuresCanBeRerunOnBothSides) {
  const CommitId head = commit("Change", {{"a.c", "two\n"}});
  farm_.code[head].failing = {"b"};
  const Verification rerun =
      verify(clone_, store_, farm_, {},
             {.head = head, .failed_in = upload(head, kFailingReport).stored.run});
  EXPECT_EQ(rerun.conclusion, Conclusion::kRegression);
  EXPECT_EQ(rerun.counts()[Verdict::kPassed], 0);
}

TEST_F(Ingest, ARefusalLeavesNothingToBackUp) {
  EXPECT_TRUE(refused([&] { return upload("HEAD", kFailingReport); }, "not a full commit id"));
  EXPECT_TRUE(refused([&] { return upload(root_, "<testsuite/>"); }, "nothing to record"));
  EXPECT_TRUE(refused([&] { return back_up(store_, folder_.path() / "copy"); }, "no database"));
}

}  // namespace
}  // namespace regraft::flow
