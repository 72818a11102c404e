// Whether the new branch has a patch that conflicts with it. A patch that is wrongly called present
// is lost, so history's word is never enough: the files must agree, and any doubt means no.
#pragma once

#include <string>
#include <vector>

#include "flow/backport/target.hpp"
#include "git/history/edits.hpp"

namespace regraft::flow {

struct Whereabouts {
  bool is_present = false;
  CommitId copy{};
  std::string reason{};  // A clause. It may say why a likely copy does not count.
};

class Successor {
 public:
  // The target's "trunk" is the old branch, and `patches` are its own commits, oldest first.
  Successor(Target& target, CommitId old_tip, const std::vector<const git::Entry*>& patches);

  [[nodiscard]] Whereabouts find(const git::Entry& patch, const git::Merged& merged);
  // Whether the commit of the new branch can be all of the patch.
  [[nodiscard]] bool covers(const CommitId& copy, const git::Entry& patch);

 private:
  [[nodiscard]] Whereabouts by_name(const git::Entry& patch);
  [[nodiscard]] Whereabouts by_content(const git::Entry& patch);
  [[nodiscard]] std::string first_lacking(const git::Edits& edits, const CommitId& copy);
  [[nodiscard]] std::vector<std::pair<const git::Entry*, git::Edits>> versions_of(
      const git::Entry& patch);

  Target& target_;
  git::Picker& picker_;
  git::Repository& repository_;
  CommitId old_tip_;
  const std::vector<const git::Entry*>& patches_;
};

}  // namespace regraft::flow
