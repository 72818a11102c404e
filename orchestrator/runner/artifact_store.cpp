// The folder holds:
//
//     blocks/XX/NAME     a compressed block; NAME is a digest of its scope and hash
//     listed/KEY.RANDOM  the record of an artifact that can be found, dated by its last use
//     unlisted/...       the same, of one that is arriving or was withdrawn
//     sources/NAME       the KEY of a commit and settings
//
// Whoever holds an artifact has a shared lock on its record. Records are pinned, moved and removed
// under `lock`, so eviction sees every holder.
#include "runner/artifact_store.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "base/digest.hpp"
#include "base/named_lock.hpp"
#include "protocol/codec.hpp"
#include "protocol/frames.hpp"

namespace regraft::runner {

void fields(auto& io, ArtifactRecord& v) {
  io(v.scope.name, v.key, v.commands, v.builder, v.dependencies, v.manifest);
}

namespace {

namespace fs = std::filesystem;

// Another version's artifacts are never found, and so age out.
template <class... Values>
std::string store_name(const Values&... values) {
  return sha256_hex(protocol::encode(protocol::kProtocolVersion, values...));
}

std::string commands_digest(const config::Platform& platform) {
  return store_name(platform.prepare, platform.build, platform.env, platform.rebuild_on_switch);
}

std::string source_digest(const Source& source) {
  return store_name(source.commit, source.overlay, source.overlay_paths);
}

std::string key_in(const std::string& id) { return id.substr(0, id.find('.')); }

std::vector<Path> files_in(const Path& folder) {
  std::vector<Path> files;
  std::error_code problem;
  for (fs::directory_iterator entry(folder, problem), end; !problem && entry != end;
       entry.increment(problem)) {
    files.push_back(entry->path());
  }
  return files;
}

fs::file_time_type time_of(const Path& file) {
  std::error_code absent;
  return fs::last_write_time(file, absent);
}

std::vector<Path> latest_first(const std::vector<Path>& files) {
  std::vector<std::pair<fs::file_time_type, Path>> dated;
  for (const Path& file : files) dated.emplace_back(time_of(file), file);
  std::ranges::sort(dated, std::greater());
  std::vector<Path> sorted;
  for (auto& [time, file] : dated) sorted.push_back(std::move(file));
  return sorted;
}

std::int64_t bytes_on_disk(const Path& file) {
  struct stat status{};
  return lstat(file.c_str(), &status) == 0 ? status.st_blocks * 512 : 0;
}

void remove_stored(const Path& file) {
  std::error_code problem;
  fs::remove(file, problem);
  if (problem) throw os_error("cannot remove " + file.string(), problem.value());
}

// Nothing happens where `from` is absent.
void move_record(const Path& from, const Path& to) {
  make_directories(to.parent_path());
  if (::rename(from.c_str(), to.c_str()) != 0 && errno != ENOENT) {
    throw os_error("cannot write " + to.string(), errno);
  }
}

// Not open where `operation` has to wait.
Descriptor lock_record(const Path& file, int operation) {
  Descriptor record(::open(file.c_str(), O_RDWR | O_CLOEXEC));
  if (record.is_open() && flock(record.get(), operation | LOCK_NB) == 0) return record;
  if (errno == EWOULDBLOCK) return {};
  throw os_error("cannot lock " + file.string(), errno);
}

// Nothing where it is damaged, as by a power failure.
std::optional<ArtifactRecord> read_record(const Path& file) {
  try {
    auto record = protocol::decode<ArtifactRecord>(read_file(file, 2 * protocol::kMaxMessageBytes));
    static_cast<void>(unpack_manifest(record.manifest));
    return record;
  } catch (const Error&) {
    return std::nullopt;
  }
}

// Each once, in the order of the files.
std::vector<std::string> hashes_in(const ArtifactRecord& record) {
  const ArtifactManifest manifest = unpack_manifest(record.manifest);
  std::unordered_set<std::string_view> seen;
  std::vector<std::string> hashes;
  for (const auto& [path, entry] : manifest.entries) {
    for (const std::string& hash : entry.blocks) {
      if (seen.insert(hash).second) hashes.push_back(hash);
    }
  }
  return hashes;
}

StoredArtifactPtr pinned(const Path& file, ArtifactRecord record) {
  return std::make_shared<StoredArtifact>(StoredArtifact{
      {file.filename(), record.builder}, std::move(record), lock_record(file, LOCK_SH)});
}

using BlockSizes = std::unordered_map<std::string, std::int64_t>;  // By name.

// Takes the record's blocks out of `unclaimed`, unless that needs more than `room` bytes.
bool claim_blocks(const Path& file, bool whatever_it_takes, BlockSizes& unclaimed,
                  std::int64_t& room) {
  const std::optional<ArtifactRecord> record = read_record(file);
  if (!record) return false;
  std::vector<BlockSizes::iterator> blocks;
  std::int64_t bytes = bytes_on_disk(file);
  for (const std::string& hash : hashes_in(*record)) {
    const auto block = unclaimed.find(store_name(record->scope.name, hash));
    if (block == unclaimed.end()) continue;
    blocks.push_back(block);
    bytes += block->second;
  }
  room -= bytes;
  if (room < 0 && !whatever_it_takes) return false;
  for (const auto& block : blocks) unclaimed.erase(block);
  return true;
}

}  // namespace

ArtifactScope ArtifactScope::of(const std::string& repository, bool trusted,
                                const std::string& branch) {
  return {store_name(repository, trusted, trusted ? std::string() : branch)};
}

Descriptor ArtifactStore::take_turn(const BuildRequest& request, bool trusted,
                                    const Cancel& cancel) const {
  return wait_for_turn(
      store_name(trusted, source_digest(request.source), commands_digest(request.platform)),
      cancel);
}

Descriptor ArtifactStore::take_turn(const ArtifactScope& scope, const ArtifactKey& key,
                                    const Cancel& cancel) const {
  return wait_for_turn(store_name(scope.name, key), cancel);
}

Descriptor ArtifactStore::wait_for_turn(const std::string& digest, const Cancel& cancel) const {
  make_directories(folder_);
  const Path path = folder_ / "turns";
  Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!file.is_open()) throw os_error("cannot open " + path.string(), errno);
  while (!try_lock_name(file, digest)) {
    if (!cancel.sleep(Duration(50))) cancel.check();
  }
  return file;
}

