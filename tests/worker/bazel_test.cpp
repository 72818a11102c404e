#include <fmt/core.h>
#include <sys/prctl.h>

#include <tuple>
#include <utility>

#include "base/capture.hpp"
#include "base/error.hpp"
#include "results/output_index.hpp"
#include "runner/bazel_command.hpp"
#include "runner/reproduce.hpp"
#include "worker/suite/bazel_results.hpp"
#include "worker/suite_fixture.hpp"

namespace regraft::worker {
namespace {

std::string narrowed(const std::string& run) {
  const config::Suite suite{.name = "s", .run = run};
  return replace_all(
      runner::bazel_command(suite, [](std::size_t) { return std::vector<std::string>(); }, {"//t"}),
      "--nocache_test_results", "OURS");
}

TEST(BazelCommand, ReplacesPatternsAndKeepsOptions) {
  const std::pair<const char*, const char*> cases[] = {
      {"bazel test //...", "bazel test OURS //t"},
      {"cd x && ./bazelisk --batch test -c opt -k xla/... --platforms //p:q :a 2>&1 | tee log",
       "cd x && ./bazelisk --batch test -c opt -k --platforms //p:q 2>&1 OURS //t | tee log"},
      {"bazel build //a && bazel test --config cuda -- //a/... -//a:b $MORE",
       "bazel build //a && bazel test --config cuda OURS //t"},
      {"bazel test $FLAGS -- //a", "bazel test $FLAGS OURS -- //a"},
      {"bazel test //a && bazel test -c dbg //b",
       "bazel test //a OURS && bazel test -c dbg //b OURS"},
      {"ci/test.sh", "ci/test.sh OURS"}};
  for (const auto& [run, wanted] : cases) EXPECT_EQ(narrowed(run), wanted);
}

TEST(BazelCommand, FiltersOnlyByGoogleTestsNames) {
  EXPECT_EQ(runner::bazel_filter({"//a:t::S.x", "//b:t::P/S.y/0"}), "--test_filter=S.x:P/S.y/0");
  EXPECT_EQ(runner::bazel_filter({"//a:t::S.x", "//b:t"}), "");
  EXPECT_EQ(runner::bazel_filter({"//a:t::org.Class.method"}), "");
}

TEST(BazelCommand, ReproducesOneCaseUnderItsWrapper) {
  const config::Suite suite{.name = "s",
                            .kind = config::SuiteKind::kBazel,
                            .run = "bazel test //...",
                            .env = {{"A", "1"}, {"TEST_TMPDIR", "/out"}},
                            .wrapper = "valgrind -q"};
  const config::Platform platform{.name = "p", .env = {{"B", "2"}}};
  const std::string line = runner::reproduce_test({CommitId("1")}, platform, suite, "//a:t::S.x");
  EXPECT_TRUE(line.ends_with(
      "&& bazel test --nocache_test_results --test_env=A --test_env=B '--run_under=valgrind -q' "
      "--test_output=errors --test_env=REGRAFT_PLATFORM --test_filter=S.x //a:t)"))
      << line;
}

// A report's path stands for its content.
results::BazelAttempt attempt(const char* status, const std::string& cases, int number = 1) {
  return {.number = number, .status = status, .report = "<testsuite>" + cases + "</testsuite>"};
}

std::string summed_up(std::vector<results::BazelAttempt> attempts, BazelReading reading = {}) {
  reading.read = [](const std::string& path) {
    return path.empty() ? std::nullopt : std::optional(path);
  };
  results::Places places;
  std::vector<TestResult> found;
  try {
    add_bazel_results("//a:t", {.summed_up = true, .attempts = std::move(attempts)}, reading,
                      places, found);
  } catch (const Error& error) {
    return error.what();
  }
  places.tell_apart(found);
  std::vector<std::string> words;
  for (const TestResult& result : found)
    words.push_back(fmt::format("{}={}", result.id, name_of(result.outcome)));
  return replace_all(join(words, " "), "//a:", "");
}

TEST(BazelResults, PassOnlyWhatRanHereAndPassed) {
  const std::string good = R"(<testcase name="x"/>)";
  const std::string bad = R"(<testcase name="x"><failure/></testcase>)";
  const std::string idle = R"(<testcase name="x"><skipped/></testcase>)";
  const std::string stand_in = R"(<testcase name="a/t"/>)";
  EXPECT_EQ(summed_up({attempt("FAILED", bad), attempt("PASSED", good, 2)}),
            "t::x=failed t::x=passed");
  EXPECT_EQ(summed_up({attempt("FAILED", good)}), "t=failed t::x=passed");
  EXPECT_EQ(summed_up({attempt("TIMEOUT", bad)}), "t=failed t::x=failed");
  EXPECT_EQ(summed_up({attempt("FAILED", stand_in), attempt("PASSED", stand_in)}), "t=failed");
  EXPECT_EQ(summed_up({attempt("FAILED", stand_in), attempt("PASSED", stand_in, 2)}),
            "t=failed t=passed");
  EXPECT_EQ(summed_up({attempt("PASSED", "")}), "t=skipped");
  EXPECT_EQ(summed_up({attempt("PASSED", idle)}, {.asked = {"//a:t"}}), "t=skipped t::x=skipped");
  EXPECT_EQ(summed_up({attempt("FAILED", stand_in)}, {.asked = {"//a:t::x"}}),
            "t=failed t::x=failed");
  EXPECT_EQ(summed_up({attempt("FAILED", stand_in)}, {.asked = {"//a:t::x"}, .is_filtered = true}),
            "t=failed");
  EXPECT_EQ(summed_up({{.status = "PASSED"}}), "//a:t left no test.xml on this machine");
  EXPECT_EQ(summed_up({{.status = "PASSED", .cached = true}}),
            "Bazel took the result of //a:t from a cache");
  EXPECT_EQ(summed_up({{.status = "PASSED", .remote = true}}, {.holds_gpu = true}),
            "Bazel ran //a:t remotely, and not on this GPU");
}

TEST(BazelEvents, TellOfCachesAndOfAnEarlyEnd) {
  const results::BazelEvents events = results::read_bazel_events(
      R"({"id":{"testResult":{"label":"//a:t"}},"testResult":{"executionInfo":{"cachedRemotely":true},)"
      R"("testActionOutput":[{"name":"test.xml","uri":"file:///a%20b/test.xml"}]}})"
      "\n"
      R"({"id":{"buildFinished":{}},"fini)");
  EXPECT_TRUE(events.targets.at("//a:t").attempts.at(0).cached);
  EXPECT_EQ(events.targets.at("//a:t").attempts.at(0).report, "/a b/test.xml");
  EXPECT_EQ(events.problem, "Bazel did not finish");
  EXPECT_THROW(std::ignore = results::read_bazel_events("{\"id\":3\n"), Error);
}

// Of a command that found no target //b:t, printed `console`, and ended so.
std::string problem_after(const std::string& console, const std::string& exit) {
  return results::read_bazel_events(
             R"({"id":{"pattern":{}},"aborted":{"description":"no such target '//b:t': target 't' )"
             R"j(not declared in package 'b' defined by /w/b/BUILD (did you mean 'u'?)"}})j"
             "\n"
             R"({"id":{"progress":{}},"progress":{"stderr":")" +
             console + "\"}}\n" + R"({"id":{"buildFinished":{}},"finished":{"exitCode":)" + exit +
             "}}\n")
      .problem;
}

