#include "runner/wire.hpp"

#include "base/error.hpp"
#include "protocol/codec.hpp"

// In the archives' namespace, where argument-dependent lookup finds them for every type.
namespace regraft::protocol {

void fields(auto& io, Device& v) {
  io(v.vendor, v.model, v.architecture, v.warp_size, v.driver, v.toolkit, v.id);
}
void fields(auto& io, Exit& v) { io(v.code, v.signal); }
void fields(auto& io, TestResult& v) { io(v.id, v.outcome, v.duration, v.message, v.never_ran); }
void fields(auto& io, BuildResult& v) { io(v.problem, v.timed_out, v.reused, v.duration); }
void fields(auto& io, Batch& v) {
  io(v.results, v.not_run, v.absent, v.problem, v.problem_kind, v.commands, v.exit, v.timed_out,
     v.duration);
}
void fields(auto& io, TestListing& v) { io(v.groups, v.unsplittable, v.duration); }
void fields(auto& io, Source& v) { io(v.commit, v.overlay, v.overlay_paths); }
void fields(auto& io, ObjectName& v) { io(v.id, v.path); }
void fields(auto& io, config::Platform& v) {
  io(v.name, v.prepare, v.build, v.build_timeout, v.rebuild_on_switch, v.network, v.env);
}
void fields(auto& io, config::Suite& v) {
  io(v.name, v.kind, v.run, v.timeout, v.env, v.wrapper, v.skip_exit_code, v.report, v.list);
}
void fields(auto& io, runner::Inventory& v) {
  io(v.host, v.devices, v.compilers, v.failures, v.ailments);
}
void fields(auto& io, runner::GpuClaim& v) { io(v.needs, v.wanted, v.shared_by, v.allocated); }
void fields(auto& io, runner::OpenRequest& v) {
  io(v.labels, v.gpus, v.silence_timeout, v.ends_on_silence, v.thorough, v.work_dir, v.max_disk,
     v.repository, v.branch, v.trusted, v.platform, v.restricted, v.pass_env, v.sandbox,
     v.sandbox_paths, v.hidden_paths, v.user_checkout);
}
void fields(auto& io, runner::Opened& v) { io(v.inventory, v.held, v.refusal); }
void fields(auto& io, runner::BuildRequest& v) {
  io(v.side, v.source, v.platform, v.spare, v.afresh);
}
void fields(auto& io, runner::Built& v) { io(v.result); }
void fields(auto& io, runner::RunRequest& v) { io(v.side, v.suite, v.tests, v.purpose); }
void fields(auto& io, runner::Ran& v) { io(v.batch, v.listing); }
void fields(auto& io, runner::Want& v) { io(v.lineage, v.objects); }
void fields(auto& io, runner::Chunk& v) { io(v.compressed, v.last); }
void fields(auto& io, runner::Output& v) { io(v.text); }
void fields(auto& io, runner::Note& v) { io(v.text); }
void fields(auto& io, runner::Fault& v) { io(v.problem, v.cause); }
void fields(auto& io, runner::MakeRequest& v) { io(v.build); }
void fields(auto& io, runner::Lookup& v) { io(v.key); }
void fields(auto& io, runner::Found& v) { io(v.artifacts); }
void fields(auto& io, runner::Offer& v) { io(v.manifest); }
void fields(auto& io, runner::Made& v) { io(v.result, v.found); }
void fields(auto& io, runner::TakeRequest& v) { io(v.build, v.id, v.manifest); }
void fields(auto& /*io*/, runner::Taken& /*v*/) {}
void fields(auto& io, runner::WantBlocks& v) { io(v.hashes); }

}  // namespace regraft::protocol

namespace regraft::runner {

template <class T>
std::string pack(const T& value) {
  return protocol::encode(value);
}

template <class T>
T unpack(const protocol::Message& message) {
  if (!holds<T>(message))
    throw external_error("a message of type {} came out of turn", message.type);
  return protocol::decode<T>(message.payload);
}

Reply unpack_reply(const protocol::Message& message) {
  if (holds<Output>(message)) return unpack<Output>(message);
  if (holds<Want>(message)) return unpack<Want>(message);
  if (holds<Note>(message)) return unpack<Note>(message);
  if (holds<Fault>(message)) return unpack<Fault>(message);
  if (holds<Opened>(message)) return unpack<Opened>(message);
  if (holds<Built>(message)) return unpack<Built>(message);
  if (holds<Lookup>(message)) return unpack<Lookup>(message);
  if (holds<Offer>(message)) return unpack<Offer>(message);
  if (holds<Made>(message)) return unpack<Made>(message);
  if (holds<Taken>(message)) return unpack<Taken>(message);
  if (holds<WantBlocks>(message)) return unpack<WantBlocks>(message);
  if (holds<Chunk>(message)) return unpack<Chunk>(message);
  return unpack<Ran>(message);
}

template std::string pack(const OpenRequest&);
template OpenRequest unpack(const protocol::Message&);
template std::string pack(const Opened&);
template Opened unpack(const protocol::Message&);
template std::string pack(const BuildRequest&);
template BuildRequest unpack(const protocol::Message&);
template std::string pack(const Built&);
template Built unpack(const protocol::Message&);
template std::string pack(const RunRequest&);
template RunRequest unpack(const protocol::Message&);
template std::string pack(const Ran&);
template Ran unpack(const protocol::Message&);
template std::string pack(const Want&);
template Want unpack(const protocol::Message&);
template std::string pack(const Chunk&);
template Chunk unpack(const protocol::Message&);
template std::string pack(const Output&);
template Output unpack(const protocol::Message&);
template std::string pack(const Note&);
template Note unpack(const protocol::Message&);
template std::string pack(const Fault&);
template Fault unpack(const protocol::Message&);
template std::string pack(const MakeRequest&);
template MakeRequest unpack(const protocol::Message&);
template std::string pack(const Lookup&);
template Lookup unpack(const protocol::Message&);
template std::string pack(const Found&);
template Found unpack(const protocol::Message&);
template std::string pack(const Offer&);
template Offer unpack(const protocol::Message&);
template std::string pack(const Made&);
template Made unpack(const protocol::Message&);
template std::string pack(const TakeRequest&);
template TakeRequest unpack(const protocol::Message&);
template std::string pack(const Taken&);
template Taken unpack(const protocol::Message&);
template std::string pack(const WantBlocks&);
template WantBlocks unpack(const protocol::Message&);

}  // namespace regraft::runner
