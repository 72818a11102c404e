#include <gtest/gtest.h>

#include <map>
#include <random>

#include "base/text.hpp"
#include "config/starter/advice.hpp"
#include "config/starter/cmake_script.hpp"
#include "config/starter/makefile.hpp"
#include "config/starter/render.hpp"
#include "config/starter/trunk.hpp"

namespace regraft::config::starter {
namespace {

using Files = std::map<std::string, std::string>;

Proposal proposal_for(const Files& files) {
  std::vector<std::string> paths;
  for (const auto& [path, text] : files) paths.push_back(path);
  return propose(Tree(paths, [&](const std::string& path) { return files.at(path); }), "python3");
}

struct Layout {
  const char* name;
  Files files;
  std::string build;
  std::vector<std::string> runs;
};

// Each goes through the file's text, so that its quoting is tested too.
void expect_commands(const std::vector<Layout>& layouts) {
  for (const Layout& layout : layouts) {
    SCOPED_TRACE(layout.name);
    const Project project =
        parse_project(render_project({.proposal = proposal_for(layout.files)}), "file");
    EXPECT_EQ(project.platforms.at(0).build, layout.build);
    std::vector<std::string> runs;
    for (const Suite& suite : project.suites) runs.push_back(suite.run);
    EXPECT_EQ(runs, layout.runs);
  }
}

std::string pytest_with(const std::string& path) {
  return "PYTHONPATH=" + path + "${PYTHONPATH:+:$PYTHONPATH} python3 -m pytest";
}

std::string cmake_with(const std::string& settings) {
  return "cmake -S . -B build" + settings + " && cmake --build build --parallel $(nproc)";
}

constexpr const char* kPytest = "python3 -m pytest";
constexpr const char* kCtest = "ctest --test-dir build";
constexpr const char* kMake = "make -j$(nproc)";
constexpr const char* kInPlace = "python3 setup.py build_ext --inplace";
constexpr const char* kInstall =
    "python3 -m pip install --no-deps --no-build-isolation --target build/site .";

Files with_pytest(Files files) {
  files["tests/test_a.py"];
  return files;
}

TEST(Starter, PutsThePackagesFolderOnPythonsPath) {
  const auto declared = [](const char* file, const char* text) {
    return Layout{
        text, with_pytest({{file, text}, {"code/p/a.py", ""}}), "", {pytest_with("$PWD/code")}};
  };
  expect_commands({
      {"flat",
       with_pytest({{"setup.py", "setup()"}, {"p/__init__.py", ""}}),
       "",
       {pytest_with("$PWD")}},
      {"src", with_pytest({{"src/p/__init__.py", ""}}), "", {pytest_with("$PWD/src")}},
      {"lib", with_pytest({{"lib/p.py", ""}}), "", {pytest_with("$PWD/lib")}},
      {"src is the package", with_pytest({{"src/__init__.py", ""}}), "", {kPytest}},
      declared("setup.py", "setup(package_dir={'': 'code'})"),
      declared("setup.cfg", "[metadata]\n[options]\npackage_dir =\n    = code\n"),
      declared("pyproject.toml", "[project]\n[tool.setuptools.packages.find]\nwhere = [\"code\"]"),
      declared("pyproject.toml", "[tool.poetry]\npackages = [{include = \"p\", from = \"code\"}]"),
      declared("pyproject.toml", "[project]\n[tool.hatch.build]\npackages = [\"code/p\"]"),
      {"several packages",
       with_pytest({{"pkg/a/pyproject.toml", "[project]"},
                    {"pkg/a/src/a.py", ""},
                    {"pkg/b c/setup.py", "setup()"},
                    {"pkg/b c/b/__init__.py", ""}}),
       "",
       {pytest_with("$PWD/pkg/a/src:$PWD/'pkg/b c'")}},
      {"one file of tests",
       {{"setup.py", "setup()"}, {"tests.py", ""}},
       "",
       {pytest_with("$PWD") + " tests.py"}},
      {"vendored tests",
       with_pytest({{"third_party/x/test_x.py", ""}}),
       "",
       {"python3 -m pytest --ignore=third_party"}},
      {"a makefile of chores",
       with_pytest({{"Makefile", "dev:\n\tpip install -e .\ntest:\n\tpytest\n"}}),
       "",
       {kPytest}},
  });
}

TEST(Starter, BuildsExtensionsInsideTheCheckout) {
  const std::string meson = "[build-system]\nbuild-backend = 'mesonpy'\n";
  const std::string site = "PYTHONPATH=$PWD/build/site${PYTHONPATH:+:$PYTHONPATH} python3 ";
  expect_commands({
      {"setuptools",
       with_pytest({{"setup.py", "setup(ext_modules=[e])"}}),
       kInPlace,
       {pytest_with("$PWD")}},
      {"in a folder",
       with_pytest({{"python/setup.py", "setup(ext_modules=cythonize(x))"}, {"python/p/a.py", ""}}),
       "(cd python && python3 setup.py build_ext --inplace)",
       {pytest_with("$PWD/python")}},
      {"setup.py runs CMake",
       with_pytest({{"setup.py", "cmake.build()\nsetup(ext_modules=e)"},
                    {"CMakeLists.txt", "include(CTest)"},
                    {"Makefile", "all:\n"},
                    {"a.cpp", ""}}),
       kInPlace,
       {pytest_with("$PWD")}},
      {"scikit-build-core",
       with_pytest({{"pyproject.toml", "[build-system]\nbuild-backend = 'scikit_build_core.build'"},
                    {"CMakeLists.txt", ""},
                    {"src/p/__init__.py", ""}}),
       kInstall,
       {site + "-m pytest"}},
      {"a backend beside CTest",
       with_pytest({{"pyproject.toml", "[build-system]\nbuild-backend = 'scikit_build_core.build'"},
                    {"CMakeLists.txt", "include(CTest)"},
                    {"src/p/__init__.py", ""}}),
       cmake_with("") + " && " + kInstall,
       {kCtest, site + "-m pytest"}},
      {"sources that would hide the install",
       {{"pyproject.toml", meson},
        {"meson.build", ""},
        {"p/__init__.py", ""},
        {"p/tests/test_a.py", ""}},
       kInstall,
       {"PYTHONPATH=$PWD/build/site:$PWD${PYTHONPATH:+:$PYTHONPATH} python3 "
        "-P -m pytest --import-mode=append build/site/p"}},
      {"a library for ctypes",
       with_pytest({{"Makefile", "lib.so: a.c\n"}, {"a.c", ""}}),
       kMake,
       {kPytest}},
  });
  const Files versioned = with_pytest(
      {{"pyproject.toml", "[project]\n[tool.setuptools_scm]\nversion_file = 'src/p/_v.py'\n"}});
  EXPECT_TRUE(proposal_for(versioned).recipe.env.contains("SETUPTOOLS_SCM_PRETEND_VERSION"));
}

TEST(Starter, SwitchesCmakesTestsOn) {
  const auto root = [](const std::string& text) { return Files{{"CMakeLists.txt", text}}; };
  const std::string tests = "enable_testing()\nadd_test(t t)\n";
  expect_commands({
      {"on already", root("option(P_TESTS \"\" ON)\n" + tests), cmake_with(""), {kCtest}},
      {"off",
       root("project(p)\nOPTION(${PROJECT_NAME}_BuildTests \"Build (\\\"all\\\") #\"\n  OFF)\n" +
            tests),
       cmake_with(" -Dp_BuildTests=ON"),
       {kCtest}},
      {"undeclared",
       root("if(WITH_TESTS)\n" + tests + "endif()"),
       cmake_with(" -DWITH_TESTS=ON"),
       {kCtest}},
      {"negative",
       root("set(SKIP_TESTS ON CACHE BOOL x)\n" + tests),
       cmake_with(" -DSKIP_TESTS=OFF"),
       {kCtest}},
      {"commented out",
       root("#[[\noption(A_TESTS x OFF) ]]\n# enable_testing()\n"),
       cmake_with(""),
       {}},
      {"others' and costly ones",
       {{"CMakeLists.txt", "option(FUZZ_TESTS x)\noption(BUILD_DOCS x ON)\n" + tests},
        {"extern/x/CMakeLists.txt", "option(X_TESTS x OFF)"}},
       cmake_with(" -DBUILD_DOCS=OFF"),
       {kCtest}},
      {"enabled in a folder",
       {{"CMakeLists.txt", ""}, {"t/CMakeLists.txt", tests}, {"t/u/CMakeLists.txt", tests}},
       cmake_with(""),
       {"ctest --test-dir build/t"}},
      {"build is tracked",
       {{"cpp/CMakeLists.txt", "project(p)\n" + tests}, {"build/notes", ""}},
       "cmake -S cpp -B .build && cmake --build .build --parallel $(nproc)",
       {"ctest --test-dir .build"}},
  });
  const Recipe recipe =
      proposal_for(root("option(UTILS x OFF)\nif(UTILS)\n" + tests + "endif()")).recipe;
  ASSERT_EQ(recipe.notes.size(), 1);
  EXPECT_TRUE(contains(recipe.notes.front(), "UTILS"));
}

TEST(Starter, RunsGoogleTestProgramsThatCtestDoesNot) {
  const std::string unit = "add_executable(unit u.cc)\ntarget_link_libraries(unit GTest::Main)\n";
  const auto below = [&](const std::string& top) {
    return Files{{"CMakeLists.txt", top}, {"t/CMakeLists.txt", unit}};
  };
  expect_commands({
      {"no CTest", below(""), cmake_with(""), {"build/t/unit"}},
      {"nothing registered", below("include(CTest)"), cmake_with(""), {"build/t/unit"}},
      {"registered", below("include(CTest)\ngtest_discover_tests(unit)"), cmake_with(""), {kCtest}},
      {"left out",
       below("include(CTest)\nadd_test(a a)"),
       cmake_with(""),
       {kCtest, "build/t/unit"}},
      {"moved",
       below("set(CMAKE_RUNTIME_OUTPUT_DIRECTORY bin)"),
       cmake_with(""),
       {"`find build -type f -name unit`"}},
  });
}

TEST(Starter, RunsWhatAMakefileOnlyBuilds) {
  const auto makefile = [](const char* text) { return Files{{"Makefile", text}}; };
  const auto and_make = [](const std::string& goals) {
    return std::string(kMake) + " && " + kMake + " " + goals;
  };
  expect_commands({
      {"check", makefile("all:\ncheck: t\n\t./t\n"), kMake, {"make check"}},
      {"test before check", makefile("all:\ncheck:\n\tlint\ntest:\n\t./t\n"), kMake, {"make test"}},
      {"the default goal tests",
       makefile("test: a\na: a.c\n\t$(CC) $< -o $@\n\t./$@\n"),
       "",
       {"make test"}},
      {"the default goal installs", makefile("install: all\nall:\n"), "make -j$(nproc) all", {}},
      {"test is a program",
       makefile("all:\ntest: test.c\n\t$(CC) -o $@ \\\n $^\n"),
       and_make("test"),
       {"./test"}},
      {"by a built-in rule", makefile("all:\ntest: test.o a.o\n"), and_make("test"), {"./test"}},
      {"test names programs",
       makefile("T = t/a\nT += b\nall:\ntest: $(T)\n$(T): x.c\n\t@gcc x.c -o $@\n"),
       and_make("b t/a"),
       {"./b", "./t/a"}},
      {"no target",
       makefile("all: latest\nlatest:\n\tcc -o latest l.c\nx-test: x.c\n\tcc -o x-test x.c\n"
                "\t@echo Type ./x-test\n"),
       and_make("x-test"),
       {"./x-test"}},
      {"in the tests' folder",
       {{"Makefile", "all:\n"}, {"tests/Makefile", "check:\n\t./run\n"}},
       kMake,
       {"make -C tests check"}},
      {"passed on",
       {{"Makefile", "default: all\n.DEFAULT:\n\tcd src && $(MAKE) $@\n"},
        {"src/Makefile", "test:\n\ttrue\n"}},
       kMake,
       {"make test"}},
      {"beside CMake without tests",
       {{"Makefile", "all:\ntest:\n\t./t\n"}, {"CMakeLists.txt", ""}},
       kMake,
       {"make test"}},
      {"Autotools",
       {{"configure.ac", ""}, {"Makefile.am", ""}, {"t/Makefile.am", "TESTS = a\n"}},
       "autoreconf --install && ./configure && make -j$(nproc)",
       {"make check VERBOSE=1"}},
  });
}

TEST(Starter, TakesBazelWhereNothingElseBuilds) {
  expect_commands({{"bazel", {{"MODULE.bazel", ""}}, "bazel build //...", {"bazel test //..."}}});
  EXPECT_EQ(proposal_for({{"WORKSPACE", ""}, {"CMakeLists.txt", "include(CTest)\n"}})
                .recipe.suites.at(0)
                .kind,
            SuiteKind::kCtest);
}

TEST(Starter, SaysThatBazelMayLeaveOutTests) {
  const Files files = {{"MODULE.bazel", ""}, {"tests/test_a.py", "import pytest\n"}};
  EXPECT_EQ(proposal_for(files).recipe.notes.back(),
            "Tests that are no target of Bazel's have no suite here.");
}

TEST(Starter, TellsHelperScriptsFromAPytestSuite) {
  Files files = {{"CMakeLists.txt", "include(CTest)\n"},
                 {"misc/output_test.py", "import unittest\n"},
                 {"tests/a/test_a.py", "import unittest\n"}};
  expect_commands({{"helpers", files, cmake_with(""), {kCtest}}});
  files["tests/test_b.py"] = "import pytest\n";
  expect_commands({{"a suite", files, cmake_with(""), {kCtest, kPytest}}});
}

TEST(Starter, IgnoresOnlyDocumentsThatAreNotTested) {
  Files files = {{"README.md", ""}, {"docs/a.rst", ""}, {"tests/a", ""}, {"src/a_test.cc", ""}};
  EXPECT_EQ(proposal_for(files).test_paths, (Patterns{"tests/**", "**/*_test.cc"}));
  EXPECT_EQ(proposal_for(files).ignore_paths, (Patterns{"docs/**", "*.md"}));
  files["docs/sample.cpp"];
  EXPECT_EQ(proposal_for(files).ignore_paths, Patterns{"*.md"});
  files["pytest.ini"] = "[pytest]\naddopts = --doctest-glob=*.md\n";
  EXPECT_EQ(proposal_for(files).ignore_paths, Patterns{});
}

TEST(Starter, NeedsAGpuOnlyForTheProjectsOwnKernels) {
  EXPECT_TRUE(proposal_for({{"src/k.cu", ""}}).cuda);
  EXPECT_FALSE(proposal_for({{"third_party/x/k.cu", ""}, {"examples/k.cu", ""}}).cuda);
}

TEST(Starter, WritesAValidFileFromAnyBuildFiles) {
  const std::vector<std::string> pieces = {"(",
                                           ")",
                                           "\"",
                                           "\\",
                                           "#",
                                           "[[",
                                           "]]",
                                           "\n",
                                           "\n\t",
                                           " ",
                                           ":",
                                           "=",
                                           "$(",
                                           "${",
                                           "}",
                                           "\xff",
                                           "if",
                                           "endif",
                                           "option",
                                           "A_TESTS",
                                           "test",
                                           "add_executable",
                                           "target_link_libraries",
                                           " gtest",
                                           "enable_testing()",
                                           "cc -o $@",
                                           "'"};
  std::mt19937 random(1);  // NOLINT(cert-msc*)
  for (int round = 0; round < 100; ++round) {
    std::string text;
    for (int count = 0; count < 40; ++count) text += pieces[random() % pieces.size()];
    for (const char* file : {"CMakeLists.txt", "Makefile"}) {
      EXPECT_NO_THROW(static_cast<void>(
          parse_project(render_project({.proposal = proposal_for({{file, text}})}), "file")))
          << text;
    }
  }
}

TEST(Starter, KeepsLittleOfAShortFileThatExpandsWithoutEnd) {
  const std::string doubling = replace_all(std::string(15, '.'), ".", "A := $(A) $(A)\n");
  const MakeRule rule = parse_makefile("A = a\n" + doubling + "$(A): $(A)\n\t$(A)\n").rules.at("a");
  EXPECT_LT(rule.prerequisites.size() + rule.recipe.size(), 3'000'000);
  const std::string unclosed = replace_all(std::string(1000, '.'), ".", "if(a)\n");
  EXPECT_EQ(parse_cmake(unclosed).back().conditions.size(), 256);
}

TEST(Starter, FindsReleaseBranches) {
  using Names = std::vector<std::string>;
  EXPECT_EQ(release_branches({"release/2", "main", "7.2", "x-1.0"}), (Names{"release/2", "7.2"}));
  EXPECT_EQ(release_branches({"t-v0.10.1", "fix-t-v0.9", "t-v0.9", "main", "t-v0.8"}),
            (Names{"t-v0.10.1", "t-v0.9", "t-v0.8"}));
  EXPECT_EQ(release_branches({"main", "python-3.11", "python-3.12"}), Names{});
}

TEST(Starter, ChoosesATrunkThatSharesHistoryWithTheRelease) {
  using enum TrunkCandidate::Standing;
  EXPECT_EQ(choose_trunk({{"ci", kRemoteDefault, {}}, {"main", kUsualName, 9}}), "main");
  EXPECT_EQ(choose_trunk({{"next", kRemoteDefault, 9}, {"main", kUsualName, 2}}), "next");
  EXPECT_EQ(choose_trunk({{"master", kUsualName, 90}, {"develop", kUsualName, 2}}), "develop");
  EXPECT_EQ(choose_trunk({{"main", kUsualName, 9}, {"backport", kOther, 0}}), "main");
  EXPECT_EQ(choose_trunk({{"work", kOther, 9}, {"backport", kOther, 0}}), "work");
  EXPECT_EQ(choose_trunk({{"main", kUsualName, {}}}), "");
}

TEST(Starter, NamesWhatIsMissing) {
  for (const auto& [output, words] : std::map<std::string, std::string>{
           {"E   ModuleNotFoundError: No module named 'numpy'", "import numpy."},
           {"sh: 1: meson: not found", "no program meson."},
           {"  Could NOT find GTest (missing: GTEST_LIBRARY)", "find GTest."},
           {"a.c:1:10: fatal error: x/y.h: No such file or directory", "find x/y.h."},
           {"Could NOT find GTest\nCould not resolve host: example.invalid", "downloads"}}) {
    EXPECT_TRUE(contains(advice_for(output), words)) << output;
  }
  EXPECT_EQ(advice_for("assert 1 == 2"), "");
}

}  // namespace
}  // namespace regraft::config::starter
