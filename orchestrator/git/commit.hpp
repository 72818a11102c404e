// A commit object, with its bytes as they are stored.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "git/object_id.hpp"
#include "model/commit_id.hpp"

namespace regraft::git {

struct Identity {
  std::string name;
  std::string email;
  UnixTime time = 0;
  std::string zone;  // "+0530".
};

struct Commit {
  CommitId id;
  ObjectId tree;
  std::vector<CommitId> parents;  // In a shallow clone, some may be absent from the repository.
  std::string author;             // "NAME <EMAIL> TIME ZONE".
  std::string committer;
  std::string encoding;  // Empty: UTF-8.
  std::string message;

  // The message's first line, as valid UTF-8.
  [[nodiscard]] std::string subject() const;
};

[[nodiscard]] Commit parse_commit(const CommitId& id, std::string_view bytes);
[[nodiscard]] std::string format_commit(const Commit& commit);
[[nodiscard]] Identity parse_identity(std::string_view line);

}  // namespace regraft::git
