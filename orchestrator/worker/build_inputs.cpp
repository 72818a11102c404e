#include "worker/build_inputs.hpp"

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

}  // namespace

std::string settings_digest(const config::Platform& platform, bool sandbox,
                            const std::vector<Device>& devices, Environment environment) {
  for (const auto& [name, value] : platform.env) environment[name] = value;
  const std::vector<std::int64_t> toolchain = toolchain_of(environment);
  std::erase_if(environment, [&](const auto& variable) {
    const std::string& name = variable.first;
    const bool is_named = platform.env.contains(name) || contains(platform.prepare, name) ||
                          contains(platform.build, name);
    return name == "_" || name == "PWD" ||
           (!is_named &&
            !glob_match_any({"CC", "*CXX", "*FLAGS", "*PATH", "CMAKE_*", "USE_*", "BUILD_*",
                             "CUDA_HOME", "CUDAARCHS", "VIRTUAL_ENV", "*_ARCH_LIST", "*_ROCM_ARCH"},
                            name));
  });
  std::set<std::string> kinds;
  for (const Device& device : devices) kinds.insert(device.architecture + " " + device.toolkit);
  return sha256_hex(protocol::encode(platform.prepare, platform.build, platform.rebuild_on_switch,
                                     sandbox, environment, toolchain,
                                     std::vector(kinds.begin(), kinds.end())));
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
