#include "flow/backport/deliver.hpp"
#include "flow/backport/resolve.hpp"
#include "flow/fake_forge.hpp"
#include "flow/fixture.hpp"
#include "flow/missing/missing.hpp"
#include "flow/status/status.hpp"
#include "report/command.hpp"

namespace regraft::flow {
namespace {

// The branches v1 and v2 fork at the root, and `main` then gets a fix.
class Backporting : public FlowTest {
 protected:
  Backporting() {
    for (const char* name : {"v1", "v2"}) git({"branch", name, root_});
    git({"push", "origin", "v1", "v2"});
  }

  std::vector<BackportResult> ask(const std::vector<std::string>& targets,
                                  const Delivery& delivery = {}) {
    return backport(clone_, store_, {{fix_}, targets}, delivery);
  }

  // As `backport --push` does.
  Delivery everything() { return {.verify = {{farm_}}, .publish = {{forge_}}, .keep_going = true}; }

  CommitId commit_on(const std::string& branch, const std::map<std::string, std::string>& files) {
    git({"switch", branch});
    CommitId id = commit("Local work", files);
    git({"switch", "main"});
    return id;
  }

  CommitId on_origin(const std::string& branch) {
    return CommitId(git({"ls-remote", "origin", branch}).substr(0, root_.hex().size()));
  }