TEST(BazelEvents, TellABrokenPackageFromAnAbsentTarget) {
  const std::string failure = R"({"name":"BUILD_FAILURE","code":1})";
  for (const char* console :
       {"ERROR: /w/b/BUILD:1:1: name 'oops' is not defined",
        "(17:34:03) ERROR: /w/b/BUILD:2:1: syntax error at 'newline'",
        R"(ERROR: Traceback (most recent call last):\n\tFile \"/w/b/BUILD\", line 3, column 5)",
        "(17:34:03) ERROR: package contains errors: c"}) {
    EXPECT_EQ(first_line(problem_after(console, failure)), "Bazel could not load a package")
        << console;
  }
  for (const char* console :
       {"ERROR: Skipping '//b:t': no such target '//b:t' defined by /w/b/BUILD",
        "ERROR: /w/b/BUILD:2:12: Compiling b/u.cc failed: (Exit 1)", "DEBUG: /w/b/BUILD:1:6: hello",
        "ERROR: /w/c/BUILD:2:12: in cc_test rule //c:t: "}) {
    EXPECT_EQ(problem_after(console, failure), "") << console;
  }
}

TEST(BazelEvents, TellOfAnEndThatNoTargetAccountsFor) {
  EXPECT_EQ(problem_after("", R"({"name":"OOM_ERROR","code":33})"), "Bazel ended with OOM_ERROR");
  EXPECT_EQ(results::read_bazel_events(R"({"id":{"buildFinished":{}},"finished":{"exitCode":)"
                                       R"({"name":"BUILD_FAILURE","code":1}}})"
                                       "\n")
                .problem,
            "Bazel ended with BUILD_FAILURE");
}

