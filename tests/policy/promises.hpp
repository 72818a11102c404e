// What the simulation requires of the policy, and the record that it is judged by.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "policy/service_model.hpp"
#include "policy/simulated_forge.hpp"

namespace regraft::policy {

class Promises {
 public:
  using CommitPair = std::pair<CommitId, CommitId>;

  Promises(const SimulatedForge& forge, const ServiceModel& service)
      : forge_(forge), service_(service) {}

  // What has happened, kept apart from the policy's own state.
  std::map<RunId, Bugs> found;
  Bugs reported = 0;
  std::set<CommitPair> decided;
  std::set<CommitPair> spoilt;  // By a failure that is not tried again.
  std::set<CommitId> waived;
  std::set<CommitId> cancelled;
  std::set<CommitId> ever_approved;
  std::map<PullNumber, CommitId> approved_now;
  std::map<PullNumber, int> repeats_allowed;
  std::map<PullNumber, bool> asking;
  int picks_allowed = 0;

  void expect(bool holds, const std::string& promise) {
    if (!holds && broken_.empty()) broken_ = promise;
  }

  // Once all is quiet: the first promise that was broken, or empty.
  [[nodiscard]] std::string first_broken();

 private:
  void check_branch();
  void check_pull(PullNumber number);
  void check_requests();

  const SimulatedForge& forge_;
  const ServiceModel& service_;
  CommitId awaiting_approval_;
  std::string broken_;
};

}  // namespace regraft::policy
