// A Session with a real worker at the end of a runner's pipe.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "runner/link.hpp"
#include "runner/session.hpp"
#include "runner/slurm_jobs.hpp"

namespace regraft::runner {

class WorkerSession : public Session {
 public:
  // `slot` is held until the worker has gone. The references must outlive the session.
  WorkerSession(RunnerSite& site, const config::SiteRunner& runner, Cancel cancel,
                std::optional<FileLock> slot = {});
  ~WorkerSession() override;

  // Starts the worker, waiting no longer than the runner allows or than `start_timeout`.
  void open(const OpenRequest& request, std::optional<Duration> start_timeout = {});
  // What the worker found, even if `open` then failed.
  [[nodiscard]] const Inventory& inventory() const { return opened_.inventory; }
  [[nodiscard]] Labels labels() const;

  [[nodiscard]] const std::string& runner() const override { return runner_.name; }
  [[nodiscard]] const std::string& host() const override { return opened_.inventory.host; }
  [[nodiscard]] const std::vector<Device>& devices() const override { return opened_.held; }
  [[nodiscard]] BuildResult build(const BuildRequest& request, const OutputSink& sink) override;
  [[nodiscard]] MadeArtifact make_artifact(const BuildRequest& request,
                                           const OutputSink& sink) override;
  void take_artifact(const BuildRequest& request, const ArtifactPtr& artifact) override;
  [[nodiscard]] Batch run(Side side, const config::Suite& suite,
                          const std::vector<std::string>& tests, const OutputSink& sink) override;
  [[nodiscard]] TestListing list(Side side, const config::Suite& suite,
                                 const OutputSink& sink) override;
  [[nodiscard]] Batch run_part(Side side, const config::Suite& suite,
                               const std::vector<std::string>& tests,
                               const OutputSink& sink) override;
  void report_fault(std::string_view problem) override;

 private:
  // Sends the request, and serves the worker until its answer comes. `serve` is offered each reply
  // that only this request expects, and says whether it was one.
  template <class Answer, class Request>
  [[nodiscard]] Answer ask(const Request& request, const OutputSink& sink, std::string& log,
                           const std::function<bool(Reply&)>& serve = {});
  [[nodiscard]] Batch ask_to_run(const RunRequest& request, const OutputSink& sink);
  [[nodiscard]] Reply receive();
  [[noreturn]] void raise(const Fault& fault);
  // Turns a failure of the pipe into a RunnerFault.
  void on_pipe(const std::function<void(Channel&)>& use);
  void send_objects(const Want& want);
  void send_blocks(const WantBlocks& want);
  void receive_blocks(const StoredArtifact& artifact);
  [[noreturn]] void fail(std::string_view problem);
  [[nodiscard]] RunnerRecord record() const;

  RunnerSite& site_;
  const config::SiteRunner& runner_;
  Cancel cancel_;
  std::optional<FileLock> slot_;
  std::optional<SlurmJobGuard> job_;
  std::optional<Link> link_;
  ObjectReader read_object_;
  Opened opened_;
  ArtifactScope scope_;
  std::map<Side, ArtifactPtr> taken_;  // A clean start may need their blocks again.
  Side side_in_use_ = Side::kHead;
  bool has_worked_ = false;
  bool has_faulted_ = false;
};

}  // namespace regraft::runner
