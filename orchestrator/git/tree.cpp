#include "git/tree.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "base/error.hpp"

namespace regraft::git {
namespace {

// Old versions of git stored other permissions, which it now reads this way.
Mode canonical_mode(std::uint32_t mode) {
  const auto type = static_cast<Mode>(mode & 0170000U);
  if (type == Mode::kFolder || type == Mode::kSymlink || type == Mode::kSubmodule) return type;
  return (mode & 0100U) != 0 ? Mode::kExecutable : Mode::kFile;
}

// Trees are sorted as if each folder's name ended in a slash.
bool entry_precedes(const TreeEntry& left, const TreeEntry& right) {
  const std::size_t shared = std::min(left.name.size(), right.name.size());
  if (const int order = left.name.compare(0, shared, right.name, 0, shared)) return order < 0;
  const auto next = [shared](const TreeEntry& entry) -> unsigned char {
    if (shared < entry.name.size()) return entry.name[shared];
    return entry.mode == Mode::kFolder ? '/' : '\0';
  };
  return next(left) < next(right);
}

void append_entry(std::string& bytes, const TreeEntry& entry) {
  char mode[8];
  bytes.append(mode, std::to_chars(mode, std::end(mode), static_cast<unsigned>(entry.mode), 8).ptr);
  bytes.append(1, ' ').append(entry.name).append(1, '\0').append(entry.raw_id);
}

}  // namespace

Tree::Tree(const ObjectId& id, Object object) : object_(std::move(object)) {
  const std::size_t id_size = id.size() / 2;
  std::string_view rest = object_.bytes;
  entries_.reserve(rest.size() / (id_size + 16));
  while (!rest.empty()) {
    std::uint32_t mode = 0;
    const std::size_t space = std::from_chars(rest.begin(), rest.end(), mode, 8).ptr - rest.begin();
    const std::size_t end = rest.find('\0', space);
    if (end == std::string_view::npos || end <= space + 1 || rest.size() - end <= id_size) {
      throw input_error("tree {} is damaged", id);
    }
    entries_.push_back({rest.substr(space + 1, end - space - 1), canonical_mode(mode),
                        rest.substr(end + 1, id_size)});
    rest.remove_prefix(end + 1 + id_size);
  }
}

Node Tree::find(std::string_view name) const {
  for (const Mode kind : {Mode::kFile, Mode::kFolder}) {
    const auto found = std::lower_bound(entries_.begin(), entries_.end(), TreeEntry{name, kind, {}},
                                        entry_precedes);
    if (found != entries_.end() && found->name == name) return found->node();
  }
  return {};
}

std::vector<TreeEdit> Tree::edits_to(const Tree& other) const {
  std::map<std::string_view, TreeEdit> by_name;
  auto before = entries_.begin();
  auto after = other.entries_.begin();
  while (before != entries_.end() || after != other.entries_.end()) {
    const bool both = before != entries_.end() && after != other.entries_.end();
    if (both && *before == *after) {
      ++before, ++after;
    } else if (both ? !entry_precedes(*after, *before) : before != entries_.end()) {
      by_name[before->name].before = before->node();
      ++before;
    } else {
      by_name[after->name].after = after->node();
      ++after;
    }
  }
  std::vector<TreeEdit> edits;
  for (auto& [name, edit] : by_name) {
    edit.name = name;
    if (edit.before != edit.after) edits.push_back(std::move(edit));
  }
  return edits;
}

std::string Tree::with(const std::vector<TreeEdit>& edits) const {
  std::vector<std::string_view> replaced;
  std::vector<std::string> raw_ids(edits.size());
  std::vector<TreeEntry> added;
  for (std::size_t index = 0; index < edits.size(); ++index) {
    const TreeEdit& edit = edits[index];
    replaced.emplace_back(edit.name);
    raw_ids[index] = to_raw(edit.after.id);
    if (edit.after.exists()) added.push_back({edit.name, edit.after.mode, raw_ids[index]});
  }
  std::sort(replaced.begin(), replaced.end());
  std::sort(added.begin(), added.end(), entry_precedes);

  std::string bytes;
  bytes.reserve(object_.bytes.size());
  auto next = added.begin();
  for (const TreeEntry& entry : entries_) {
    while (next != added.end() && entry_precedes(*next, entry)) append_entry(bytes, *next++);
    if (!std::binary_search(replaced.begin(), replaced.end(), entry.name))
      append_entry(bytes, entry);
  }
  while (next != added.end()) append_entry(bytes, *next++);
  return bytes;
}

std::size_t Tree::memory() const {
  return object_.bytes.size() + entries_.capacity() * sizeof(TreeEntry);
}

}  // namespace regraft::git
