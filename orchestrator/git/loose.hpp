// Naming objects and storing them as loose files, for SHA-1 and SHA-256 repositories alike.
//
// libgit2 writes only SHA-1, and always compresses, which takes longer than a whole merge. Small
// objects are stored here without compression; `git gc` packs them like any others.
#pragma once

#include "base/files.hpp"
#include "git/object.hpp"
#include "git/object_id.hpp"

namespace regraft::git {

enum class HashKind { kSha1, kSha256 };

[[nodiscard]] constexpr std::size_t raw_id_size(HashKind kind) {
  return kind == HashKind::kSha1 ? 20 : 32;
}

[[nodiscard]] ObjectId hash_object(HashKind kind, const Object& object);
// Readers see the whole file or none. Its permissions follow the folder's, which may be shared.
void write_loose(const Path& objects_dir, const ObjectId& id, const Object& object);

}  // namespace regraft::git
