// Runs a session's commands: in its environment and sandbox, under a time limit, leaving no
// process.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/process.hpp"
#include "runner/messages.hpp"
#include "worker/gpus.hpp"
#include "worker/janitor.hpp"

namespace regraft::worker {

using TextSink = std::function<void(std::string_view)>;

struct Job {
  std::string script;
  std::vector<Path> folders;  // Those that it may write. It starts in the first.
  Environment variables{};
  Duration timeout{};
};

struct Ending {
  Exit exit{};
  bool timed_out = false;

  [[nodiscard]] bool ok() const { return exit.ok() && !timed_out; }
};

// What the commands of one build or one attempt have in common.
struct Surroundings {
  Environment variables{};
  bool shares_tmp = false;  // Else TMPDIR is a new, empty folder.
  Path home{};              // These three are for the sandbox.
  std::vector<Path> readable{};
  std::vector<Path> writable{};
};

class Shell {
 public:
  Shell(const runner::OpenRequest& request, const Path& work_root, const GpuHold& gpus,
        Cancel cancel);

  // What jobs have of the worker's own environment.
  [[nodiscard]] const Environment& inherited() const { return inherited_; }
  // Holds for the commands that follow.
  void enter(Surroundings surroundings);
  // What those get.
  [[nodiscard]] const Environment& environment() const { return environment_; }
  // Their own TMPDIR, if they have one.
  [[nodiscard]] Path tmp_folder() const { return tmp_ ? tmp_->path() : Path(); }

  // A failure that is the machine's doing, such as a full disk, is an Error and not an Ending.
  [[nodiscard]] Ending run(const Job& job, const TextSink& output);

 private:
  void rule_out_machine(const Job& job, const Ending& ending, bool lacked_space) const;

  Cancel cancel_;
  std::optional<TempDir> tmp_;  // Removed once the janitor has ended what writes there.
  Janitor janitor_;
  Environment inherited_;
  Surroundings surroundings_;
  Environment environment_;
  std::vector<std::string> sandbox_;  // Empty without one.
  bool under_scheduler_;
};

}  // namespace regraft::worker
