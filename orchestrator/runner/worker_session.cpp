#include "runner/worker_session.hpp"

#include "base/compress.hpp"
#include "protocol/clipped_log.hpp"
#include "runner/masking.hpp"

namespace regraft::runner {

WorkerSession::WorkerSession(RunnerSite& site, const config::SiteRunner& runner, Cancel cancel,
                             std::optional<FileLock> slot)
    : site_(site), runner_(runner), cancel_(std::move(cancel)), slot_(std::move(slot)) {}

WorkerSession::~WorkerSession() {
  if (link_ && link_->close() && job_) job_->mark_ended();
  if (has_worked_ && !has_faulted_) {
    site_.update_records([&](RunnerRecords& records) { records.clear_faults(runner_.name); });
  }
}

void WorkerSession::open(const OpenRequest& request, std::optional<Duration> start_timeout) {
  if (runner_.slurm) job_.emplace(site_, runner_);
  Launch launch = site_.launch(runner_, job_ ? job_->name() : "");
  if (start_timeout) launch.start_timeout = std::min(launch.start_timeout, *start_timeout);
  try {
    link_.emplace(launch, runner_.silence_timeout, cancel_);
  } catch (const Error& error) {
    cancel_.check();
    fail(error.what());
  }
  read_object_ = site_.options().open_objects(request.trusted);
  std::string no_log;
  opened_ = ask<Opened>(request, {}, no_log);
  if (!opened_.refusal.empty()) fail(opened_.refusal);
  site_.update_records([&](RunnerRecords& records) {
    records.save(record());
    if (request.thorough) records.clear_faults(runner_.name);
  });
}

Labels WorkerSession::labels() const {
  return RunnerSite::detects_labels(runner_) ? detected_labels(inventory()) : runner_.labels;
}

BuildResult WorkerSession::build(const BuildRequest& request, const OutputSink& sink) {
  std::string log;
  BuildResult result = ask<Built>(request, sink, log).result;
  result.log = std::move(log);
  has_worked_ = true;
  return result;
}

MadeArtifact WorkerSession::make_artifact(const BuildRequest& /*request*/,
                                          const OutputSink& /*sink*/) {
  throw CannotTravel("this worker keeps no artifacts");
}

void WorkerSession::take_artifact(const BuildRequest& /*request*/,
                                  const ArtifactPtr& /*artifact*/) {
  throw CannotTravel("this worker takes no artifacts");
}

Batch WorkerSession::run(Side side, const config::Suite& suite,
                         const std::vector<std::string>& tests, const OutputSink& sink) {
  return ask_to_run({side, suite, tests}, sink);
}

Batch WorkerSession::run_part(Side side, const config::Suite& suite,
                              const std::vector<std::string>& tests, const OutputSink& sink) {
  return ask_to_run({side, suite, tests, RunRequest::Purpose::kPart}, sink);
}

TestListing WorkerSession::list(Side side, const config::Suite& suite, const OutputSink& sink) {
  std::string log;
  TestListing listing =
      ask<Ran>(RunRequest{side, suite, {}, RunRequest::Purpose::kList}, sink, log).listing;
  listing.unsplittable = site_.masker().mask(listing.unsplittable);
  return listing;
}

Batch WorkerSession::ask_to_run(const RunRequest& request, const OutputSink& sink) {
  std::string log;
  Batch batch = ask<Ran>(request, sink, log).batch;
  mask_batch(batch, site_.masker());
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
  on_pipe([&](Channel& channel) { channel.send(request); });
  while (true) {
    Reply reply;
    on_pipe([&](Channel& channel) { reply = unpack_reply(channel.receive()); });
    if (const auto* output = std::get_if<Output>(&reply)) {
      emit(masker.feed(output->text));
    } else if (const auto* want = std::get_if<Want>(&reply)) {
      send_objects(*want);
    } else if (const auto* note = std::get_if<Note>(&reply)) {
      site_.progress().step(fmt::format("{}: {}", runner_.name, note->text));
    } else if (const auto* fault = std::get_if<Fault>(&reply)) {
      cancel_.check();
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

void WorkerSession::on_pipe(const std::function<void(Channel&)>& use) {
  try {
    use(link_.value().channel());
  } catch (const Error& error) {
    cancel_.check();
    fail(link_->explain(error));
  }
}

void WorkerSession::send_objects(const Want& want) {
  std::string pending;
  const auto send_pending = [&](bool last) {
    on_pipe([&](Channel& channel) { channel.send(Chunk{compress(pending), last}); });
    pending.clear();
  };
  for (const ObjectName& object : want.objects) {
    cancel_.check();
    read_object_(want.lineage, object, [&](std::string_view piece) {
      while (!piece.empty()) {
        if (pending.size() == kMaxChunkBytes) send_pending(false);
        const std::string_view part = piece.substr(0, kMaxChunkBytes - pending.size());
        pending += part;
        piece.remove_prefix(part.size());
      }
    });
    send_pending(true);
  }
}

RunnerRecord WorkerSession::record() const {
  return {.name = runner_.name,
          .launcher = std::string(launcher_name(runner_)),
          .labels = labels(),
          .slots = runner_.slots,
          .host = host(),
          .devices = describe(inventory().devices),
          .seen_at = host().empty() ? std::nullopt : std::optional(now())};
}

void WorkerSession::report_fault(std::string_view problem) {
  if (std::exchange(has_faulted_, true)) return;
  site_.update_records(
      [&](RunnerRecords& records) { records.add_fault(record(), site_.masker().mask(problem)); });
}

void WorkerSession::fail(std::string_view problem) {
  report_fault(problem);
  throw RunnerFault(runner_.name, site_.masker().mask(problem));
}

}  // namespace regraft::runner