Path ArtifactStore::block_file(const std::string& name) const {
  return fmt::format("{}/blocks/{}/{}", folder_.native(), name.substr(0, 2), name);
}

std::vector<StoredArtifactPtr> ArtifactStore::find(const ArtifactScope& scope,
                                                   const ArtifactKey& key) const {
  return find_named(store_name(scope.name, key));
}

std::vector<StoredArtifactPtr> ArtifactStore::find_named(const std::string& key_name) const {
  std::vector<StoredArtifactPtr> found;
  {
    const FileLock lock = FileLock::acquire(folder_ / "lock");
    std::vector<Path> files = files_in(folder_ / "listed");
    std::erase_if(files, [&](const Path& file) { return key_in(file.filename()) != key_name; });
    for (const Path& file : latest_first(files)) {
      if (auto record = read_record(file)) found.push_back(pinned(file, std::move(*record)));
    }
  }
  std::erase_if(found,
                [&](const StoredArtifactPtr& artifact) { return !lacking(*artifact).empty(); });
  return found;
}

ArtifactPtr ArtifactStore::find_like(const BuildRequest& request, const ArtifactPtr& like) const {
  const ArtifactRecord& model = record_of(*like);
  if (request.afresh || model.commands != commands_digest(request.platform)) return nullptr;
  std::string key_name;
  try {
    key_name = read_file(
        folder_ / "sources" /
            store_name(model.scope.name, source_digest(request.source), model.key.settings),
        100);
  } catch (const Error&) {  // It was never built.
    return nullptr;
  }
  const auto is_current = [&](const auto& program) {
    const auto known = model.dependencies.programs.find(program.first);
    return known != model.dependencies.programs.end() && known->second == program.second;
  };
  for (const StoredArtifactPtr& artifact : find_named(key_name)) {
    const BuildDependencies& needs = artifact->record.dependencies;
    if (!needs.serves(request.platform.name) || !std::ranges::all_of(needs.programs, is_current))
      continue;
    mark_used(*artifact, request.source);
    return artifact;
  }
  return nullptr;
}

void ArtifactStore::mark_used(const StoredArtifact& artifact, const Source& source) const {
  // The kernel's own time for a file is too coarse to order two uses.
  const std::int64_t now =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  const timespec time{now / 1'000'000'000, now % 1'000'000'000};
  const std::array<timespec, 2> times = {time, time};
  if (futimens(artifact.pin.get(), times.data()) != 0 &&
      futimens(artifact.pin.get(), nullptr) != 0) {
    throw os_error("cannot write in " + folder_.string(), errno);
  }
  const ArtifactRecord& record = artifact.record;
  const FileLock lock = FileLock::acquire(folder_ / "lock");
  write_file(folder_ / "sources" /
                 store_name(record.scope.name, source_digest(source), record.key.settings),
             key_in(artifact.id));
}

