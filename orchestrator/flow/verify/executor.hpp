// One leased runner at work for one run. It builds and runs what it is told to, reads the output,
// and stores every log and attempt as it arrives.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/cancel.hpp"
#include "base/progress.hpp"
#include "runner/session.hpp"
#include "store/run_writer.hpp"
#include "triage/interpret.hpp"
#include "triage/test_ids.hpp"

namespace regraft::flow {

// A commit and the commands that go with it.
struct SideSetup {
  CommitId commit{};
  config::Platform platform{};
  std::map<std::string, config::Suite> suites{};  // By head's names, where this side has its own.
};

class Executor {
 public:
  // With `can_move`, output that shows a broken machine throws RunnerFault, so that the work goes
  // elsewhere; without, it is an attempt with the outcome `infrastructure`.
  Executor(store::Database& database, Progress& progress, Cancel cancel, runner::SessionPtr session,
           store::PlatformWriter& writer, const triage::Wording& wording, SideSetup head,
           SideSetup base, bool can_move);

  // Makes a side hold this source, unless it does. Returns the failure where it does not build.
  const std::optional<triage::Attempt>& build(Side side, const Source& source);
  // The same for a side whose build is not being judged: a failure that may be chance is tried
  // again. Its last result stands for later calls.
  const std::optional<triage::Attempt>& build_with_retries(Side side, const Source& source);
  // Makes the next `build` of this side build from clean, whatever it holds.
  void forget(Side side);

  // Runs these tests, or all where there are none, on a side that has built.
  [[nodiscard]] triage::Execution run(Side side, const config::Suite& suite,
                                      std::vector<std::string> tests);

  [[nodiscard]] const runner::Session& session() const { return *session_; }
  // The ids of a recorded run of the suite, as `run` gives and takes them. Called first, it makes
  // tests whose ids vary keep these ones.
  [[nodiscard]] std::vector<std::string> match_tests(const std::string& suite,
                                                     std::vector<std::string> ids) {
    return ids_[suite].match(std::move(ids));
  }
  // The test's entry in Batch::commands on head, or nothing.
  [[nodiscard]] std::string command_for(const std::string& suite, const std::string& test) const;

  // Spent in `run`.
  [[nodiscard]] Duration running_time() const { return running_time_; }

 private:
  struct Tree {
    std::optional<Source> source;
    std::optional<triage::Attempt> failure;
    bool forgotten = false;

    [[nodiscard]] bool holds(const Source& wanted) const {
      return source && source->commit == wanted.commit && source->overlay == wanted.overlay;
    }
  };

  [[nodiscard]] Tree& tree(Side side) { return trees_.at(static_cast<std::size_t>(side)); }
  // Head's tests, laid over base, come with head's commands.
  [[nodiscard]] const SideSetup& setup_of(Side side, const Source& source) const {
    return side == Side::kBase && source.overlay.empty() ? base_ : head_;
  }
  [[nodiscard]] store::Batch begin(store::BatchKind kind, Side side, const Source& source,
                                   const std::string& suite);
  // Hands `work` a sink for the batch's output, and returns the notable lines of it.
  std::vector<triage::NotableLine> logged(
      const store::Batch& batch, const std::function<void(const runner::OutputSink&)>& work);
  void record(const store::Batch& batch, const std::vector<triage::Attempt>& attempts,
              Duration duration, std::string_view ending);
  [[nodiscard]] triage::Interpretation run_once(Side side, const config::Suite& suite,
                                                const std::vector<std::string>& tests,
                                                std::vector<std::string>& absent);

  store::Database& database_;
  Progress& progress_;
  Cancel cancel_;
  runner::SessionPtr session_;
  store::PlatformWriter& writer_;
  const triage::Wording& wording_;
  SideSetup head_;
  SideSetup base_;
  std::string platform_;
  bool can_move_;
  bool fault_reported_ = false;
  std::array<Tree, 2> trees_;
  std::map<std::string, triage::TestIds> ids_;  // By suite, as is the next.
  std::map<std::string, std::map<std::string, std::string>> commands_;
  Duration running_time_{};
};

}  // namespace regraft::flow
