// Writing commits as the user's git would: their identity, their sign-off, their signature.
#pragma once

#include <string>

#include "git/repository.hpp"
#include "model/adaptation.hpp"

namespace regraft::git {

// "NAME <EMAIL>" of whoever commits here, or Regraft's own where git knows nobody.
[[nodiscard]] std::string committer_name(Repository& repository);

class CommitWriter {
 public:
  // Also signs off when `format.signOff` is set, and signs when `commit.gpgSign` is.
  CommitWriter(Repository& repository, bool sign_off)
      : repository_(repository), sign_off_(sign_off) {}

  // A stored commit with the source's author, date, encoding and message, and git's origin line.
  // The message says what was adapted.
  [[nodiscard]] CommitId write_pick(const Commit& source, const ObjectId& tree,
                                    const CommitId& parent,
                                    const std::vector<Adaptation>& adaptations = {});
  // The same commit in another place: it gains no origin line.
  [[nodiscard]] CommitId write_copy(Commit commit, const ObjectId& tree, const CommitId& parent);

 private:
  [[nodiscard]] const Identity& committer();
  [[nodiscard]] CommitId write_signed(const Commit& commit);

  Repository& repository_;
  bool sign_off_;
  std::optional<Identity> committer_;
  Stopwatch since_asked_;
};

// A stored commit that no branch will hold, for a trial. The same arguments give the same id.
[[nodiscard]] CommitId write_trial_commit(Repository& repository, const ObjectId& tree,
                                          std::vector<CommitId> parents,
                                          const std::string& subject);

}  // namespace regraft::git
