// Listing a suite and running parts of it, with each real framework.
#include <fmt/core.h>

#include "worker/suite/groups.hpp"
#include "worker/suite_fixture.hpp"

namespace regraft::worker {
namespace {

using Parts = SuiteFixture;

// This program is also the GoogleTest suite that is split.
TEST(Sample, One) { EXPECT_NE(environment_variable("SAMPLE_FAILS"), "One"); }
TEST(Sample, Two) { EXPECT_NE(environment_variable("SAMPLE_FAILS"), "Two"); }
TEST(Sample, DISABLED_Three) { FAIL(); }

TEST(Groups, JoinTiesNamesakesAndIdsThatVaryAlike) {
  const TestGroups wanted = {{"a", "c", "d"}, {"b"}, {"p[0x1234567]", "p[0x7654321]"}};
  EXPECT_EQ(groups_of({{"a", {"x"}},
                       {"b"},
                       {"c", {"y"}},
                       {"p[0x1234567]"},
                       {"b"},
                       {"d", {"y", "x"}},
                       {"p[0x7654321]"}}),
            wanted);
}

TEST_F(Parts, OfACommandAreWhatItsListPrints) {
  suite.run = R"(echo '<testsuite><testcase name="a"/><testcase name="unlisted"><failure/>)"
              R"(</testcase></testsuite>' >"$REGRAFT_REPORT")";
  EXPECT_EQ(listed(), "it has no `list` command");
  suite.list = R"(echo warning >&2; printf 'a\r\n\nb\na\n')";
  EXPECT_EQ(listed(), "a b");
  EXPECT_EQ(ran({"a", "b"}), "a=passed b=absent unlisted=failed");
  suite.list = "echo a; exit 3";
  EXPECT_EQ(listed(), "listing its tests ended with exit status 3");
  suite.list = "true";
  EXPECT_EQ(listed(), "it lists no test");
}

TEST_F(Parts, OfGoogleTestKeepToItsFilterAndFindEveryProgram) {
  for (const char* name : {"a", "b"})
    std::filesystem::create_symlink(std::filesystem::read_symlink("/proc/self/exe"),
                                    tree.root() / name);
  suite.kind = config::SuiteKind::kGtest;
  suite.env = {{"GTEST_FILTER", "Sample.*"}, {"SAMPLE_FAILS", "One"}};
  suite.run = "./a --gtest_filter='Sample.*Two:Sample.DIS*'";
  EXPECT_EQ(listed(), "Sample.Two Sample.DISABLED_Three");
  EXPECT_EQ(ran({"Sample.DISABLED_Three"}), "Sample.DISABLED_Three=skipped");

  suite.run = "./a >/dev/null && (cd . && ./b)";
  EXPECT_EQ(listed(), "Sample.One Sample.Two Sample.DISABLED_Three");
  EXPECT_EQ(ran({"Sample.One"}), "Sample.One (same name, in b)=failed Sample.One=failed");

  Ids many = {"Sample.Two"};  // More than a variable holds.
  while (many.size() < 1500) many.push_back(fmt::format("Other.{:x>100}", many.size()));
  const Batch batch = batch_of(many);
  EXPECT_EQ(batch.results.size(), 2U);
  EXPECT_EQ(batch.absent.size(), 1499U);
  EXPECT_TRUE(batch.exit.ok()) << "Sample.One ran too";

  suite.run = "./a --gtest_filter=Sample.Two && ./b";
  EXPECT_EQ(listed(), "its `run` selects tests in a way that would repeat Sample.Two");
  write({{"drops.sh", "./a \"$@\"; ./b"}, {"hides.sh", "./a \"$@\"; ./b >log; true"}});
  write({{"twice.sh", R"(set -e; ./a "$@"; ./b "$@")"}});
  suite.run = "sh twice.sh";
  EXPECT_TRUE(listed().starts_with("two programs of its script have a test Sample."));
  suite.run = "sh drops.sh";
  EXPECT_EQ(listed(), "its `run` starts the tests when asked to list them");
  suite.run = "sh hides.sh";
  EXPECT_EQ(listed(), "one of its programs ran its tests when asked to list them");
}

TEST_F(Parts, OfCtestKeepFixturesAndDependenciesTogether) {
  NEED(succeeds("ctest --version"), "ctest");
  std::string file;
  for (const char* name : {"up", "uses", "alone", "first", "second", "off", "slow", "down"})
    file += fmt::format("add_test({} true)\n", name);
  write({{"CTestTestfile.cmake", file + R"(set_tests_properties(up PROPERTIES FIXTURES_SETUP db)
set_tests_properties(uses PROPERTIES FIXTURES_REQUIRED db)
set_tests_properties(down PROPERTIES FIXTURES_CLEANUP db)
set_tests_properties(second PROPERTIES DEPENDS first)
set_tests_properties(off PROPERTIES DISABLED 1)
add_test(lost no-such-program))"}});
  suite.kind = config::SuiteKind::kCtest;
  suite.run = "ctest -E slow";
  EXPECT_EQ(listed(), "up+uses+down alone first+second off lost");
  EXPECT_EQ(ran({"up", "uses", "down", "lost"}), "down=passed lost=failed up=passed uses=passed");
  EXPECT_EQ(ran({"off"}), "off=skipped");
  suite.run = "ctest -E '[^e]$' && ctest -E '[^w]$'";
  EXPECT_EQ(listed(), "alone slow");
  suite.run = "ctest -I 3,4";  // It counts among those that a pattern leaves.
  EXPECT_EQ(listed(), "alone is listed, and then cannot be selected by that id");
  suite.run = "ctest -R alone && ctest -R slow";
  EXPECT_EQ(listed(), "its `run` selects tests in a way that would repeat alone");
}

TEST_F(Parts, OfCtestMayBeLongerThanAPattern) {
  NEED(succeeds("ctest --version"), "ctest");
  Ids names;
  std::string file;
  while (names.size() < 40) {
    names.push_back(fmt::format("t{:x>1000}", names.size()));
    file += fmt::format("add_test({} true)\n", names.back());
  }
  file += fmt::format("set_tests_properties({} PROPERTIES FIXTURES_SETUP f)\n", names.front());
  file += fmt::format("set_tests_properties({} PROPERTIES FIXTURES_REQUIRED f)\n", names.back());
  write({{"CTestTestfile.cmake", file}});
  suite.kind = config::SuiteKind::kCtest;
  suite.run = "ctest";
  Ids once;
  for (const TestResult& result : batch_of(names).results) once.push_back(result.id);
  EXPECT_TRUE(std::ranges::is_permutation(once, names)) << once.size();
}

class PytestParts : public SuiteFixture {
 protected:
  void SetUp() override {
    suite.kind = config::SuiteKind::kPytest;
    suite.env = {{"PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1"}};
    NEED(succeeds(python + " -c 'import xdist'"), "pytest and xdist");
  }

  std::string python = environment_variable("PYTHON").value_or("/usr/bin/python3");
  std::string pytest = python + " -m pytest -p no:cacheprovider";
};

TEST_F(PytestParts, TakeInBrokenModulesAndIdsThatVary) {
  write({{"test_broken.py", "import no_such_module"},
         {"test_idle.py", "import pytest\npytest.importorskip('no_such_module')"},
         {"test_m.py", R"(import pytest, uuid
def test_a(): open("ran", "w")
def test_slow(): pass
@pytest.mark.parametrize("x", [str(uuid.uuid4()), str(uuid.uuid4())])
def test_v(x): pass
)"}});
  suite.run = pytest + " test_broken.py test_idle.py && " + pytest + " -k 'not slow' test_m.py";
  const TestListing listing = list_suite(suite, tree, shell, sink);
  ASSERT_EQ(listing.groups.size(), 4U) << listing.unsplittable;
  EXPECT_FALSE(std::filesystem::exists(tree.root() / "ran"));
  EXPECT_EQ(listing.groups[0], Ids{"test_m.test_a"});
  Ids varying = listing.groups[1];
  std::ranges::sort(varying);
  EXPECT_EQ(ran(varying), varying.at(0) + "=passed " + varying.at(1) + "=passed");
  // A module that was listed as broken and now imports has tests that nobody was given.
  EXPECT_EQ(ran({listing.groups[2].at(0), listing.groups[3].at(0), "test_m"}),
            "test_broken=failed test_idle=skipped test_m=not run");
}

TEST_F(PytestParts, AreRefusedWhereAnIdIsRandom) {
  write({{"test_m.py", R"(import os, pytest
def test_a(): pass
@pytest.mark.parametrize("x", [os.getpid()])
def test_v(x): pass
)"}});
  suite.run = pytest;
  EXPECT_TRUE(listed().ends_with("is listed, and then cannot be selected by that id"));
}

TEST_F(PytestParts, HaveTheIdsAndGroupsOfXdist) {
  write({{"test_m.py", R"(import pytest
@pytest.mark.xdist_group("g")
def test_a(): pass
def test_b(): pass
@pytest.mark.xdist_group("g")
def test_c(): pass
)"}});
  suite.run = pytest + " -p xdist.plugin -n 1 --dist loadgroup";
  EXPECT_EQ(listed(), "test_m.test_a@g+test_m.test_c@g test_m.test_b");
}

}  // namespace
}  // namespace regraft::worker
