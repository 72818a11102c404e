#include "worker/builder.hpp"

#include <set>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/glob.hpp"
#include "protocol/codec.hpp"
#include "runner/file_name.hpp"
#include "worker/tree/disk.hpp"

namespace regraft::worker {
namespace {

// All but the files that decides what a build makes. The kind of GPU is among it because builds
// ask the machine, and a cluster's nodes may share one work folder.
std::string settings_digest(const runner::OpenRequest& session, const std::vector<Device>& devices,
                            Environment environment) {
  std::erase_if(environment, [&](const auto& variable) {
    return !session.platform.env.contains(variable.first) &&
           !glob_match_any({"CC", "CXX", "*CXX", "CFLAGS", "C??FLAGS", "LDFLAGS", "CMAKE_*",
                            "CUDA_HOME", "CUDAARCHS", "ROCM_PATH", "*_ARCH_LIST", "*_ROCM_ARCH"},
                           variable.first);
  });
  std::set<std::string> kinds;
  for (const Device& device : devices) kinds.insert(device.architecture + " " + device.toolkit);
  return sha256_hex(protocol::encode(session.platform.prepare, session.platform.build,
                                     session.platform.incremental, session.sandbox, environment,
                                     std::vector(kinds.begin(), kinds.end())));
}

}  // namespace

Builder::Builder(const runner::OpenRequest& session, const std::vector<Device>& devices,
                 Path work_root, runner::Channel& channel, Shell& shell, Cancel cancel)
    : session_(session),
      work_root_(std::move(work_root)),
      pool_(work_root_ / runner::file_name_for(session.repository) /
            (session.trusted ? "trusted" : "untrusted")),
      settings_(settings_digest(session, devices, shell.environment())),
      channel_(channel),
      shell_(shell),
      cancel_(std::move(cancel)) {}

BuildResult Builder::build(const runner::BuildRequest& request, const TextSink& output) {
  const config::Platform& platform = session_.platform;
  const std::string commands = platform.prepare + platform.build;
  const Stopwatch watch;
  trees_.erase(request.side);

  std::optional<ObjectCache> objects(std::in_place, pool_ / "objects", channel_, cancel_);
  const Listing listing = list_source(request.source, *objects);
  WorkTree& tree = trees_
                       .try_emplace(request.side, TreeOrder{pool_, platform.name, session_.branch,
                                                            session_.trusted, request.side,
                                                            digest_of(listing), settings_})
                       .first->second;
  BuildResult result{.reused = tree.reuse()};
  if (!result.reused) {
    tree.prepare(listing, commands, platform.incremental, *objects, cancel_);
    objects.reset();
    if (!commands.empty()) result = run_commands(tree, output);
    evict_to_fit(work_root_, session_.max_disk);
  }
  result.duration = watch.elapsed();
  return result;
}

BuildResult Builder::run_commands(WorkTree& tree, const TextSink& output) {
  const config::Platform& platform = session_.platform;
  const Stopwatch watch;
  for (const auto& [name, script] :
       {std::pair("`prepare`", platform.prepare), std::pair("the build", platform.build)}) {
    if (script.empty()) continue;
    const Ending ending =
        shell_.run({script, {tree.root()}, {}, platform.build_timeout - watch.elapsed()}, output);
    if (ending.ok()) continue;
    // A tool that was killed may have left half a file that looks new.
    const bool was_killed = ending.timed_out || ending.exit.signal != 0 || ending.exit.code > 128;
    tree.finish_build(was_killed ? WorkTree::Progress::kCutOff : WorkTree::Progress::kFailed);
    return {.problem = ending.timed_out
                           ? fmt::format("{} timed out after {}", name,
                                         format_duration(platform.build_timeout))
                           : fmt::format("{} ended with {}", name, ending.exit.describe()),
            .timed_out = ending.timed_out};
  }
  tree.finish_build(WorkTree::Progress::kBuilt);
  return {};
}

const WorkTree& Builder::tree(Side side) const {
  const auto found = trees_.find(side);
  if (found == trees_.end()) throw external_error("{} has not been built", name_of(side));
  return found->second;
}

}  // namespace regraft::worker
