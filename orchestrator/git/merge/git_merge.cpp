#include "git/merge/git_merge.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "git/merge/conflicts.hpp"
#include "git/merge/line_diff.hpp"

namespace regraft::git {
namespace {

// A submodule has no lines to edit, so its conflict is a choice between commits.
void describe_submodule(ObjectStore& objects, const MergeSides& sides, Conflict& conflict) {
  const auto commit_in = [&](const ObjectId& tree) {
    const Node node = objects.lookup(tree, conflict.path);
    return node.mode == Mode::kSubmodule ? std::string(node.id) : std::string();
  };
  const SubmoduleChoice choice{commit_in(sides.ours), commit_in(sides.theirs)};
  if (choice.branch.empty() && choice.change.empty()) return;
  const auto wants = [](const std::string& id) { return id.empty() ? "no submodule" : id; };
  conflict.submodule = choice;
  conflict.detail = fmt::format("The branch has {} there, and the change wants {}.",
                                wants(choice.branch), wants(choice.change));
}

// With what git said besides.
std::pair<StagedMerge, std::string> run_merge_tree(Repository& repository, Attributes& attributes,
                                                   const MergeSides& sides,
                                                   const std::string& style) {
  ObjectStore& objects = repository.objects();
  // Before 2.40 git cannot be told a merge base, so we give it commits that have the right one.
  const CommitId base = stand_in(objects, sides.base, {});
  const MergeLabels labels{stand_in(objects, sides.ours, {base}),
                           stand_in(objects, sides.theirs, {base})};

  // git reads attributes from a work tree and an index. It gets the target's, not the user's.
  const TempDir scratch;
  const Path work_tree = scratch.path() / "tree";
  make_directories(work_tree);
  attributes.check_out(sides.ours, work_tree);
  const Captured reply = repository.try_run(
      {"-c", "merge.conflictStyle=" + style, "-c", "core.fsmonitor=", "merge-tree", "--write-tree",
       "-z", labels.ours, labels.theirs},
      {.environment = {{"GIT_DIR", repository.git_dir()},
                       {"GIT_WORK_TREE", work_tree},
                       {"GIT_INDEX_FILE", scratch.path() / "index"}},
       .directory = work_tree});

  const std::size_t end = reply.output.find('\0');
  Merged merged{reply.output.substr(0, end)};
  if (!objects.is_id(merged.tree) || reply.exit.signal != 0 || reply.exit.code > 1) {
    throw external_error("git merge-tree (git 2.38 or later) failed: {}", trim(reply.errors));
  }
  if (reply.ok()) return {{merged, labels}, reply.errors};
  const std::string_view rest = std::string_view(reply.output).substr(end + 1);
  merged.conflicts = parse_conflicts(rest, labels);
  return {{merged, labels, parse_stages(rest)}, reply.errors};
}

}  // namespace

CommitId stand_in(ObjectStore& objects, const ObjectId& tree, std::vector<CommitId> parents) {
  const std::string nobody = "Regraft <> 0 +0000";
  CommitId id(objects.add(
      "commit", format_commit({{}, tree, std::move(parents), nobody, nobody, "", "Stand-in\n"})));
  objects.keep(id);
  return id;
}

StagedMerge merge_with_stages(Repository& repository, Attributes& attributes,
                              const MergeSides& sides) {
  return run_merge_tree(repository, attributes, sides, "diff3").first;
}

std::string merge_as_text(Repository& repository, const adapt::Versions& file,
                          const MergeLabels& labels) {
  constexpr int kMostConflicts = 127;  // Its exit status counts them.
  const TempDir scratch;
  Args args = {"merge-file", "-p", "--diff3", "-L", labels.ours, "-L", "base", "-L", labels.theirs};
  for (const std::string_view text : {file.ours, file.base, file.theirs}) {
    args.push_back(scratch.path() / std::to_string(args.size()));
    write_file(args.back(), text);
  }
  Captured reply = repository.try_run(args);
  if (reply.exit.signal != 0 || reply.exit.code > kMostConflicts) {
    throw external_error("git merge-file failed: {}", trim(reply.errors));
  }
  return std::move(reply.output);
}

Merged merge_with_git(Repository& repository, Attributes& attributes, const MergeSides& sides) {
  ObjectStore& objects = repository.objects();
  const auto [staged, errors] = run_merge_tree(repository, attributes, sides, "merge");
  const MergeLabels& labels = staged.labels;
  Merged merged = staged.merged;
  for (Conflict& conflict : merged.conflicts) {
    describe_submodule(objects, sides, conflict);
    const Node node = objects.lookup(merged.tree, conflict.path);
    if (!is_regular(node.mode)) continue;
    const Object file = objects.read(node.id, "blob");
    if (is_diffable(file.bytes)) conflict.hunks = parse_conflict_hunks(file.bytes, labels);
    if (conflict.hunks.empty() && conflict.detail.empty()) {
      conflict.detail = trim(fmt::format("Its merge driver did not merge it. {}", errors));
    }
  }
  return merged;
}

}  // namespace regraft::git
