#include "worker/artifact/make.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <unordered_map>

#include "base/compress.hpp"
#include "base/digest.hpp"
#include "base/text.hpp"
#include "runner/artifact.hpp"
#include "worker/artifact/contents.hpp"
#include "worker/artifact/setting.hpp"
#include "worker/build_inputs.hpp"
#include "worker/clean_build.hpp"

namespace regraft::worker {
namespace {

constexpr std::string_view kPlatformVariable = "REGRAFT_PLATFORM";

bool is_current_here(const runner::BuildDependencies& dependencies,
                     const config::Platform& platform) {
  return dependencies.serves(platform.name) &&
         std::ranges::all_of(dependencies.programs, [](const auto& program) {
           const FileState now = state_of(program.first);
           return program.second == runner::ProgramVersion{now.size, now.modified};
         });
}

// Hashes a built tree, and notes on the way whether any file names the platform's variable.
class Packer {
 public:
  Packer(const TreeFolder& tree, Cancel cancel) : tree_(tree), cancel_(std::move(cancel)) {}

  Contents pack(const FileStates& states) {
    Contents contents;
    for (const auto& [path, state] : states) {
      runner::ArtifactEntry entry{.mode = state.mode & (S_IFMT | ACCESSPERMS),
                                  .modified = state.modified};
      const Path file = tree_.folder() / path;
      if (S_ISREG(state.mode)) {
        // This one's commands are looked at by themselves, and the suites' do not count.
        hash_file(file, state, file != tree_.root() / ".regraft.toml", entry);
      } else if (S_ISLNK(state.mode)) {
        std::error_code problem;
        entry.target = std::filesystem::read_symlink(file, problem);
        if (problem) throw os_error("cannot read " + file.string(), problem.value());
      } else if (!state.is_folder()) {
        continue;  // A socket or a pipe, whose process has ended.
      }
      contents.emplace_hint(contents.end(), path, HeldEntry{std::move(entry), state});
    }
    return contents;
  }

  [[nodiscard]] bool saw_platform_variable() const { return saw_variable_; }

 private:
  void hash_file(const Path& file, const FileState& state, bool searched,
                 runner::ArtifactEntry& entry) {
    if ((state.mode & S_IRUSR) == 0 && chmod(file.c_str(), state.mode | S_IRUSR) != 0) {
      throw os_error("cannot read " + file.string(), errno);
    }
    const BlockReader reader(file);
    std::string seam;
    while (entry.size < state.size) {
      cancel_.check();
      const std::string bytes = reader.read(entry.blocks.size());
      if (std::ssize(bytes) != std::min(runner::kBlockBytes, state.size - entry.size)) {
        throw external_error("cannot read all of {}", file.string());
      }
      entry.size += std::ssize(bytes);
      entry.blocks.push_back(sha256_hex(bytes));
      if (!searched || saw_variable_) continue;
      const std::size_t edge = std::min(bytes.size(), kPlatformVariable.size());
      saw_variable_ = contains(seam + bytes.substr(0, edge), kPlatformVariable) ||
                      contains(bytes, kPlatformVariable);
      seam = bytes.substr(bytes.size() - edge);
    }
  }