void ArtifactStore::withdraw(const std::string& id) const {
  const FileLock lock = FileLock::acquire(folder_ / "lock");
  move_record(folder_ / "listed" / id, folder_ / "unlisted" / id);
}

StoredArtifactPtr ArtifactStore::begin(const ArtifactScope& scope, const ArtifactKey& key,
                                       const config::Platform& platform, std::string builder,
                                       std::string manifest) const {
  BuildDependencies dependencies = unpack_manifest(manifest).dependencies;
  ArtifactRecord record{scope,
                        key,
                        commands_digest(platform),
                        std::move(builder),
                        std::move(dependencies),
                        std::move(manifest)};
  const Path file = folder_ / "unlisted" / (store_name(scope.name, key) + "." + random_hex(8));
  const FileLock lock = FileLock::acquire(folder_ / "lock");
  write_file(file, protocol::encode(record));
  return pinned(file, std::move(record));
}

std::vector<std::string> ArtifactStore::lacking(const StoredArtifact& artifact) const {
  std::vector<std::string> hashes = hashes_in(artifact.record);
  std::erase_if(hashes, [&](const std::string& hash) {
    struct stat status{};  // A power failure leaves files empty.
    return stat(block_file(store_name(artifact.record.scope.name, hash)).c_str(), &status) == 0 &&
           status.st_size > 0;
  });
  return hashes;
}

bool ArtifactStore::put_block(const ArtifactScope& scope, const std::string& hash,
                              std::string_view compressed) const {
  if (!open_block(compressed, hash)) return false;
  write_file(block_file(store_name(scope.name, hash)), compressed);
  return true;
}

void ArtifactStore::finish(const StoredArtifact& artifact) const {
  const FileLock lock = FileLock::acquire(folder_ / "lock");
  move_record(folder_ / "unlisted" / artifact.id, folder_ / "listed" / artifact.id);
  evict_to_fit();
}

std::optional<std::string> ArtifactStore::block(const ArtifactScope& scope,
                                                const std::string& hash) const {
  const Path file = block_file(store_name(scope.name, hash));
  try {
    std::string compressed = read_file(file, 2 * kBlockBytes);
    if (open_block(compressed, hash)) return compressed;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is as good as damaged.
  }
  remove_stored(file);
  return std::nullopt;
}

void ArtifactStore::drop_damaged_blocks(const Artifact& artifact) const {
  const ArtifactRecord& record = record_of(artifact);
  for (const std::string& hash : hashes_in(record)) static_cast<void>(block(record.scope, hash));
}

void ArtifactStore::evict_to_fit() const {
  std::int64_t total = 0;
  BlockSizes unclaimed;
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(1);
  for (const Path& group : files_in(folder_ / "blocks")) {
    for (const Path& file : files_in(group)) {
      if (!file.filename().native().starts_with('.')) {
        total += unclaimed[file.filename()] = bytes_on_disk(file);
      } else if (time_of(file) < long_ago) {  // Its writer was killed.
        remove_stored(file);
      }
    }
  }
  std::vector<Path> held;
  std::vector<Path> idle;
  for (const bool is_listed : {true, false}) {
    for (const Path& file : files_in(folder_ / (is_listed ? "listed" : "unlisted"))) {
      if (!lock_record(file, LOCK_EX).is_open()) {
        held.push_back(file);
      } else if (is_listed) {
        idle.push_back(file);
      } else {
        remove_stored(file);
      }
      total += bytes_on_disk(file);
    }
  }
  if (total <= max_bytes_) return;

  std::int64_t room = max_bytes_;
  std::set<std::string> keys;
  for (const Path& file : held) {
    // Without its list, no block is known to be free.
    if (!claim_blocks(file, true, unclaimed, room)) return;
    keys.insert(key_in(file.filename()));
  }
  for (const Path& file : latest_first(idle)) {
    if (room >= 0 && claim_blocks(file, false, unclaimed, room)) {
      keys.insert(key_in(file.filename()));
    } else {
      remove_stored(file);
    }
  }
  for (const auto& [name, bytes] : unclaimed) remove_stored(block_file(name));
  for (const Path& file : files_in(folder_ / "sources")) {
    if (!keys.contains(read_file(file, 100))) remove_stored(file);
  }
}

}  // namespace regraft::runner
