// A release branch with its history and trunk's: it tells which of trunk's commits it holds.
#pragma once

#include <map>
#include <vector>

#include "flow/clone/clone.hpp"
#include "git/adapter.hpp"
#include "git/branches.hpp"
#include "git/history/presence.hpp"
#include "store/backports.hpp"
#include "store/open.hpp"

namespace regraft::flow {

class Target {
 public:
  enum class Reach {
    kSinceFork,  // Or since the oldest of `commits`, where that is earlier.
    kWhole,      // For what later commits say about inherited ones.
  };

  // A trunk that shares no history with the branch is an input error.
  Target(const Clone& clone, store::LazyDatabase& store, git::Picker& picker, git::Branch branch,
         const git::Branch& trunk, const std::vector<CommitId>& commits,
         Reach reach = Reach::kSinceFork);

  [[nodiscard]] const git::Branch& branch() const { return branch_; }
  [[nodiscard]] const git::ObjectId& tree() const { return tree_; }
  [[nodiscard]] const git::History& history() const { return history_; }
  [[nodiscard]] git::Picker& picker() { return picker_; }
  // False in a shallow clone that does not reach the fork.
  [[nodiscard]] bool has_whole_history() const { return has_whole_history_; }
  [[nodiscard]] const store::StoredMark* mark_of(const git::Entry& commit) const;

  // The backports to it that were asked for, the newest first.
  [[nodiscard]] std::vector<store::StoredBackport> backports() const;

  struct Trial {
    git::Merged merged;
    git::Presence presence{};
  };
  // Applies the commit to `onto`, a tree on top of the branch, and judges whether it was there.
  [[nodiscard]] Trial attempt(const git::Entry& commit, const git::ObjectId& onto);
  // For a commit that conflicts on `onto`.
  [[nodiscard]] git::Proposal adapt(const git::Commit& commit, const git::ObjectId& onto);
  // A cheaper test of presence, from history and in-process merges alone.
  [[nodiscard]] bool holds(const git::Entry& commit);
  // What history alone says: no file is merged.
  [[nodiscard]] std::optional<Match> find_copy(const git::Entry& commit) {
    return judge_.copies().find(commit);
  }
  [[nodiscard]] std::optional<Match> guess(const git::Entry& commit);

 private:
  store::LazyDatabase& store_;
  Clone clone_;
  git::Picker& picker_;
  git::Branch branch_;
  git::ObjectId tree_;
  bool has_whole_history_;
  git::History history_;
  git::PresenceJudge judge_;
  std::map<CommitId, store::StoredMark> marks_;
  std::map<const git::Entry*, bool> held_;
};

}  // namespace regraft::flow
