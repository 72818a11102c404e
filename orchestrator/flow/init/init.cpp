#include "flow/init/init.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/glob.hpp"
#include "base/text.hpp"
#include "git/branches.hpp"
#include "git/remote_url.hpp"

namespace regraft::flow {
namespace {

constexpr std::size_t kReleaseBranchesNamed = 5;

class TrackedFiles {
 public:
  explicit TrackedFiles(git::Repository& repository)
      : repository_(repository),
        listing_(repository.run(repository.work_tree()
                                    ? git::Args{"ls-files", "-z"}
                                    : git::Args{"ls-tree", "-r", "-z", "--name-only", "HEAD"})),
        paths_(split(listing_, '\0')) {}

  [[nodiscard]] bool has(const std::vector<std::string>& patterns,
                         const std::vector<std::string>& except = {}) const {
    return std::ranges::any_of(paths_, [&](std::string_view path) {
      return glob_match_any(patterns, path) && !glob_match_any(except, path);
    });
  }

  // Of the patterns, those that some file matches.
  [[nodiscard]] std::vector<std::string> used(std::vector<std::string> patterns) const {
    std::erase_if(patterns, [this](const std::string& pattern) { return !has({pattern}); });
    return patterns;
  }

  [[nodiscard]] bool say(const std::string& expression, const git::Args& pathspecs) const {
    git::Args args = {"grep", "--quiet", "--ignore-case", "--extended-regexp", "-e", expression};
    if (!repository_.work_tree()) args.emplace_back("HEAD");
    args.emplace_back("--");
    args.insert(args.end(), pathspecs.begin(), pathspecs.end());
    return repository_.try_run(args).ok();
  }

 private:
  git::Repository& repository_;
  std::string listing_;
  std::vector<std::string_view> paths_;
};

// Beside CTest, Python scripts that are named like tests may be run some other way, so there the
// repository must configure or import pytest.
bool uses_pytest(const TrackedFiles& files, bool has_ctest) {
  if (files.has({"pytest.ini", "**/conftest.py"}) ||
      files.say(R"(^\[(tool[.:])?pytest)", {"pyproject.toml", "setup.cfg", "tox.ini"})) {
    return true;
  }
  if (!has_ctest) return files.has({"test*/**/test_*.py", "test_*.py"});
  return files.say(R"(^(import|from) pytest\b)", {":(glob)test*/**/test_*.py", ":(glob)test_*.py"});
}

// The test folders, and the tests that stand beside their sources.
std::vector<std::string> test_paths_of(const TrackedFiles& files) {
  const std::vector<std::string> folders = files.used({"test/**", "tests/**", "unittests/**"});
  std::vector<std::string> paths = folders.empty() ? files.used({"**/test_*.py"}) : folders;
  for (const std::string pattern : {"**/*_test.cc", "**/*_test.cpp", "**/*_test.cu"}) {
    if (files.has({pattern}, folders)) paths.push_back(pattern);
  }
  return paths;
}

void survey_files(git::Repository& repository, config::Survey& survey) {
  const TrackedFiles files(repository);
  const git::Args cmake_files = {"*CMakeLists.txt", "*.cmake"};
  const git::Args makefiles = {"Makefile", "GNUmakefile"};
  survey.cmake = files.has({"CMakeLists.txt"});
  survey.ctest =
      survey.cmake && files.say(R"(^[^#]*(enable_testing *\(|include *\( *CTest))", cmake_files);
  survey.make = !survey.cmake && files.has(makefiles);
  // A catch-all rule passes a target on to a folder's makefile.
  const bool forwards = survey.make && files.say(R"(^(\.DEFAULT|%) *:)", makefiles);
  for (const std::string target : {"check", "test"}) {
    const std::string rule = "^" + target + " *:";
    if (survey.make &&
        (files.say(rule, makefiles) || (forwards && files.say(rule, {":(glob)*/Makefile"})))) {
      survey.make_test = target;
    }
  }
  survey.pytest = uses_pytest(files, survey.ctest);
  survey.cuda = files.has({"**/*.cu"});
  survey.hip = files.has({"**/*.hip"}) ||
               files.say(R"(^[^#]*(enable_language|find_package) *\( *hip\b)", cmake_files);
  survey.test_paths = test_paths_of(files);
  survey.ignore_paths = files.used({"doc/**", "docs/**", "*.md"});
}

void survey_branches(git::Repository& repository, config::Survey& survey) {
  static const RE2 kBranch("refs/(?:heads|remotes/origin)/(.+)", RE2::Latin1);
  static const RE2 kRelease(
      R"((?:release|releases|stable|maint|rel)[/-].+|[rv]?\d+[.-]\d+(?:\.x|-(?:stable|test|maintenance))?)",
      RE2::Latin1);
  const std::string listing =
      repository.run({"for-each-ref", "--sort=-version:refname", "--format=%(refname)",
                      "refs/heads", "refs/remotes/origin"});
  std::vector<std::string>& found = survey.release_branches;
  for (const std::string_view ref : split_lines(listing)) {
    std::string name;
    if (found.size() < kReleaseBranchesNamed && RE2::FullMatch(ref, kBranch, &name) &&
        RE2::FullMatch(name, kRelease) && std::ranges::find(found, name) == found.end()) {
      found.push_back(name);
    }
  }
  for (const std::string& name :
       {repository.symbolic_ref("refs/remotes/origin/HEAD").value_or("main"), std::string("main"),
        std::string("master"), repository.symbolic_ref("HEAD").value_or("main")}) {
    const std::optional<git::Branch> branch = git::find_branch(repository, name);
    if (branch && survey.trunk.empty() && !RE2::FullMatch(branch->name, kRelease))
      survey.trunk = branch->name;
  }
}

}  // namespace

config::Survey survey_repository(git::Repository& repository) {
  config::Survey survey;
  survey_files(repository, survey);
  survey_branches(repository, survey);
  // The file will be committed, so it gets no token that the URL may hold.
  const std::string upstream = repository.remote_url("upstream").value_or("");
  survey.upstream = upstream.starts_with("http") ? git::without_credentials(upstream) : upstream;
  return survey;
}

Path write_project(git::Repository& repository, Path file, const std::string& text, bool replace) {
  if (file.empty()) {
    const std::optional<Path>& work_tree = repository.work_tree();
    if (!work_tree) throw input_error("a bare repository has no place for the file: use --print");
    file = *work_tree / config::kProjectFile;
  }
  if (!replace && std::filesystem::exists(file)) {
    throw input_error("{} exists: --print shows a new one, and --force replaces it", file.string());
  }
  write_file(file, text);
  return file;
}

}  // namespace regraft::flow
