#include "git/object_store.hpp"

#include <git2/errors.h>
#include <git2/object.h>
#include <git2/odb.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "git/commit.hpp"
#include "git/libgit2.hpp"

namespace regraft::git {
namespace {

constexpr std::size_t kMaxAddedBytes = std::size_t{32} << 20U;  // More go to disk.
constexpr std::size_t kMaxCachedTreeBytes = std::size_t{32} << 20U;

}  // namespace

ObjectStore::ObjectStore(Path directory, HashKind hash, Fallback fallback)
    : directory_(std::move(directory)), hash_(hash), fallback_(std::move(fallback)) {}

ObjectStore::~ObjectStore() { git_odb_free(database_); }

bool ObjectStore::is_id(std::string_view text) const {
  return text.size() == 2 * raw_id_size(hash_) && is_hex(text);
}

// Only the object folder is opened, so the way that the repository stores references, its index
// and its work trees do not matter.
std::optional<Object> ObjectStore::read_with_libgit2(const ObjectId& id) {
  if (database_ == nullptr) {
    start_libgit2();
    check_libgit2(git_odb_open(&database_, directory_.c_str()), directory_.string());
  }
  git_oid name;
  check_libgit2(git_oid_fromstr(&name, id.c_str()), id);
  git_odb_object* found = nullptr;
  if (git_odb_read(&found, database_, &name) < 0) return std::nullopt;  // git gets the last word.
  const std::shared_ptr<git_odb_object> owner(found, git_odb_object_free);
  return Object{git_object_type2string(git_odb_object_type(found)),
                {static_cast<const char*>(git_odb_object_data(found)), git_odb_object_size(found)},
                owner};
}

std::optional<Object> ObjectStore::find_at_hand(const ObjectId& id) {
  if (!is_id(id)) return std::nullopt;
  if (const auto added = added_.find(to_raw(id)); added != added_.end()) return added->second;
  return hash_ == HashKind::kSha1 ? read_with_libgit2(id) : fallback_(id);
}

std::optional<Object> ObjectStore::find(const ObjectId& id) {
  if (auto object = find_at_hand(id)) return object;
  return is_id(id) && hash_ == HashKind::kSha1 ? fallback_(id) : std::nullopt;
}

Object ObjectStore::read(const ObjectId& id, std::string_view type) {
  std::optional<Object> object = find(id);
  if (!object) throw input_error("the repository lacks {} {}", type, id);
  if (object->type != type) throw input_error("{} is a {}, not a {}", id, object->type, type);
  return std::move(*object);
}

std::shared_ptr<const Tree> ObjectStore::tree(const ObjectId& id) {
  if (const auto cached = trees_.find(id); cached != trees_.end()) return cached->second;
  auto parsed = std::make_shared<const Tree>(id, read(id, "tree"));
  if (tree_bytes_ > kMaxCachedTreeBytes) {
    trees_.clear();
    tree_bytes_ = 0;
  }
  tree_bytes_ += parsed->memory();
  return trees_[id] = std::move(parsed);
}

Node ObjectStore::lookup(const ObjectId& tree, std::string_view path) {
  Node node{Mode::kFolder, tree};
  for (const std::string_view name : split(path, '/')) {
    if (!node.is_folder()) return {};
    node = this->tree(node.id)->find(name);
  }
  return node;
}

ObjectId ObjectStore::add(std::string type, std::string bytes) {
  if (added_bytes_ > kMaxAddedBytes) {
    while (!added_.empty()) keep(to_hex(added_.begin()->first));
  }
  Object object = make_object(std::move(type), std::move(bytes));
  ObjectId id = hash_object(hash_, object);
  if (added_.try_emplace(to_raw(id), object).second) added_bytes_ += object.bytes.size();
  return id;
}

void ObjectStore::keep(const ObjectId& id) {
  const auto found = added_.find(to_raw(id));
  if (found == added_.end()) return;
  const Object object = found->second;
  if (object.type == "commit") {
    const Commit commit = parse_commit(CommitId(id), object.bytes);
    keep(commit.tree);
    for (const CommitId& parent : commit.parents) keep(parent);
  } else if (object.type == "tree") {
    const Tree folder(id, object);
    for (const TreeEntry& entry : folder.entries()) {
      if (added_.contains(entry.raw_id)) keep(to_hex(entry.raw_id));
    }
  }
  write_loose(directory_, id, object);
  added_.erase(found);
  added_bytes_ -= object.bytes.size();
}

}  // namespace regraft::git
