// The merge alone: applying commits onto another. It writes commits and moves no reference.
#pragma once

#include <string>
#include <vector>

#include "git/commit_writer.hpp"
#include "git/picker.hpp"
#include "model/backport.hpp"

namespace regraft::flow {

// Keeps what it learns about a repository from one pick to the next.
class PickSession {
 public:
  PickSession(git::Repository& repository, bool sign_off)
      : picker_(repository), writer_(repository, sign_off) {}

  // One commit for each that the revisions and ranges name, in ancestry order. One that changes
  // nothing is left out.
  [[nodiscard]] Pick pick(const std::vector<std::string>& revisions, const std::string& onto);

 private:
  git::Picker picker_;
  git::CommitWriter writer_;
};

}  // namespace regraft::flow
