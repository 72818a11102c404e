#include "flow/pick/adapt.hpp"

#include <algorithm>

#include "base/capture.hpp"
#include "base/glob.hpp"
#include "base/text.hpp"
#include "git/project_file.hpp"
#include "git/work_tree.hpp"
#include "runner/environment.hpp"
#include "worker/sandbox.hpp"

namespace regraft::flow {
namespace {

constexpr std::size_t kMaxAdaptedFileBytes = std::size_t{256} << 20U;
constexpr std::size_t kToolOutputBytesKept = 400;

// Runs each command in a checkout of its own, and takes one file from it.
class ConfiguredTools : public git::ProjectTools {
 public:
  ConfiguredTools(const Clone& clone, config::AdaptCommands commands, const git::Commit& source)
      : clone_(clone), commands_(std::move(commands)), source_(source) {}

  bool is_generated(const std::string& path) override { return generator_of(path) != nullptr; }

  std::optional<std::string> regenerate(const std::string& path, git::Proposal& proposal) override {
    const TempDir scratch;
    return run("the command that regenerates it", generator_of(path)->run, path, scratch.path(), {},
               proposal);
  }

  std::optional<std::string> resolve(const std::string& path, const adapt::Versions& versions,
                                     git::Proposal& proposal) override {
    if (trim(commands_.resolver).empty()) return std::nullopt;
    const TempDir scratch;
    Environment variables;
    const auto give = [&](const std::string& variable, const Path& file, std::string_view text) {
      variables[variable] = scratch.path() / file;
      write_file(scratch.path() / file, text);
    };
    const Path name = Path(path).filename();  // Tools tell the language by it.
    give("REGRAFT_BASE", "base" / name, versions.base);
    give("REGRAFT_OURS", "ours" / name, versions.ours);
    give("REGRAFT_THEIRS", "theirs" / name, versions.theirs);
    give("REGRAFT_PATCH", "source.patch",
         clone_.repository.run({"show", "--no-color", "--no-ext-diff", "--no-textconv",
                                "--format=medium", "--diff-merges=first-parent", source_.id},
                               {.needs_credentials = true}));
    return run("the resolver", commands_.resolver, path, scratch.path(), variables, proposal);
  }

 private:
  [[nodiscard]] const config::Generator* generator_of(const std::string& path) const {
    const auto found = std::ranges::find_if(commands_.regenerate, [&](const auto& generator) {
      return glob_match_any(generator.paths, path);
    });
    return found == commands_.regenerate.end() ? nullptr : &*found;
  }

  [[nodiscard]] ProcessSpec process_of(const std::string& script, const Path& scratch,
                                       Environment variables) const {
    const ToolAccess access = clone_.tool_access ? clone_.tool_access() : ToolAccess{};
    ProcessSpec spec{
        .argv = {"/bin/sh", "-c", script}, .directory = scratch / "tree", .merge_errors = true};
    if (access.sandbox) {
      runner::OpenRequest request;
      request.platform.network = commands_.network;
      request.sandbox_paths = access.sandbox_paths;
      request.hidden_paths = access.hidden_paths;
      spec.argv =
          worker::in_sandbox(worker::sandbox_prefix(request, clone_.repository.common_dir(), false),
                             {{spec.directory, scratch}, {}, {}}, spec.argv);
      variables["HOME"] = worker::kSandboxHome;
      variables["TMPDIR"] = "/tmp";
    }
    variables.merge(runner::allow_listed(current_environment(), access.pass_env));
    spec.environment = std::move(variables);
    return spec;
  }

  std::optional<std::string> run(std::string_view what, const std::string& script,
                                 const std::string& path, const Path& scratch,
                                 Environment variables, git::Proposal& proposal) {
    clone_.progress.step(fmt::format("{}: running {}", path, what));
    const Path tree = std::filesystem::canonical(scratch) / "tree";
    git::check_out_files(clone_.repository, proposal.tree, tree);
    variables["REGRAFT_PATH"] = path;
    variables["REGRAFT_SOURCE"] = source_.id;
    const std::string problem = problem_running(process_of(script, scratch, std::move(variables)));
    // A link could lead to a file that the sandbox hides.
    std::error_code absent;
    if (problem.empty() && std::filesystem::canonical(tree / path, absent) == tree / path &&
        std::filesystem::is_regular_file(tree / path, absent)) {
      return read_file(tree / path, kMaxAdaptedFileBytes);
    }
    proposal.warnings.push_back(
        fmt::format("{}: {} {}", path, what, problem.empty() ? "left no such file" : problem));
    return std::nullopt;
  }

  // Empty if it went well. What it printed goes to the terminal or the log, never to the forge.
  std::string problem_running(const ProcessSpec& spec) {
    std::string tail;
    const auto keep_tail = [&tail](std::string_view text) {
      tail += text;
      tail.erase(0, tail.size() - std::min(tail.size(), kToolOutputBytesKept));
    };
    try {
      const Captured ending = capture(spec, {.timeout = commands_.timeout,
                                             .cancel = clone_.repository.cancel(),
                                             .on_output = keep_tail});
      if (ending.ok()) return "";
      if (!trim(tail).empty()) clone_.progress.warn(fmt::format("it said: {}", trim(tail)));
      return ending.timed_out ? "ran out of time" : "failed";
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kCancelled) throw;
      return fmt::format("did not start: {}", error.what());
    }
  }

  const Clone& clone_;
  config::AdaptCommands commands_;
  const git::Commit& source_;
};

}  // namespace

git::Proposal adapt_change(const Clone& clone, git::Picker& picker, const git::Commit& source,
                           const CommitId& base, const git::ObjectId& onto) {
  const std::optional<config::Project> project =
      clone.config_file.empty() ? git::project_at(clone.repository, base)
                                : git::find_project(nullptr, clone.config_file);
  ConfiguredTools tools(clone, project ? project->adapt : config::AdaptCommands{}, source);
  return git::propose(picker, source, base, onto, tools);
}

bool needs_proof(git::Repository& repository, const config::Project& project, const CommitId& base,
                 const CommitId& head) {
  const auto is_test = [&](const std::string& path) {
    return glob_match_any(project.test_paths, path);
  };
  return !project.test_paths.empty() && !git::adapted_sources(repository, base, head).empty() &&
         std::ranges::any_of(repository.changed_paths(base, head), is_test);
}

}  // namespace regraft::flow