  CommitId fix_ = commit("Fix", {{"a.c", "fixed\n"}});
  FakeForge forge_;
};

TEST_F(Backporting, EachTargetGetsItsOwnVerdictAndPullRequest) {
  commit_on("v2", {{"b.c", "local\n"}});
  git({"push", "origin", "v2"});
  Delivery delivery = everything();
  delivery.on_picked = [&](const auto& picked) {
    farm_.code[picked[1].backport.commit].failing = {"b"};
  };
  const auto results = ask({"v1", "v2"}, delivery);
  EXPECT_EQ(results.at(0).verification.value().conclusion, Conclusion::kPassed);
  EXPECT_EQ(results.at(1).verification.value().conclusion, Conclusion::kRegression);
  for (const BackportResult& result : results) {
    EXPECT_EQ(on_origin(result.backport.branch), result.backport.commit);
    EXPECT_EQ(forge_.pulls.at(result.publication.value().number - 1).base_branch,
              result.backport.onto);
  }
  EXPECT_EQ(forge_.statuses["regraft"],
            std::pair(results[1].backport.commit, CommitStatus::State::kFailure));
}

TEST_F(Backporting, NothingIsDoneTwiceThoughRepliesAreLost) {
  forge_.loses_replies = true;
  const BackportResult first = ask({"v1"}, everything()).at(0);
  const BackportResult again = ask({"v1"}, everything()).at(0);
  EXPECT_FALSE(first.publish_error || again.publish_error);
  EXPECT_EQ(again.backport.commit, first.backport.commit);
  EXPECT_EQ(forge_.pulls.size(), 1U);
  EXPECT_EQ(forge_.posted.size(), 1U);
}

TEST_F(Backporting, WithoutVerifyingItLeasesNoRunnerAndSetsNoStatus) {
  EXPECT_TRUE(ask({"v1"}, {.publish = {{forge_}}}).at(0).publication);
  EXPECT_EQ(farm_.leases(), 0);
  EXPECT_TRUE(forge_.statuses.empty());
}

TEST_F(Backporting, ANarrowedRunSetsNoStatus) {
  Delivery delivery = everything();
  delivery.verify->how.tests = {"a"};
  EXPECT_EQ(ask({"v1"}, delivery).at(0).verification.value().conclusion, Conclusion::kPassed);
  EXPECT_TRUE(forge_.statuses.empty());
  EXPECT_EQ(forge_.posted.size(), 1U);
}

TEST_F(Backporting, AFailureToPublishKeepsItsTypeOrSparesTheOtherTargets) {
  forge_.throttled_branch = "v1";
  EXPECT_THROW(ask({"v1"}, {.publish = {{forge_}}}), forge::RateLimited);
  const auto results = ask({"v1", "v2"}, everything());
  EXPECT_TRUE(results.at(0).publish_error);
  EXPECT_TRUE(results.at(1).publication);
}

TEST_F(Backporting, SomebodysCommitsOnTheRemoteGetNeitherOverwrittenNorOurVerdict) {
  const std::string branch = ask({"v1"}).at(0).backport.branch;
  const CommitId theirs = commit_on("v2", {{"b.c", "theirs\n"}});
  git({"push", "origin", theirs + ":refs/heads/" + branch});
  EXPECT_FALSE(ask({"v1"}, everything()).at(0).publication.value().holds_pick);
  EXPECT_EQ(on_origin(branch), theirs);
  EXPECT_TRUE(forge_.statuses.empty());
}

TEST_F(Backporting, UnpushedCommitsOfTheTargetAreNotPublished) {
  commit_on("v1", {{"b.c", "secret\n"}});
  const BackportResult result = ask({"v1"}, everything()).at(0);
  EXPECT_TRUE(contains(result.publish_error.value().what(), "push those first"));
  EXPECT_TRUE(on_origin(result.backport.branch).empty());
}

TEST_F(Backporting, BadInputMakesNoBranchAndNoDatabase) {
  EXPECT_TRUE(refused([&] { return ask({"v1", "v9"}); }, "unknown branch 'v9'"));
  EXPECT_TRUE(repository_->refs({"refs/heads/backport"}).empty());
  EXPECT_EQ(store_.find(), nullptr);
}

TEST_F(Backporting, TheSuggestedNamesResolveTheSameChange) {
  const CommitId second = commit("Fix more (#7)", {{"c.c", "more\n"}});
  commit_on("v1", {{"a.c", "clash\n"}, {"c.c", "clash\n"}});
  const std::vector<std::vector<std::string>> namings = {
      {fix_}, {"#7"}, {root_ + ".." + second}, {"#7", fix_}};
  for (const auto& changes : namings) {
    const Backport asked = pick_backports(clone_, store_, {changes, {"v1"}}).at(0);
    ASSERT_EQ(asked.status, BackportStatus::kConflict);
    const auto names = report::names_of_change(asked.change, asked.sources);
    EXPECT_EQ(pick_backports(clone_, store_, {names, {"v1"}}).at(0).id, asked.id) << names[0];
  }
}

TEST_F(Backporting, AResolvedConflictIsMissingUntilItsSquashLands) {
  commit_on("v1", {{"a.c", "clash\n"}});
  const Path work_tree = start_resolving(clone_, store_, {{fix_}, {"v1"}}).work_tree.value();
  write_file(work_tree / "a.c", "clash, fixed\n");
  repository_->run({"add", "a.c"}, {.directory = work_tree});
  const Resolving resolved =
      continue_resolving(clone_, store_, find_resolve_state(*repository_, ""), Settle::kResolved);
  EXPECT_EQ(repository_->read_file(resolved.backport.commit, "a.c"), "clash, fixed\n");
  EXPECT_FALSE(std::filesystem::exists(work_tree));
  EXPECT_EQ(find_missing(clone_, store_, {"v1"}).rows.at(0).commit.id, fix_);

  commit_on("v1", {{"a.c", "clash, fixed\n"}});
  EXPECT_TRUE(find_missing(clone_, store_, {"v1"}).rows.empty());
  const auto recorded = backport_status(clone_, store_, {});
  ASSERT_EQ(recorded.size(), 1U);
  EXPECT_EQ(recorded[0].backport.status, BackportStatus::kLanded);
}

TEST_F(Backporting, AMarkStandsInForTheCommitUntilItIsCleared) {
  EXPECT_EQ(mark_changes(clone_, store_, {{fix_}, {"v1"}, "", Mark::kPresent}).size(), 1U);
  EXPECT_EQ(ask({"v1"}).at(0).backport.present.at(0).matched_by, MatchKind::kMark);
  EXPECT_EQ(mark_changes(clone_, store_, {{fix_}, {"v1"}}).size(), 1U);
  EXPECT_EQ(ask({"v1"}).at(0).backport.status, BackportStatus::kPicked);
}

}  // namespace
}  // namespace regraft::flow
