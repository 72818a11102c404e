// A repository's objects. New ones stay in memory until they are kept, so a trial merge leaves
// nothing behind.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include "git/loose.hpp"
#include "git/tree.hpp"

struct git_odb;

namespace regraft::git {

class ObjectStore {
 public:
  // Reads what libgit2 cannot: SHA-256 objects, and those that a partial clone has yet to fetch.
  using Fallback = std::function<std::optional<Object>(const ObjectId&)>;

  ObjectStore(Path directory, HashKind hash, Fallback fallback);
  ObjectStore(const ObjectStore&) = delete;
  ObjectStore& operator=(const ObjectStore&) = delete;
  ~ObjectStore();

  [[nodiscard]] bool is_id(std::string_view text) const;

  [[nodiscard]] std::optional<Object> find(const ObjectId& id);
  // The same, but a partial clone fetches nothing for it.
  [[nodiscard]] std::optional<Object> find_at_hand(const ObjectId& id);
  // One that is absent, or of another type, is an input error.
  [[nodiscard]] Object read(const ObjectId& id, std::string_view type);
  [[nodiscard]] std::shared_ptr<const Tree> tree(const ObjectId& id);
  // What the tree holds at a path of any depth.
  [[nodiscard]] Node lookup(const ObjectId& tree, std::string_view path);

  [[nodiscard]] ObjectId add(std::string type, std::string bytes);
  // Stores an added object on disk, after the added objects that it refers to.
  void keep(const ObjectId& id);

 private:
  [[nodiscard]] std::optional<Object> read_with_libgit2(const ObjectId& id);

  Path directory_;
  HashKind hash_;
  Fallback fallback_;
  git_odb* database_ = nullptr;
  std::map<std::string, Object, std::less<>> added_;  // By raw id, as trees name them.
  std::size_t added_bytes_ = 0;
  std::unordered_map<ObjectId, std::shared_ptr<const Tree>> trees_;
  std::size_t tree_bytes_ = 0;
};

}  // namespace regraft::git
