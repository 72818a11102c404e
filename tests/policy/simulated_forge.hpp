// The simulation's repository, and what people do in it.
#pragma once

#include <array>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "model/job.hpp"

namespace regraft::policy {

using Bugs = unsigned;  // One bit each.

inline constexpr PullNumber kSource = 1;  // It is to be backported. #2 is an issue that also asks.
inline constexpr PullNumber kOutsiders = 4;
inline constexpr std::array<PullNumber, 2> kIntoBranch = {3, kOutsiders};

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t count) { return random_() % count; }
  bool one_in(std::size_t count) { return below(count) == 0; }

 private:
  std::mt19937 random_;
};

struct SimulatedPull {
  CommitId head{};
  bool open = true;
  int state_changes = 0;  // Each allows its comparison to be made again.
};

class SimulatedForge {
 public:
  explicit SimulatedForge(Dice& dice) : dice_(dice) {
    bugs[tip] = 0;
    for (const PullNumber number : kIntoBranch) push_to_pull(number);
  }

  std::map<CommitId, Bugs> bugs;
  CommitId tip{"0"};
  std::map<PullNumber, SimulatedPull> pulls;
  std::vector<job::Command> comments;
  bool labelled = false;
  bool merged = false;
  std::vector<JobPayload> deliveries;  // Yet to be made.

  [[nodiscard]] bool is_broken(const CommitId& head, const CommitId& base) const {
    return bugs.at(head) == ~Bugs{0} || (bugs.at(head) & bugs.at(base)) != 0;
  }

  // Somebody does one thing.
  void act() {
    const PullNumber number = kIntoBranch.at(dice_.below(kIntoBranch.size()));
    const std::size_t choice = dice_.below(12);
    if (choice < 3) {
      tip = new_commit(bugs[tip] | (dice_.one_in(2) ? Bugs{1} << next_bug_++ % 31 : 0));
      deliveries.emplace_back(job::LookAtBranch{"rel"});
    } else if (choice == 3) {
      push_to_pull(number);
    } else if (choice == 4) {
      pulls[number].open = !pulls[number].open;
      ++pulls[number].state_changes;
      deliveries.emplace_back(job::LookAtPullRequest{number});
    } else if (choice < 8) {
      const std::array<std::string, 5> bodies = {"rerun", "cancel", "waive", pulls[number].head,
                                                 pulls[number].head};
      comment(number, bodies.at(dice_.below(bodies.size())));
    } else if (choice < 10) {
      comment(dice_.one_in(2) ? kSource : 2, dice_.one_in(3) ? "cancel" : "backport");
    } else {
      merged = merged || dice_.one_in(4);
      labelled = dice_.one_in(2);
      deliveries.emplace_back(job::LookAtPullRequest{kSource});
    }
  }

 private:
  CommitId new_commit(Bugs its) {
    CommitId commit(std::to_string(bugs.size()));
    bugs[commit] = its;
    return commit;
  }

  // A head's bugs are those of the branch that it clashes with; all ones is broken on any base.
  void push_to_pull(PullNumber number) {
    pulls[number].head = new_commit(dice_.one_in(4) ? ~Bugs{0} : Bugs{1} << dice_.below(6));
    deliveries.emplace_back(job::LookAtPullRequest{number});
  }

  void comment(PullNumber number, const std::string& body) {
    comments.push_back({{std::ssize(comments) + 1, number, "ann", body}});
    deliveries.emplace_back(comments.back());
  }

  Dice& dice_;
  unsigned next_bug_ = 0;
};

}  // namespace regraft::policy