  const TreeFolder& tree_;
  Cancel cancel_;
  bool saw_variable_ = false;
};

bool is_script_naming_platform(const Path& path) {
  constexpr std::int64_t kMaxScriptBytes = 1 << 20;
  std::error_code absent;
  if (!path.is_absolute() || !std::filesystem::is_regular_file(path, absent)) return false;
  try {
    return contains(read_file(path, kMaxScriptBytes), kPlatformVariable);
  } catch (const Error&) {  // Too long for a script, or not ours to read.
    return false;
  }
}

// A script outside the checkout counts, if the commands name it or the build was seen to start it.
bool commands_name_platform(const config::Platform& platform, const FileStates& programs) {
  std::string text = platform.prepare + "\n" + platform.build;
  for (const auto& [name, value] : platform.env) text += "\n" + value;
  for (const auto& [path, state] : programs) {
    if (is_script_naming_platform(path)) return true;
  }
  std::ranges::replace_if(
      text,
      [](char letter) {
        return std::string_view(";&|()<>=\"'").find(letter) != std::string_view::npos;
      },
      ' ');
  for (const std::string_view word : split_words(text)) {
    if (is_script_naming_platform(word)) return true;
  }
  return contains(text, kPlatformVariable);
}

void send_blocks(const SideContext& context, const TreeFolder& tree, const Contents& contents) {
  std::unordered_map<std::string_view, std::pair<const std::string*, std::size_t>> places;
  for (const auto& [path, held] : contents) {
    for (std::size_t index = 0; index < held.entry.blocks.size(); ++index) {
      places.try_emplace(held.entry.blocks[index], &path, index);
    }
  }
  const auto want = runner::unpack<runner::WantBlocks>(context.channel.receive());
  for (const std::string& hash : want.hashes) {
    context.cancel.check();
    const auto place = places.find(hash);
    if (place == places.end()) throw external_error("the build has no block {}", hash);
    const auto [path, index] = place->second;
    context.channel.send(
        runner::Chunk{compress(BlockReader(tree.folder() / *path).read(index)), true});
  }
}

void offer(const SideContext& context, const config::Platform& platform, const TreeFolder& tree,
           const Installation& installation, const FinishedBuild& built) {
  Packer packer(tree, context.cancel);
  const Contents contents = packer.pack(scan_parts(tree, &built.files));
  save_contents(tree.folder(), contents);
  {
    runner::ArtifactManifest manifest;
    if (packer.saw_platform_variable() || commands_name_platform(platform, built.programs)) {
      manifest.dependencies.platform = platform.name;
    }
    for (const auto& [path, state] : built.programs) {
      manifest.dependencies.programs[path] = {state.size, state.modified};
    }
    for (const auto& [path, held] : contents)
      manifest.entries.emplace_hint(manifest.entries.end(), path, held.entry);
    manifest.setting = setting_of(context, tree, manifest.entries, installation);
    context.channel.send(runner::Offer{runner::pack_manifest(manifest)});
  }
  send_blocks(context, tree, contents);
}

BuildResult build_and_offer(const SideContext& context, const runner::BuildRequest& order,
                            const Listing& listing, const TextSink& output) {
  WorkTree tree(context.work_root, {.use = TreeUse::kBuildOnly,
                                    .owner = context.pool(),
                                    .branch = context.session.trusted ? "" : context.session.branch,
                                    .commit = order.source.commit});
  Installation installation = context.installation_in(tree, order.platform);
  FinishedBuild built;
  {
    PlaceLocks locks = context.new_locks();
    built = CleanBuild(context, order.platform, listing, tree, installation).run(locks, output);
    if (built.result.ok()) installation.add_dependencies(locks);
  }
  tree.abandon_build(built.files, installation.disk_usage());
  evict_to_fit(context.work_root, context.session.max_disk);
  if (built.result.ok()) offer(context, order.platform, tree, installation, built);
  return built.result;
}

}  // namespace

runner::Made make_artifact(const SideContext& context, const runner::BuildRequest& order,
                           const TextSink& output) {
  const Listing listing = context.list_files(order.source);
  context.channel.send(
      runner::Lookup{{digest_of(listing), settings_digest(context, order.platform, listing)}});
  const auto found = runner::unpack<runner::Found>(context.channel.receive());
  for (std::size_t index = 0; index < found.artifacts.size(); ++index) {
    if (is_current_here(found.artifacts[index], order.platform)) return {{.reused = true}, index};
  }
  const Stopwatch watch;
  BuildResult result = build_and_offer(context, order, listing, output);
  result.duration = watch.elapsed();
  return {result};
}

}  // namespace regraft::worker
