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
  scope_ = ArtifactScope::of(request.repository, request.trusted, request.branch);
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
  taken_.erase(request.side);
  std::string log;
  BuildResult result = ask<Built>(request, sink, log).result;
  result.log = std::move(log);
  has_worked_ = true;
  return result;
}

MadeArtifact WorkerSession::make_artifact(const BuildRequest& request, const OutputSink& sink) {
  const ArtifactStore& store = site_.artifacts();
  ArtifactKey key;
  Descriptor turn;
  std::vector<StoredArtifactPtr> found;
  StoredArtifactPtr artifact;
  const auto serve = [&](Reply& reply) {
    if (const auto* lookup = std::get_if<Lookup>(&reply); lookup != nullptr && !turn.is_open()) {
      key = lookup->key;
      turn = store.take_turn(scope_, key, cancel_);
      found = store.find(scope_, key);
      Found answer;
      for (const StoredArtifactPtr& some : found) {
        if (!request.afresh) answer.artifacts.push_back(some->record.dependencies);
      }
      on_pipe([&](Channel& channel) { channel.send(answer); });
    } else if (auto* offer = std::get_if<Offer>(&reply); offer != nullptr && turn.is_open()) {
      artifact =
          store.begin(scope_, key, request.platform, runner_.name, std::move(offer->manifest));
      receive_blocks(*artifact);
    } else {
      return false;
    }
    return true;
  };
  std::string log;
  Made made = ask<Made>(MakeRequest{request}, sink, log, serve);
  made.result.log = std::move(log);
  has_worked_ = true;
  if (!made.result.ok()) return {std::move(made.result)};

  const bool is_new = artifact != nullptr;
  if (!is_new && made.found.value_or(found.size()) >= found.size())
    fail("the worker answered out of turn");
  if (!is_new) artifact = found[*made.found];
  store.mark_used(*artifact, request.source);
  for (const StoredArtifactPtr& old : found) {
    if (request.afresh && old->record.dependencies.serves(request.platform.name))
      store.withdraw(old->id);
  }
  found.clear();
  if (is_new) store.finish(*artifact);
  return {std::move(made.result), artifact};
}

void WorkerSession::take_artifact(const BuildRequest& request, const ArtifactPtr& artifact) {
  const ArtifactRecord& record = record_of(*artifact);
  if (record.scope.name != scope_.name) {
    throw CannotTravel("the build was made for another repository or level of trust");
  }
  side_in_use_ = request.side;
  taken_[request.side] = artifact;
  std::string no_log;
  static_cast<void>(ask<Taken>(TakeRequest{request, artifact->id, record.manifest}, {}, no_log));
  has_worked_ = true;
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
Answer WorkerSession::ask(const Request& request, const OutputSink& sink, std::string& log,
                          const std::function<bool(Reply&)>& serve) {
  protocol::Masker masker = site_.masker();
  protocol::ClippedLog clipped;
  const auto emit = [&](const std::string& text) {
    clipped.append(text);
    if (sink && !text.empty()) sink(text);
  };
  if constexpr (std::is_same_v<Request, RunRequest>) side_in_use_ = request.side;
  on_pipe([&](Channel& channel) { channel.send(request); });
  while (true) {
    Reply reply = receive();
    if (const auto* output = std::get_if<Output>(&reply)) {
      emit(masker.feed(output->text));
    } else if (const auto* want = std::get_if<Want>(&reply)) {
      send_objects(*want);
    } else if (const auto* blocks = std::get_if<WantBlocks>(&reply)) {
      send_blocks(*blocks);
    } else if (const auto* note = std::get_if<Note>(&reply)) {
      site_.progress().step(fmt::format("{}: {}", runner_.name, note->text));
    } else if (auto* answer = std::get_if<Answer>(&reply)) {
      emit(masker.finish());
      log = clipped.text();
      return std::move(*answer);
    } else if (!serve || !serve(reply)) {
      fail("the worker answered out of turn");
    }
  }
}

Reply WorkerSession::receive() {
  Reply reply;
  on_pipe([&](Channel& channel) { reply = unpack_reply(channel.receive()); });
  if (const auto* fault = std::get_if<Fault>(&reply)) raise(*fault);
  return reply;
}

void WorkerSession::raise(const Fault& fault) {
  cancel_.check();
  if (fault.cause == Fault::Cause::kSource) throw external_error("{}", fault.problem);
  const std::string problem =
      fmt::format("runner {}: {}", runner_.name, site_.masker().mask(fault.problem));
  if (fault.cause == Fault::Cause::kCannotTravel) throw CannotTravel(problem);
  if (fault.cause == Fault::Cause::kArtifactLost && taken_.contains(side_in_use_)) {
    const std::string& id = taken_.at(side_in_use_)->id;
    site_.artifacts().withdraw(id);
    throw ArtifactLost(id, problem);
  }
  fail(fault.problem);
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

void WorkerSession::send_blocks(const WantBlocks& want) {
  if (!taken_.contains(side_in_use_)) fail("the worker answered out of turn");
  for (const std::string& hash : want.hashes) {
    cancel_.check();
    std::optional<std::string> block = site_.artifacts().block(scope_, hash);
    if (!block) {
      const Artifact& artifact = *taken_.at(side_in_use_);
      site_.artifacts().drop_damaged_blocks(artifact);
      throw ArtifactLost(artifact.id, "a part of the build is damaged in the cache of artifacts");
    }
    on_pipe([&](Channel& channel) { channel.send(Chunk{std::move(*block), true}); });
  }
}

void WorkerSession::receive_blocks(const StoredArtifact& artifact) {
  const WantBlocks want{site_.artifacts().lacking(artifact)};
  on_pipe([&](Channel& channel) { channel.send(want); });
  for (const std::string& hash : want.hashes) {
    const Reply reply = receive();
    const auto* chunk = std::get_if<Chunk>(&reply);
    if (chunk == nullptr || !site_.artifacts().put_block(scope_, hash, chunk->compressed)) {
      fail("a part of the build was damaged on its way from there");
    }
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
