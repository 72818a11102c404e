// A repository's questions about revisions, files, ancestry and references.
#include "base/error.hpp"
#include "base/text.hpp"
#include "git/repository.hpp"
#include "git/tree_diff.hpp"

namespace regraft::git {

std::optional<CommitId> Repository::find_commit(const std::string& revision) {
  if (objects_->is_id(revision)) {
    const std::optional<Object> object = objects_->find(revision);
    if (!object) return std::nullopt;
    if (object->type == "commit") return CommitId(revision);
  }
  if (revision.empty() || revision.find_first_of("\n\0", 0, 2) != std::string::npos) {
    return std::nullopt;
  }
  // On standard input a revision cannot be taken for an option. ":/TEXT" takes no suffix.
  const std::string request = revision + (revision.starts_with(":/") ? "\n" : "^{commit}\n");
  const Captured reply = try_run({"cat-file", "--batch-check=%(objectname)"}, {.input = request});
  const std::string_view id = trim(reply.output);
  if (objects_->is_id(id)) return CommitId(id);
  if (contains(reply.errors, "is ambiguous") && is_hex(revision)) {
    throw input_error("revision '{}' is ambiguous: give more of its digits", revision);
  }
  return std::nullopt;
}

CommitId Repository::resolve(const std::string& revision) {
  if (auto id = find_commit(revision)) return std::move(*id);
  throw input_error("unknown revision '{}': it names no commit in {}", revision, home().string());
}

Commit Repository::commit(const CommitId& id) {
  return parse_commit(id, objects_->read(id, "commit").bytes);
}

std::optional<std::string> Repository::read_file(const CommitId& commit, std::string_view path) {
  const Node node = objects_->lookup(this->commit(commit).tree, path);
  if (!is_regular(node.mode)) return std::nullopt;
  return std::string(objects_->read(node.id, "blob").bytes);
}

std::vector<std::string> Repository::changed_paths(const CommitId& from, const CommitId& to) {
  std::vector<std::string> paths;
  for (FileChange& change : diff_trees(*objects_, commit(from).tree, commit(to).tree)) {
    paths.push_back(std::move(change.path));
  }
  return paths;
}

std::vector<CommitId> Repository::rev_list(const Args& options,
                                           const std::vector<std::string>& revisions,
                                           const std::vector<std::string>& paths) {
  Args args = {"rev-list"};
  args.insert(args.end(), options.begin(), options.end());
  args.insert(args.end(), {"--stdin", "--"});
  args.insert(args.end(), paths.begin(), paths.end());
  const std::string request = join(revisions, "\n") + "\n";
  const std::string reply =
      run(args, {.input = request, .environment = {{"GIT_LITERAL_PATHSPECS", "1"}}});
  const auto lines = split_lines(reply);
  return {lines.begin(), lines.end()};
}

bool Repository::has_commit(const CommitId& id) { return objects().find_at_hand(id).has_value(); }

std::vector<CommitId> Repository::ancestors(const CommitId& commit, std::size_t limit) {
  return rev_list({"--first-parent", fmt::format("--max-count={}", limit)}, {commit});
}

bool Repository::is_ancestor(const CommitId& ancestor, const CommitId& descendant) {
  return ancestor == descendant || merge_base(ancestor, descendant) == ancestor;
}

std::optional<CommitId> Repository::merge_base(const CommitId& left, const CommitId& right) {
  const Captured reply = try_run({"merge-base", "--end-of-options", left, right});
  if (reply.ok()) return CommitId(trim(reply.output));
  if (reply.exit.code == 1) return std::nullopt;
  throw external_error("git merge-base failed: {}", trim(reply.errors));
}

std::map<std::string, CommitId> Repository::refs(const std::vector<std::string>& prefixes) {
  Args args = {"for-each-ref", "--format=%(refname) %(objectname) %(symref)", "--"};
  args.insert(args.end(), prefixes.begin(), prefixes.end());
  const std::string listing = run(args);
  std::map<std::string, CommitId> found;
  for (const std::string_view line : split_lines(listing)) {
    const auto words = split_words(line);
    if (words.size() == 2) found.emplace(words[0], words[1]);
  }
  return found;
}

std::optional<std::string> Repository::symbolic_ref(const std::string& name) {
  const Captured reply = try_run({"symbolic-ref", "--quiet", "--", name});
  if (!reply.ok()) return std::nullopt;
  return std::string(trim(reply.output));
}

}  // namespace regraft::git
