#include "flow/worker_session.hpp"

#include "base/compress.hpp"
#include "protocol/clipped_log.hpp"
#include "runner/masking.hpp"

namespace regraft::flow {

WorkerSession::WorkerSession(RunnerSite& site, const config::SiteRunner& runner,
                             std::optional<FileLock> slot)
    : site_(site), runner_(runner), slot_(std::move(slot)) {}

WorkerSession::~WorkerSession() {
  if (link_ && link_->close() && job_) job_->mark_ended();
  if (has_worked_ && !has_faulted_) {
    site_.note(
        [&](store::Database& database) { store::clear_runner_faults(database, runner_.name); });
  }
}

void WorkerSession::open(const runner::OpenRequest& request, std::optional<Duration> patience) {
  if (runner_.slurm) job_.emplace(site_, runner_);
  runner::Launch launch = site_.launch(runner_, job_ ? job_->name() : "");
  if (patience) launch.start_timeout = std::min(launch.start_timeout, *patience);
  try {
    link_.emplace(launch, runner_.silence_timeout, site_.cancel());
  } catch (const Error& error) {
    site_.cancel().check();
    fail(error.what());
  }
  // An outsider chooses the submodules' URLs, so nothing is fetched for one with our credentials.
  exporter_.emplace(site_.options().directory,
                    site_.state_dir() / (request.trusted ? "submodules" : "submodules-untrusted"),
                    request.trusted ? site_.options().git_environment : Environment(),
                    site_.cancel());
  std::string no_log;
  opened_ = ask<runner::Opened>(request, {}, no_log);
  if (!opened_.refusal.empty()) fail(opened_.refusal);
  site_.note([&](store::Database& database) {
    store::save_runner(database, record());
    if (request.thorough) store::clear_runner_faults(database, runner_.name);
  });
}

runner::Labels WorkerSession::labels() const {
  return RunnerSite::detects_labels(runner_) ? runner::detected_labels(inventory())
                                             : runner_.labels;
}

BuildResult WorkerSession::build(Side side, const Source& source, const OutputSink& sink) {
  std::string log;
  BuildResult result = ask<runner::Built>(runner::BuildRequest{side, source}, sink, log).result;
  result.log = std::move(log);
  has_worked_ = true;
  return result;
}

Batch WorkerSession::run(Side side, const config::Suite& suite,
                         const std::vector<std::string>& tests, const OutputSink& sink) {
  std::string log;
  Batch batch = ask<runner::Ran>(runner::RunRequest{side, suite, tests}, sink, log).batch;
  runner::mask_batch(batch, site_.masker());
  batch.log = std::move(log);
  return batch;
}

template <class Answer, class Request>
Answer WorkerSession::ask(const Request& request, const OutputSink& sink, std::string& log) {
  protocol::Masker masker = site_.masker();
  protocol::ClippedLog clipped;
  const auto emit = [&](const std::string& text) {
    clipped.append(text);
    if (sink && !text.empty()) sink(text);
  };
  on_pipe([&](runner::Channel& channel) { channel.send(request); });
  while (true) {
    runner::Reply reply;
    on_pipe([&](runner::Channel& channel) { reply = runner::unpack_reply(channel.receive()); });
    if (const auto* output = std::get_if<runner::Output>(&reply)) {
      emit(masker.feed(output->text));
    } else if (const auto* want = std::get_if<runner::Want>(&reply)) {
      send_objects(*want);
    } else if (const auto* note = std::get_if<runner::Note>(&reply)) {
      site_.progress().step(fmt::format("{}: {}", runner_.name, note->text));
    } else if (const auto* fault = std::get_if<runner::Fault>(&reply)) {
      site_.cancel().check();
      if (fault->in_source) throw external_error("{}", fault->problem);
      fail(fault->problem);
    } else if (auto* answer = std::get_if<Answer>(&reply)) {
      emit(masker.finish());
      log = clipped.text();
      return std::move(*answer);
    } else {
      fail("the worker answered out of turn");
    }
  }
}

void WorkerSession::on_pipe(const std::function<void(runner::Channel&)>& use) {
  try {
    use(link_.value().channel());
  } catch (const Error& error) {
    site_.cancel().check();
    fail(link_->explain(error));
  }
}

void WorkerSession::send_objects(const runner::Want& want) {
  std::string pending;
  const auto send_pending = [&](bool last) {
    on_pipe(
        [&](runner::Channel& channel) { channel.send(runner::Chunk{compress(pending), last}); });
    pending.clear();
  };
  for (const ObjectName& object : want.objects) {
    site_.cancel().check();
    exporter_.value().read(want.lineage, object, [&](std::string_view piece) {
      while (!piece.empty()) {
        if (pending.size() == runner::kMaxChunkBytes) send_pending(false);
        const std::string_view part = piece.substr(0, runner::kMaxChunkBytes - pending.size());
        pending += part;
        piece.remove_prefix(part.size());
      }
    });
    send_pending(true);
  }
}

store::RunnerRecord WorkerSession::record() const {
  return {.name = runner_.name,
          .launcher = std::string(runner::launcher_name(runner_)),
          .labels = labels(),
          .slots = runner_.slots,
          .host = host(),
          .devices = describe(inventory().devices),
          .seen_at = host().empty() ? std::nullopt : std::optional(now())};
}

void WorkerSession::report_fault(std::string_view problem) {
  if (std::exchange(has_faulted_, true)) return;
  site_.note([&](store::Database& database) {
    store::Transaction transaction(database);
    store::save_runner(database, record());
    store::add_runner_fault(database, runner_.name, site_.masker().mask(problem));
    transaction.commit();
  });
}

void WorkerSession::fail(std::string_view problem) {
  report_fault(problem);
  throw RunnerFault(runner_.name, site_.masker().mask(problem));
}

}  // namespace regraft::flow
