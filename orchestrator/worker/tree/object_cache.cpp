// A file holds the object's chunks as they came: each is its length, as eight hexadecimal digits,
// and then a Zstandard frame. A length of zero ends the file.
#include "worker/tree/object_cache.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <set>

#include "base/compress.hpp"
#include "base/error.hpp"
#include "git/object_id.hpp"
#include "worker/tree/disk.hpp"

namespace regraft::worker {
namespace {

constexpr std::size_t kLengthDigits = 8;
constexpr std::size_t kMaxSmallObjectBytes = std::size_t{256} << 20U;  // A commit, tree or link.

FileLock wait_for_folder(const Path& folder, const Cancel& cancel) {
  while (true) {
    if (auto lock = try_lock_folder(folder)) return std::move(*lock);
    if (!cancel.sleep(Duration(5))) cancel.check();
  }
}

// Takes `size` bytes from the front of `buffer`, reading more as needed.
std::string take_bytes(const Descriptor& file, std::string& buffer, std::size_t size) {
  while (buffer.size() < size) {
    if (!file.read_some(buffer)) throw external_error("it is cut short");
  }
  std::string bytes = buffer.substr(0, size);
  buffer.erase(0, size);
  return bytes;
}

// Nothing at the end.
std::optional<std::string> next_chunk(const Descriptor& file, std::string& buffer) {
  const std::string digits = take_bytes(file, buffer, kLengthDigits);
  std::size_t size = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), size, 16).ec != std::errc()) {
    throw external_error("it is damaged");
  }
  if (size == 0) return std::nullopt;
  return decompress(take_bytes(file, buffer, size), runner::kMaxChunkBytes);
}

}  // namespace

ObjectCache::ObjectCache(Path folder, runner::Channel& channel, const Cancel& cancel)
    : folder_(std::move(folder)), channel_(channel), lock_(wait_for_folder(folder_, cancel)) {
  record_usage(folder_, recorded_usage(folder_));
}

Path ObjectCache::file_of(const std::string& id) const {
  if (id.size() < 40 || !git::is_hex(id)) throw input_error("\"{}\" is no object's id", id);
  return fmt::format("{}/{}/{}", folder_.native(), id.substr(0, 2), id.substr(2));
}

void ObjectCache::fetch(const Lineage& lineage, const std::vector<ObjectName>& objects) {
  runner::Want want{.lineage = lineage};
  std::set<std::string_view> seen;
  for (const ObjectName& object : objects) {
    if (seen.insert(object.id).second && access(file_of(object.id).c_str(), F_OK) != 0) {
      want.objects.push_back(object);
    }
  }
  if (want.objects.empty()) return;
  channel_.send(want);
  std::int64_t bytes = recorded_usage(folder_);
  for (const ObjectName& object : want.objects) bytes += receive(object.id);
  record_usage(folder_, bytes);
}

std::int64_t ObjectCache::receive(const std::string& id) {
  const std::string incoming = folder_.native() + "/incoming";
  const Descriptor file(::open(incoming.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file.is_open()) throw os_error("cannot write " + incoming, errno);
  std::int64_t bytes = 0;
  for (bool last = false; !last;) {
    const auto chunk = runner::unpack<runner::Chunk>(channel_.receive());
    last = chunk.last;
    const std::string record = fmt::format("{:08x}{}{}", chunk.compressed.size(), chunk.compressed,
                                           last ? "00000000" : "");
    file.write_all(record, incoming);
    bytes += std::ssize(record);
  }
  const Path target = file_of(id);
  if (::rename(incoming.c_str(), target.c_str()) != 0) {
    make_directories(target.parent_path());
    if (::rename(incoming.c_str(), target.c_str()) != 0)
      throw os_error("cannot write " + target.string(), errno);
  }
  return disk_footprint(bytes);
}

void ObjectCache::read(const std::string& id,
                       const std::function<void(std::string_view)>& sink) const {
  const Path path = file_of(id);
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.is_open()) throw os_error("cannot read " + path.string(), errno);
  std::string buffer;
  while (true) {
    std::optional<std::string> chunk;
    try {
      chunk = next_chunk(file, buffer);
    } catch (const Error& error) {
      // Its neighbours were written at the same time, so none of them is trusted either.
      remove_tree(folder_);
      throw external_error("cannot read {}: {}", path.string(), error.what());
    }
    if (!chunk) return;
    sink(*chunk);
  }
}

std::string ObjectCache::read(const std::string& id) const {
  std::string content;
  read(id, [&](std::string_view piece) {
    content += piece;
    if (content.size() > kMaxSmallObjectBytes) {
      throw input_error("object {} is larger than the limit of {} bytes", id, kMaxSmallObjectBytes);
    }
  });
  return content;
}

void ObjectCache::forget(const std::string& id) const { remove_tree(file_of(id)); }

}  // namespace regraft::worker
