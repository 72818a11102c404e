#include "worker/artifact/contents.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "worker/tree/record.hpp"

namespace regraft::worker {
namespace {

std::array<Path, 4> parts_of(const TreeFolder& tree) {
  return {tree.root(), tree.home(), tree.installed(), tree.compilers()};
}

}  // namespace

Contents load_contents(const Path& folder) { return load_record<Contents>(contents_file(folder)); }

void save_contents(const Path& folder, const Contents& contents) {
  save_record(contents_file(folder), contents);
}

bool is_part_of_artifact(const std::string& path) {
  static const std::array<Path, 4> kParts = parts_of(TreeFolder(""));
  const std::string_view top = std::string_view(path).substr(0, path.find('/'));
  return std::ranges::any_of(kParts, [&](const Path& part) { return part.native() == top; });
}

FileStates scan_parts(const TreeFolder& tree, const FileStates* checkout) {
  FileStates states;
  for (const Path& part : parts_of(tree)) {
    const std::string name = part.filename();
    const FileState state = state_of(part);
    if (state.exists()) states[name] = state;
    if (!state.is_folder()) continue;
    const auto add = [&](const FileStates& inner) {
      for (const auto& [path, its] : inner) states.emplace(name + "/" + path, its);
    };
    if (checkout != nullptr && part == tree.root()) {
      add(*checkout);
    } else {
      add(scan_folder(part));
    }
  }
  return states;
}

BlockReader::BlockReader(const Path& path)
    : file_(::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)) {
  struct stat status{};
  if (fstat(file_.get(), &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
}

std::string BlockReader::read(std::size_t index) const {
  const std::int64_t start = static_cast<std::int64_t>(index) * runner::kBlockBytes;
  std::string bytes(
      static_cast<std::size_t>(std::clamp<std::int64_t>(size_ - start, 0, runner::kBlockBytes)),
      '\0');
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count =
        pread(file_.get(), &bytes[done], bytes.size() - done, start + static_cast<off_t>(done));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) break;
    done += static_cast<std::size_t>(count);
  }
  bytes.resize(done);
  return bytes;
}

}  // namespace regraft::worker
