// What the use cases are tested on: a real repository with an `origin`, and a real database.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <string>

#include "base/text.hpp"
#include "flow/clone/clone.hpp"
#include "flow/fake_farm.hpp"
#include "store/open.hpp"
#include "support/errors.hpp"

namespace regraft::flow {

inline constexpr const char* kProject = R"(
[platform.cpu]
[suite.unit]
kind = "command"
run = "unused"
)";

// `main` starts with one commit, `root_`, which holds kProject.
class FlowTest : public testing::Test {
 protected:
  // Commits these files on the current branch.
  CommitId commit(const std::string& subject, const std::map<std::string, std::string>& files) {
    for (const auto& [name, text] : files) write_file(*repository_->work_tree() / name, text);
    git({"add", "--all"});
    git({"commit", "--allow-empty", "-m", subject});
    return repository_->resolve("HEAD");
  }

  std::string git(const git::Args& args) { return std::string(trim(repository_->run(args))); }

  TempDir folder_;
  std::unique_ptr<git::Repository> repository_ = create(folder_.path());
  Progress quiet_;
  Clone clone_{*repository_, "example/project", quiet_};
  store::LazyDatabase store_{folder_.path() / "regraft.db"};
  FakeFarm farm_;
  CommitId root_ = commit("Start", {{".regraft.toml", kProject}, {"a.c", "one\n"}});

 private:
  static std::unique_ptr<git::Repository> create(const Path& folder) {
    EXPECT_EQ(setenv("GIT_CONFIG_GLOBAL", "/dev/null", 1), 0);  // Such as signing every commit.
    EXPECT_TRUE(capture({.argv = {"git", "init", "--bare", folder / "origin"}}).ok());
    EXPECT_TRUE(capture({.argv = {"git", "init", "-b", "main", folder / "work"}}).ok());
    auto repository = git::Repository::open(folder / "work");
    repository->run({"config", "user.name", "Ann"});
    repository->run({"config", "user.email", "ann@example.org"});
    repository->run({"remote", "add", "origin", folder / "origin"});
    return repository->reopen();
  }
};

}  // namespace regraft::flow
