// Builds and runs the two sides of a comparison on one device.
//
// It leases the device when there is something to do there. Where the platform builds apart, it
// gives the device up while it waits for a build, and then goes back to the same runner.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "flow/verify/recorded_session.hpp"
#include "flow/verify/shared_builds.hpp"
#include "triage/test_ids.hpp"

namespace regraft::flow {

// A commit and the commands that go with it.
struct SideSetup {
  CommitId commit{};
  config::Platform platform{};
  std::map<std::string, config::Suite> suites{};  // By head's names, where this side has its own.
};

// One thread's. After a RunnerFault or ArtifactLost it is of no more use.
class Executor {
 public:
  // `can_move` is RecordedSession's.
  Executor(const PlatformContext& context, SharedBuilds& builds, runner::LeaseRequest lease,
           SideSetup head, SideSetup base, bool can_move);

  // Makes a side hold this source, unless it does. Returns the failure where it does not build.
  const std::optional<triage::Attempt>& build(Side side, const Source& source);
  // The same for a side whose build is not being judged: a failure that may be chance is tried
  // again. Its last result stands for later calls.
  const std::optional<triage::Attempt>& build_with_retries(Side side, const Source& source);
  // Makes the next `build` of this side build from clean, whatever it holds.
  void forget(Side side);

  // These three take a side that has built. Runs these tests, or all where there are none.
  [[nodiscard]] triage::Execution run(Side side, const config::Suite& suite,
                                      std::vector<std::string> tests);
  // Runs listed tests as the suite would, and keeps whatever else they report.
  [[nodiscard]] triage::Execution run_part(Side side, const config::Suite& suite,
                                           std::vector<std::string> tests);
  // Its ids are as `run` gives and takes them.
  [[nodiscard]] TestListing list(Side side, const config::Suite& suite);

  // Leases the device if need be.
  [[nodiscard]] const std::vector<Device>& devices() { return device().session().devices(); }
  // Of the last lease.
  [[nodiscard]] const std::string& runner() const { return lease_.back_to; }
  [[nodiscard]] int leases() const { return leases_; }
  // The ids of a recorded run of the suite, as `run` gives and takes them. Called first, it makes
  // tests whose ids vary keep these ones.
  [[nodiscard]] std::vector<std::string> match_tests(const std::string& suite,
                                                     std::vector<std::string> ids) {
    return ids_[suite].match(std::move(ids));
  }
  // The test's entry in Batch::commands on head, or nothing.
  [[nodiscard]] std::string command_for(const std::string& suite, const std::string& test) const;

  // Spent running tests.
  [[nodiscard]] Duration running_time() const { return running_time_; }

 private:
  struct Tree {
    std::optional<Source> source{};
    SharedBuilds::Numbered built{};
    bool forgotten = false;
    bool is_on_device = false;

    [[nodiscard]] bool is_of(const Source& wanted) const {
      return source && source->commit == wanted.commit && source->overlay == wanted.overlay;
    }
    [[nodiscard]] bool holds(const Source& wanted) const { return is_of(wanted) && !forgotten; }
  };

  [[nodiscard]] Tree& tree(Side side) { return trees_.at(static_cast<std::size_t>(side)); }
  // Head's tests, laid over base, come with head's commands.
  [[nodiscard]] const SideSetup& setup_of(Side side, const Source& source) const {
    return side == Side::kBase && source.overlay.empty() ? base_ : head_;
  }
  [[nodiscard]] runner::BuildRequest request_for(Side side, const Source& source) const;
  [[nodiscard]] RecordedSession& device();
  void release_device();
  // Calls `use` with the side on the device, and with the suite as that side defines it.
  void on_device(Side side, const config::Suite& suite,
                 const std::function<void(const Source&, const config::Suite&)>& use);
  [[nodiscard]] triage::Execution execute(Side side, const config::Suite& suite,
                                          std::vector<std::string> tests, bool is_part);

  const PlatformContext& context_;
  SharedBuilds& builds_;
  runner::LeaseRequest lease_;
  SideSetup head_;
  SideSetup base_;
  bool can_move_;
  std::optional<RecordedSession> device_;
  int leases_ = 0;
  std::array<Tree, 2> trees_;
  std::map<std::string, triage::TestIds> ids_;  // By suite, as is the next.
  std::map<std::string, std::map<std::string, std::string>> commands_;
  Duration running_time_{};
};

}  // namespace regraft::flow
