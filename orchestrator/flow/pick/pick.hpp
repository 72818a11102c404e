// The merge alone: applying commits onto another. It writes commits and moves no reference.
#pragma once

#include <string>
#include <vector>

#include "flow/clone/clone.hpp"
#include "git/commit_writer.hpp"
#include "git/picker.hpp"
#include "model/backport.hpp"

namespace regraft::flow {

// Keeps what it learns about a repository from one pick to the next.
class PickSession {
 public:
  // With `adapting`, a conflict is adapted where it can be.
  PickSession(git::Repository& repository, bool sign_off, std::optional<Clone> adapting = {})
      : picker_(repository), writer_(repository, sign_off), adapting_(std::move(adapting)) {}

  // One commit for each that the revisions and ranges name, in ancestry order. One that changes
  // nothing is left out.
  [[nodiscard]] Pick pick(const std::vector<std::string>& revisions, const std::string& onto);

 private:
  git::Picker picker_;
  git::CommitWriter writer_;
  std::optional<Clone> adapting_;
};

}  // namespace regraft::flow
