#include "git/tree_diff.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace regraft::git {
namespace {

constexpr std::size_t kMaxChangedFiles = 1'000'000;

Node unless_folder(const Node& node) { return node.is_folder() ? Node{} : node; }

void diff_folders(ObjectStore& objects, const std::string& folder, const Node& before,
                  const Node& after, std::vector<FileChange>& changes) {
  check_depth(folder);
  const auto open = [&](const Node& node) {
    return node.is_folder() ? objects.tree(node.id) : std::make_shared<const Tree>();
  };
  for (const TreeEdit& edit : open(before)->edits_to(*open(after))) {
    FileChange change{folder + edit.name, unless_folder(edit.before), unless_folder(edit.after)};
    if (edit.before.is_folder() || edit.after.is_folder()) {
      diff_folders(objects, change.path + "/", edit.before, edit.after, changes);
    }
    if (change.before != change.after) changes.push_back(std::move(change));
  }
  if (changes.size() > kMaxChangedFiles) {
    throw input_error("the trees differ in more than {} files", kMaxChangedFiles);
  }
}

}  // namespace

std::vector<FileChange> diff_trees(ObjectStore& objects, const ObjectId& before,
                                   const ObjectId& after) {
  std::vector<FileChange> changes;
  diff_folders(objects, "", {Mode::kFolder, before}, {Mode::kFolder, after}, changes);
  std::sort(changes.begin(), changes.end(),
            [](const FileChange& left, const FileChange& right) { return left.path < right.path; });
  return changes;
}

ObjectId with_node(ObjectStore& objects, const ObjectId& tree, std::string_view path,
                   const Node& node) {
  const std::size_t slash = path.find('/');
  const auto folder = objects.tree(tree);
  TreeEdit edit{std::string(path.substr(0, slash)), folder->find(path.substr(0, slash)), node};
  if (slash != std::string_view::npos) {
    const ObjectId empty = objects.add("tree", "");
    const ObjectId inner = with_node(objects, edit.before.is_folder() ? edit.before.id : empty,
                                     path.substr(slash + 1), node);
    edit.after = inner == empty ? Node{} : Node{Mode::kFolder, inner};
  }
  return objects.add("tree", folder->with({edit}));
}

void check_depth(std::string_view folder) {
  if (std::count(folder.begin(), folder.end(), '/') > kMaxTreeDepth) {
    throw input_error("folders nest more than {} deep, under {}", kMaxTreeDepth,
                      folder.substr(0, 80));
  }
}

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace regraft::git
