// Whether a branch holds a change. History names a copy, and the files must bear it out.
#pragma once

#include <optional>
#include <string>

#include "git/history/copies.hpp"

namespace regraft::git {

struct Presence {
  std::optional<Match> match{};  // Set when the change is there.
  std::optional<Match> guess{};
  std::string warning{};  // Where history and the files disagree.
};

class PresenceJudge {
 public:
  PresenceJudge(const History& history, Picker& picker, CommitId trunk, CommitId branch)
      : picker_(picker),
        copies_(history, picker),
        trunk_(std::move(trunk)),
        branch_(std::move(branch)) {}

  [[nodiscard]] CopyFinder& copies() { return copies_; }
  // `merged` is the result of applying the source to the tree `onto`.
  [[nodiscard]] Presence judge(const Entry& source, const ObjectId& onto, const Merged& merged);

 private:
  [[nodiscard]] Presence judge_clean(const Match& match, const ObjectId& onto,
                                     const ObjectId& tree);
  [[nodiscard]] Presence judge_conflict(const Match& match, const ObjectId& onto);
  [[nodiscard]] bool lacks_replacement(const Match& match, const ObjectId& onto);
  [[nodiscard]] bool was_taken_out(const Commit& copy);
  [[nodiscard]] bool would_repeat(const Match& match, const ObjectId& onto, const ObjectId& tree);

  Picker& picker_;
  CopyFinder copies_;
  CommitId trunk_;
  CommitId branch_;
};

}  // namespace regraft::git
