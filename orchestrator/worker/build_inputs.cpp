#include "worker/build_inputs.hpp"

#include <re2/re2.h>
#include <sys/stat.h>

#include <set>

#include "base/digest.hpp"
#include "base/glob.hpp"
#include "base/text.hpp"
#include "protocol/codec.hpp"
#include "worker/compiler_cache.hpp"
#include "worker/tree/manifest.hpp"

namespace regraft::worker {
namespace {

// By size and time alone, which the nodes of a cluster have in common.
std::vector<std::int64_t> toolchain_of(const Environment& environment) {
  std::vector<Path> files = {"/var/lib/dpkg/status", "/var/lib/rpm/rpmdb.sqlite"};
  for (const char* name : {"cc", "c++", "clang", "nvcc", "hipcc", "python3", "cmake"}) {
    files.push_back(find_on_path(name, environment));
  }
  if (const auto conda = environment.find("CONDA_PREFIX"); conda != environment.end()) {
    files.emplace_back(conda->second + "/conda-meta/history");
  }
  std::vector<std::int64_t> numbers;
  for (const Path& file : files) {
    std::error_code absent;
    const FileState state = state_of(std::filesystem::canonical(file, absent));
    numbers.insert(numbers.end(), {state.size, state.modified});
  }
  return numbers;
}

// The shell and Python scripts of the checkout that the commands name.
std::string scripts_text(const SideContext& context, const config::Platform& platform,
                         const Listing& listing) {
  static const RE2 kScript(R"(([\w./+-]+\.(?:sh|py))\b)");
  const std::string commands = platform.prepare + "\n" + platform.build;
  re2::StringPiece rest(commands);
  std::string text;
  for (std::string word; RE2::FindAndConsume(&rest, kScript, &word);) {
    const auto script = listing.find(Path(word).lexically_normal());
    if (script == listing.end() || script->second.node.is_folder() || !script->second.origin)
      continue;
    const auto& [node, origin] = script->second;
    ObjectCache objects = context.open_objects();
    objects.fetch(origin->lineage, {{node.id, script->first.substr(origin->prefix.size())}});
    text += objects.read(node.id) + "\n";
  }
  return text;
}

// But for those that differ from job to job, which would let no build serve twice.
bool is_named_by(const std::string& scripts, const std::string& variable) {
  return contains(scripts, variable) &&
         !glob_match_any({"SLURM*", "SSH_*", "*_VISIBLE_DEVICES", "TMPDIR", "SHLVL"}, variable) &&
         RE2::PartialMatch(scripts, RE2(R"(\b)" + RE2::QuoteMeta(variable) + R"(\b)", RE2::Latin1));
}

}  // namespace

std::string settings_digest(const SideContext& context, const config::Platform& platform,
                            const Listing& listing) {
  const std::string scripts = scripts_text(context, platform, listing);
  Environment environment = context.shell.inherited();
  for (const auto& [name, value] : platform.env) environment[name] = value;
  const std::vector<std::int64_t> toolchain = toolchain_of(environment);
  std::erase_if(environment, [&](const auto& variable) {
    const std::string& name = variable.first;
    const bool is_named = platform.env.contains(name) || contains(platform.prepare, name) ||
                          contains(platform.build, name) || is_named_by(scripts, name);
    return name == "_" || name == "PWD" ||
           (!is_named &&
            !glob_match_any({"CC", "*CXX", "*FLAGS", "*PATH", "CMAKE_*", "USE_*", "BUILD_*",
                             "CUDA_HOME", "CUDAARCHS", "VIRTUAL_ENV", "*_ARCH_LIST", "*_ROCM_ARCH"},
                            name));
  });
  std::set<std::string> kinds;
  for (const Device& device : context.devices)
    kinds.insert(device.architecture + " " + device.toolkit);
  // With the scripts, so that one commit's settings vouch only for those that read the same
  // variables.
  return sha256_hex(protocol::encode(
      platform.prepare, platform.build, scripts, platform.rebuild_on_switch,
      context.session.sandbox, environment, toolchain, std::vector(kinds.begin(), kinds.end())));
}

std::string commands_text(const config::Platform& platform, const Path& root) {
  constexpr std::int64_t kMaxScriptBytes = 1 << 20;
  const std::string commands = platform.prepare + "\n" + platform.build + "\n";
  std::string text = commands;
  for (const std::string_view word : split_words(commands)) {
    const FileState state = state_of(root / word);
    if (word.ends_with(".sh") && S_ISREG(state.mode) && state.size <= kMaxScriptBytes) {
      text += read_file(root / word, kMaxScriptBytes);
    }
  }
  return text;
}

}  // namespace regraft::worker
