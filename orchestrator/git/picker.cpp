#include "git/picker.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "git/merge/renames.hpp"
#include "git/prefetch.hpp"
#include "git/tree_diff.hpp"

namespace regraft::git {
namespace {

void fetch_parent(Repository& repository, const Commit& child) {
  std::string problem = "it has no remote";
  for (const Remote& remote : repository.remotes()) {
    try {
      repository.fetch(remote.name, {child.id}, {"--deepen=1"});
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kCancelled) throw;
      problem = error.what();
    }
    if (repository.find_commit(child.parents.front())) return;
  }
  throw external_error("this shallow clone lacks the parent of {}, and cannot fetch it: {}",
                       short_id(child.id), problem);
}

// Each version of the files that the change edits, unless `ours` settles them unread. With no
// `ours`, all of them.
void prefetch_edited_files(Repository& repository, const MergeSides& sides) {
  if (!is_partial_clone(repository)) return;
  std::vector<ObjectId> blobs;
  for (const FileChange& change : diff_trees(repository.objects(), sides.base, sides.theirs)) {
    const bool merging = !sides.ours.empty();
    const Node ours = merging ? repository.objects().lookup(sides.ours, change.path) : Node{};
    if (merging && (ours == change.before || ours == change.after)) continue;
    for (const Node& node : {change.before, ours, change.after}) {
      if (is_regular(node.mode)) blobs.push_back(node.id);
    }
  }
  prefetch(repository, blobs);
}

}  // namespace

Commit change_between(const CommitId& from, const ObjectId& to) {
  Commit change;
  change.parents = {from};
  change.tree = to;
  return change;
}

ObjectId Picker::base_tree(const Commit& source) {
  if (source.parents.empty()) return repository_.objects().add("tree", "");
  const CommitId& parent = source.parents.front();
  if (repository_.is_shallow() && !repository_.find_commit(parent)) {
    fetch_parent(repository_, source);
  }
  return repository_.commit(parent).tree;
}

std::vector<FileChange> Picker::changes(const Commit& source) {
  return diff_trees(repository_.objects(), base_tree(source), source.tree);
}

Patch Picker::patch(const Commit& source) {
  const ObjectId base = base_tree(source);
  prefetch_edited_files(repository_, {base, "", source.tree});
  return make_patch(repository_.objects(), base, source.tree);
}

std::optional<Merged> Picker::apply_quickly(const Commit& source, const ObjectId& onto) {
  repository_.check_time();
  const MergeSides sides{base_tree(source), onto, source.tree};
  prefetch_edited_files(repository_, sides);
  return quick_merge(repository_.objects(), attributes_, sides);
}

Merged Picker::apply(const Commit& source, const ObjectId& onto) {
  if (auto merged = apply_quickly(source, onto)) return std::move(*merged);
  const MergeSides sides{base_tree(source), onto, source.tree};
  Merged merged = merge_with_git(repository_, attributes_, sides);
  if (merged.clean())
    merged.conflicts = ambiguous_renames(repository_.objects(), sides, merged.tree);
  return merged;
}

std::vector<std::string> Picker::warnings(const Commit& source, const ObjectId& onto,
                                          const Merged& merged) {
  std::vector<std::string> found;
  const std::string_view name = short_id(source.id);
  if (source.parents.size() > 1) {
    found.push_back(fmt::format("{} is a merge, picked as its change to its first parent", name));
  }
  if (merged.is_verbatim) return found;

  ObjectStore& objects = repository_.objects();
  const FollowedRenames renames =
      followed_renames(objects, {base_tree(source), onto, source.tree}, merged.tree);
  if (!renames.to.empty() && !renames.from.empty()) {
    found.push_back(fmt::format("{}: its change to {} was made to {}", name,
                                join(renames.from, ", "), join(renames.to, ", ")));
  }
  const Patch wanted = patch(source);
  const Patch made = make_patch(objects, onto, merged.tree);
  if (wanted.balance() == made.balance()) return found;
  std::vector<std::string> differing;
  for (const auto& [path, lines] : wanted.files) {
    const auto same_path = made.files.find(path);
    if (same_path == made.files.end() || same_path->second != lines) differing.push_back(path);
  }
  found.push_back(
      fmt::format("{}: the pick's diff is not the source's, in {}; the branch may "
                  "already hold part of it",
                  name, join(differing, ", ")));
  return found;
}

}  // namespace regraft::git
