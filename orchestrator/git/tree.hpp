// A tree object: the entries of one folder.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "git/object.hpp"
#include "git/object_id.hpp"

namespace regraft::git {

enum class Mode : std::uint32_t {
  kAbsent = 0,
  kFolder = 0040000,
  kFile = 0100644,
  kExecutable = 0100755,
  kSymlink = 0120000,
  kSubmodule = 0160000,
};

[[nodiscard]] constexpr bool is_regular(Mode mode) {
  return mode == Mode::kFile || mode == Mode::kExecutable;
}

// What a path holds.
struct Node {
  Mode mode = Mode::kAbsent;
  ObjectId id{};

  [[nodiscard]] bool exists() const { return mode != Mode::kAbsent; }
  [[nodiscard]] bool is_folder() const { return mode == Mode::kFolder; }
  bool operator==(const Node&) const = default;
};

// Points into the tree that it came from.
struct TreeEntry {
  std::string_view name;
  Mode mode = Mode::kAbsent;
  std::string_view raw_id;

  [[nodiscard]] Node node() const { return {mode, to_hex(raw_id)}; }
  bool operator==(const TreeEntry&) const = default;
};

// A name whose entry differs between two trees, or is to be replaced in one.
struct TreeEdit {
  std::string name;
  Node before;
  Node after;
};

class Tree {
 public:
  Tree() = default;
  // `id` gives the width of ids, and names a damaged tree in the input error.
  Tree(const ObjectId& id, Object object);

  [[nodiscard]] const std::vector<TreeEntry>& entries() const { return entries_; }
  [[nodiscard]] Node find(std::string_view name) const;
  // What turns this tree into the other. A file that becomes a folder is one edit.
  [[nodiscard]] std::vector<TreeEdit> edits_to(const Tree& other) const;
  // The bytes of this tree with each edit's `after` in place.
  [[nodiscard]] std::string with(const std::vector<TreeEdit>& edits) const;
  [[nodiscard]] std::size_t memory() const;

 private:
  Object object_;
  std::vector<TreeEntry> entries_;
};

}  // namespace regraft::git