// Its rule is its own, so that Bazel downloads nothing.
class RealBazel : public SuiteFixture {
 protected:
  void SetUp() override {
    const Path prefix =
        Path(environment_variable("REGRAFT_TOOLS").value_or("/opt/regraft-tools")) / "bazel";
    const std::vector<Path> installs = children_of(prefix / "share/bazel/install");
    NEED(!installs.empty(), "Bazel (./dev install servers)");
    std::filesystem::create_symlink(prefix / "bin/bazel-real", tree.root() / "bazel");
    write(
        {{"WORKSPACE", ""},
         {".bazelrc",
          fmt::format(
              "startup --install_base={} --output_user_root={}/out --server_javabase={}/lib/jvm\n",
              installs.front().native(), tree.folder().native(), prefix.native()) +
              "startup --host_jvm_args=-XX:TieredStopAtLevel=1 --host_jvm_args=-XX:+UseSerialGC\n"
              "startup --max_idle_secs=300\n"
              "common --noenable_bzlmod --experimental_repository_disable_download\n"
              "build --repo_env=BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN=1\n"},
         {"a/rule.bzl", R"(def _build(ctx):
    out = ctx.actions.declare_file(ctx.label.name)
    command = "sh -n {0} && install {0} {1}".format(ctx.file.src.path, out.path)
    ctx.actions.run_shell(inputs = [ctx.file.src], outputs = [out], command = command)
    return [DefaultInfo(executable = out)]
script_test = rule(_build, test = True, attrs = {"src": attr.label(allow_single_file = True)})
)"},
         {"a/BUILD", R"(load(":rule.bzl", "script_test")
script_test(name = "cases", src = "cases.sh", shard_count = 2)
script_test(name = "retried", src = "retried.sh", flaky = True, local = True)
script_test(name = "plain", src = "plain.sh")
script_test(name = "slow", src = "plain.sh", tags = ["slow"])
script_test(name = "unbuilt", src = "unbuilt.sh")
script_test(name = "windows", src = "plain.sh", target_compatible_with = ["@platforms//os:windows"])
)"},
         {"a/cases.sh", R"(#!/bin/sh
[ -z "$TEST_SHARD_STATUS_FILE" ] || touch "$TEST_SHARD_STATUS_FILE"
[ "$TESTBRIDGE_TEST_ONLY" != S.shard1 ] || exit 1
echo "<testsuite><testcase classname='S' name='shard$TEST_SHARD_INDEX'/></testsuite>" >"$XML_OUTPUT_FILE"
)"},
         {"a/plain.sh", "#!/bin/sh\necho \"sees $CUDA_VISIBLE_DEVICES, run $$\"\n"},
         {"a/retried.sh", fmt::format("#!/bin/sh\n! mkdir {}/tried\n", tree.folder().native())},
         {"a/unbuilt.sh", "#!/bin/sh\n"}});
    suite.kind = config::SuiteKind::kBazel;
    suite.run = "./bazel test --test_tag_filters=-slow //...";
    shell.enter({.variables = {{"CUDA_VISIBLE_DEVICES", "GPU-7"}}});
    // A JVM is costly, so one server is started where the shell's janitor does not inherit it.
    ASSERT_EQ(prctl(PR_SET_CHILD_SUBREAPER, 0), 0);
    has_server_ = bazel("version");
    ASSERT_EQ(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    ASSERT_TRUE(has_server_);
  }

  void TearDown() override {
    EXPECT_TRUE(!has_server_ || bazel("shutdown"));
    SuiteFixture::TearDown();
  }

 private:
  [[nodiscard]] bool bazel(const char* command) const {
    return capture({.argv = {tree.root() / "bazel", command}, .directory = tree.root()}).ok();
  }

  bool has_server_ = false;
};

TEST_F(RealBazel, ListsRunsAndRerunsWithoutItsCache) {
  EXPECT_EQ(listed(), "//a:cases //a:plain //a:retried //a:unbuilt //a:windows");

  write({{"a/unbuilt.sh", "if"}});
  EXPECT_EQ(ran({"//a:cases", "//a:plain", "//a:retried", "//a:unbuilt", "//a:windows"}),
            "//a:cases::S.shard0=passed //a:cases::S.shard1=passed //a:plain=passed "
            "//a:retried=failed //a:retried=passed //a:unbuilt=failed //a:windows=skipped");
  EXPECT_TRUE(contains(log, "\n" + results::bazel_log_heading("//a:plain", true) + "\nsees GPU-7"));
  EXPECT_TRUE(contains(std::exchange(log, {}), results::bazel_log_heading("//a:retried", false)));
  EXPECT_EQ(ran({"//a:plain", "//a:gone", "//gone:t"}, Purpose::kRun),
            "//a:gone=absent //a:plain=passed //gone:t=absent");
  EXPECT_TRUE(contains(log, "Executed 1 out of 1 test"));
  // The target cannot read this filter.
  EXPECT_EQ(ran({"//a:cases::S.shard1"}, Purpose::kRun), "//a:cases::S.shard1=passed");

  write({{"a/cases.sh", "#!/bin/sh\necho '[ RUN      ] S.x'; seq 50; exit 1\n"}});
  const Batch lost = batch_of({"//a:cases", "//a:unbuilt"});
  ASSERT_EQ(lost.results.size(), 2U);
  EXPECT_TRUE(lost.results[0].never_ran && contains(lost.results[0].message, "S.x"));
  EXPECT_TRUE(lost.results[1].never_ran && contains(lost.results[1].message, "yntax error"));

  write({{"b/BUILD", "oops("}});
  EXPECT_EQ(ran({"//b:t"}, Purpose::kRun), "//b:t=not run Bazel could not load a package");
  // Neither Bazel's output nor its status reaches us.
  suite.run = "./bazel test --show_timestamps --test_tag_filters=-slow //... 2>&1 | cat >/dev/null";
  EXPECT_EQ(ran({}, Purpose::kRun),
            "//a:cases=failed //a:plain=passed //a:retried=passed //a:unbuilt=failed "
            "//a:windows=skipped Bazel could not load a package");
  EXPECT_EQ(first_line(listed()), "Bazel could not load a package");
}

}  // namespace
}  // namespace regraft::worker
