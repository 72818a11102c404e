#include "git/work_tree.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "git/merge/conflicts.hpp"
#include "git/tree_diff.hpp"

namespace regraft::git {
namespace {

// Without this file, git in that folder would act on the repository around it.
bool is_work_tree(const Path& folder) { return std::filesystem::exists(folder / ".git"); }

std::size_t count_markers(ObjectStore& objects, const Node& file) {
  if (!is_regular(file.mode)) return 0;
  return count_conflict_markers(objects.read(file.id, "blob").bytes);
}

void refuse_loose_ends(Repository& repository, const Path& folder) {
  const std::string listing =
      repository.run({"status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal"},
                     {.directory = folder});
  std::string problems;
  for (const std::string_view entry : split(listing, '\0')) {
    if (entry.size() < 4 || entry[1] == ' ') continue;
    const std::string_view state = entry.substr(0, 2);
    const bool unmerged = contains(state, "U") || state == "AA" || state == "DD";
    problems += fmt::format("\n  {} is {}", entry.substr(3),
                            unmerged        ? "not resolved"
                            : state == "??" ? "not tracked"
                                            : "changed but not staged");
    if (const std::string path(entry.substr(3));
        unmerged &&
        contains(repository.run({"--literal-pathspecs", "ls-files", "--unmerged", "--", path},
                                {.directory = folder}),
                 "160000 ")) {
      problems +=
          fmt::format(": choose the submodule's commit with `git update-index --cacheinfo {}`",
                      shell_quote("160000,COMMIT," + path));
    }
  }
  if (problems.empty()) return;
  throw input_error("in {}, `git add` or remove these first:{}", folder.string(), problems);
}

}  // namespace

void check_out_conflict(Repository& repository, const Path& folder, const CommitId& onto,
                        const Commit& source) {
  if (is_work_tree(folder)) {
    repository.run({"reset", "--quiet", "--hard", onto}, {.directory = folder, .may_prompt = true});
  } else {
    // --force takes over the registration of one whose folder somebody deleted.
    repository.run({"worktree", "add", "--quiet", "--force", "--detach", folder, onto},
                   {.may_prompt = true});
  }
  Args args = {"cherry-pick", "--no-commit", source.id};
  if (source.parents.size() > 1) args.emplace_back("--mainline=1");
  const Captured reply = repository.try_run(args, {.directory = folder, .may_prompt = true});
  if (reply.exit.signal != 0 || reply.exit.code > 1) {
    throw external_error("git cherry-pick failed in {}: {}", folder.string(), trim(reply.errors));
  }
}

void check_out_files(Repository& repository, const ObjectId& tree, const Path& folder) {
  repository.objects().keep(tree);
  const TempDir scratch;
  make_directories(folder);
  const RunOptions options{.environment = {{"GIT_DIR", repository.git_dir()},
                                           {"GIT_WORK_TREE", folder},
                                           {"GIT_INDEX_FILE", scratch.path() / "index"}},
                           .directory = folder,
                           .needs_credentials = true};
  repository.run({"-c", "core.fsmonitor=", "-c", "core.sparseCheckout=false", "read-tree",
                  "--no-recurse-submodules", "--reset", "-u", tree},
                 options);
}

ObjectId resolved_tree(Repository& repository, const Path& folder, const CommitId& onto) {
  if (!is_work_tree(folder)) {
    throw input_error("the work tree {} is gone: end this with --abort", folder.string());
  }
  refuse_loose_ends(repository, folder);
  ObjectId tree(trim(repository.run({"write-tree"}, {.directory = folder})));
  ObjectStore& objects = repository.objects();
  for (const FileChange& change : diff_trees(objects, repository.commit(onto).tree, tree)) {
    if (count_markers(objects, change.after) > count_markers(objects, change.before)) {
      throw input_error("{} still holds conflict markers", (folder / change.path).string());
    }
  }
  return tree;
}

void remove_work_tree(Repository& repository, const Path& folder) {
  const Args args = {"worktree", "remove", "--force", folder};
  if (is_work_tree(folder)) {
    repository.run(args);
    return;
  }
  std::filesystem::remove_all(folder);
  static_cast<void>(repository.try_run(args));  // git may have forgotten it already.
}

Path main_folder(Repository& repository) {
  const std::string listing = repository.run({"worktree", "list", "--porcelain"});
  return first_line(listing).substr(std::string_view("worktree ").size());
}

}  // namespace regraft::git
