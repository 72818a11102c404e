#include "git/merge/quick_merge.hpp"

#include "git/merge/text_merge.hpp"
#include "git/tree_diff.hpp"

namespace regraft::git {
namespace {

// Why these rules give git's result: git looks for a renamed file only where one side lacks a path
// that the other changed, and for a renamed folder only where one side lacks a folder that the
// other added to. Either way `ours` differs from `base` at an entry that is not of one kind on all
// three sides, and there we give up.
class QuickMerge {
 public:
  QuickMerge(ObjectStore& objects, Attributes& attributes, const ObjectId& target)
      : objects_(objects), attributes_(attributes), target_(target) {}

  std::optional<Node> merge(const std::string& path, const Node& base, const Node& ours,
                            const Node& theirs) {
    if (ours == base) return theirs;
    if (theirs == base) return ours;
    if (base.is_folder() && ours.is_folder() && theirs.is_folder()) {
      return merge_folder(path.empty() ? path : path + "/", base, ours, theirs);
    }
    if (is_regular(base.mode) && is_regular(ours.mode) && is_regular(theirs.mode)) {
      return merge_file(path, base, ours, theirs);
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_verbatim() const { return is_verbatim_; }

 private:
  std::optional<Node> merge_folder(const std::string& folder, const Node& base, const Node& ours,
                                   const Node& theirs) {
    check_depth(folder);
    const auto our_tree = objects_.tree(ours.id);
    std::vector<TreeEdit> edits = objects_.tree(base.id)->edits_to(*objects_.tree(theirs.id));
    for (TreeEdit& edit : edits) {
      auto merged = merge(folder + edit.name, edit.before, our_tree->find(edit.name), edit.after);
      if (!merged) return std::nullopt;
      edit.after = std::move(*merged);
    }
    std::string bytes = our_tree->with(edits);
    if (bytes.empty() && !folder.empty()) return Node{};
    return Node{Mode::kFolder, objects_.add("tree", std::move(bytes))};
  }

  std::optional<Node> merge_file(const std::string& path, const Node& base, const Node& ours,
                                 const Node& theirs) {
    const Mode mode = ours.mode == base.mode ? theirs.mode : ours.mode;
    if (ours.id == base.id) return Node{mode, theirs.id};
    if (theirs.id == ours.id) is_verbatim_ = false;
    if (theirs.id == base.id || theirs.id == ours.id) return Node{mode, ours.id};
    if (!attributes_.merges_as_plain_text(target_, path)) return std::nullopt;
    std::optional<std::string> text = merge_text_if_certain(objects_.read(base.id, "blob").bytes,
                                                            objects_.read(ours.id, "blob").bytes,
                                                            objects_.read(theirs.id, "blob").bytes);
    if (!text) return std::nullopt;
    return Node{mode, objects_.add("blob", std::move(*text))};
  }

  ObjectStore& objects_;
  Attributes& attributes_;
  const ObjectId& target_;
  bool is_verbatim_ = true;
};

}  // namespace

std::optional<Merged> quick_merge(ObjectStore& objects, Attributes& attributes,
                                  const MergeSides& sides) {
  QuickMerge merger(objects, attributes, sides.ours);
  const std::optional<Node> root = merger.merge(
      "", {Mode::kFolder, sides.base}, {Mode::kFolder, sides.ours}, {Mode::kFolder, sides.theirs});
  if (!root) return std::nullopt;
  return Merged{.tree = root->id, .is_verbatim = merger.is_verbatim()};
}

}  // namespace regraft::git
