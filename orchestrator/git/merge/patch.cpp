#include "git/merge/patch.hpp"

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "git/merge/line_diff.hpp"
#include "git/tree_diff.hpp"

namespace regraft::git {
namespace {

Object comparable_text(ObjectStore& objects, const Node& node) {
  if (!node.exists()) return make_object("blob", "");
  if (is_regular(node.mode)) {
    Object file = objects.read(node.id, "blob");
    if (is_diffable(file.bytes)) return file;
  }
  return make_object("blob", node.id + "\n");
}

void drop_zeros(LineBalance& balance) {
  std::erase_if(balance, [](const auto& entry) { return entry.second == 0; });
}

}  // namespace

LineBalance Patch::balance() const {
  LineBalance total;
  for (const auto& [path, lines_of_file] : files) {
    for (const auto& [line, count] : lines_of_file) total[line] += count;
  }
  drop_zeros(total);
  return total;
}

Patch make_patch(ObjectStore& objects, const ObjectId& before_tree, const ObjectId& after_tree) {
  Patch patch;
  std::string identity;
  for (const FileChange& change : diff_trees(objects, before_tree, after_tree)) {
    const bool new_mode = change.before.mode != change.after.mode;
    identity += fmt::format("{} {:o}\n", change.path,
                            new_mode ? static_cast<unsigned>(change.after.mode) + 1 : 0U);
    LineBalance& balance = patch.files[change.path];
    const Object before = comparable_text(objects, change.before);
    const Object after = comparable_text(objects, change.after);
    for (const Hunk& hunk : diff_lines(before.bytes, after.bytes)) {
      identity += sha256_hex(with_context(before.bytes, hunk.before, kContextLines));
      identity += sha256_hex(with_context(after.bytes, hunk.after, kContextLines));
      for (const std::string_view line : split_lines(hunk.before)) --balance[std::string(line)];
      for (const std::string_view line : split_lines(hunk.after)) ++balance[std::string(line)];
      patch.lines += count_lines(hunk.before) + count_lines(hunk.after);
    }
    drop_zeros(balance);
  }
  patch.id = sha256_hex(identity);
  return patch;
}

}  // namespace regraft::git
