// One conversation with one worker, which holds the same devices from start to end, so that head
// and base are compared on the same hardware. Sessions come from runner/pool.hpp.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "config/project.hpp"
#include "model/batch.hpp"
#include "model/device.hpp"
#include "runner/artifact.hpp"
#include "runner/messages.hpp"

namespace regraft::runner {

// The runner failed, not the code: a lost connection, a killed worker, a cancelled job, a full
// disk. It is already on the runner's record. The session is over; another lease may succeed.
class RunnerFault : public Error {
 public:
  RunnerFault(std::string runner, std::string_view problem)
      : Error(Kind::kExternal, fmt::format("runner {}: {}", runner, problem)),
        runner_(std::move(runner)),
        problem_(problem) {}

  [[nodiscard]] const std::string& runner() const { return runner_; }
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  std::string runner_;
  std::string problem_;
};

// Receives output as it is written, secrets masked, on the calling thread.
using OutputSink = std::function<void(std::string_view)>;

// One thread's. Besides RunnerFault, a call throws the Error of cancellation, or another Error
// when the source cannot be read (a submodule that cannot be fetched), which no runner would mend.
// Destroying it ends the worker and frees the slot.
class Session {
 public:
  virtual ~Session() = default;

  [[nodiscard]] virtual const std::string& runner() const = 0;
  [[nodiscard]] virtual const std::string& host() const = 0;
  [[nodiscard]] virtual const std::vector<Device>& devices() const = 0;  // Those that it holds.

  // Checks out and builds. Each side has a work tree of its own, so runs may alternate between
  // them; building a side again replaces what it held. Needed even where there is no `build`.
  [[nodiscard]] virtual BuildResult build(const BuildRequest& request,
                                          const OutputSink& sink = {}) = 0;

  // Finds the artifact of these files and commands and of this runner's toolchain in the site's
  // cache, or builds it here and puts it there. While anybody else, in any process, is making it,
  // this waits for theirs. A failed build is not kept. No side is changed. May throw CannotTravel.
  [[nodiscard]] virtual MadeArtifact make_artifact(const BuildRequest& request,
                                                   const OutputSink& sink = {}) = 0;

  // In place of `build`: makes `request.side` hold an artifact that a session of the same pool and
  // trust made. This, and `run` on that side, may throw CannotTravel or ArtifactLost.
  virtual void take_artifact(const BuildRequest& request, const ArtifactPtr& artifact) = 0;

  // Runs these tests, or all where there are none, in a fresh process on a side that has built.
  // Its tree, and what its build installed elsewhere, are first made as the build left them.
  [[nodiscard]] virtual Batch run(Side side, const config::Suite& suite,
                                  const std::vector<std::string>& tests = {},
                                  const OutputSink& sink = {}) = 0;

  // Lists the tests that `run` would run on a side that has built. Which tests exist may depend on
  // the devices. A listing that fails, or is empty, comes back as unsplittable.
  [[nodiscard]] virtual TestListing list(Side side, const config::Suite& suite,
                                         const OutputSink& sink = {}) = 0;

  // Runs whole groups of a listing, any number of them, as a share of the suite's first run. Unlike
  // `run`, it keeps every result that is reported, so a listed test may have several: see
  // results::listed_id. One that has none is in `not_run` or `absent`.
  [[nodiscard]] virtual Batch run_part(Side side, const config::Suite& suite,
                                       const std::vector<std::string>& tests,
                                       const OutputSink& sink = {}) = 0;

  // Puts on the runner's record a fault that the caller found, such as an ECC error in a log.
  virtual void report_fault(std::string_view problem) = 0;
};

using SessionPtr = std::unique_ptr<Session>;

}  // namespace regraft::runner
