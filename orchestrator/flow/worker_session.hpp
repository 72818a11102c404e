// A Session with a real worker at the end of a runner's pipe.
#pragma once

#include <optional>

#include "flow/session.hpp"
#include "flow/slurm_jobs.hpp"
#include "git/exporter.hpp"
#include "runner/link.hpp"

namespace regraft::flow {

class WorkerSession : public Session {
 public:
  // `slot` is held until the worker has gone. The references must outlive the session.
  WorkerSession(RunnerSite& site, const config::SiteRunner& runner,
                std::optional<FileLock> slot = {});
  ~WorkerSession() override;

  // Starts the worker, waiting no longer than the runner allows or than `patience`.
  void open(const runner::OpenRequest& request, std::optional<Duration> patience = {});
  // What the worker found, even if `open` then failed.
  [[nodiscard]] const runner::Inventory& inventory() const { return opened_.inventory; }
  [[nodiscard]] runner::Labels labels() const;

  [[nodiscard]] const std::string& runner() const override { return runner_.name; }
  [[nodiscard]] const std::string& host() const override { return opened_.inventory.host; }
  [[nodiscard]] const std::vector<Device>& devices() const override { return opened_.held; }
  [[nodiscard]] BuildResult build(Side side, const Source& source, const OutputSink& sink) override;
  [[nodiscard]] Batch run(Side side, const config::Suite& suite,
                          const std::vector<std::string>& tests, const OutputSink& sink) override;
  void report_fault(std::string_view problem) override;

 private:
  // Sends the request, and serves the worker until its answer comes.
  template <class Answer, class Request>
  [[nodiscard]] Answer ask(const Request& request, const OutputSink& sink, std::string& log);
  // Turns a failure of the pipe into a RunnerFault.
  void on_pipe(const std::function<void(runner::Channel&)>& use);
  void send_objects(const runner::Want& want);
  [[noreturn]] void fail(std::string_view problem);
  [[nodiscard]] store::RunnerRecord record() const;

  RunnerSite& site_;
  const config::SiteRunner& runner_;
  std::optional<FileLock> slot_;
  std::optional<SlurmJobGuard> job_;
  std::optional<runner::Link> link_;
  std::optional<git::Exporter> exporter_;
  runner::Opened opened_;
  bool has_worked_ = false;
  bool has_faulted_ = false;
};

}  // namespace regraft::flow
