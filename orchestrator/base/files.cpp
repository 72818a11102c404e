#include "base/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "base/digest.hpp"
#include "base/error.hpp"

namespace regraft {
namespace {

Error file_error(std::string_view verb, const Path& path,
                 Error::Kind kind = Error::Kind::kExternal) {
  const int number = errno;
  return os_error(fmt::format("cannot {} {}", verb, path.string()), number, kind);
}

Descriptor open_to_write(const Path& path, int flags) {
  Descriptor file(::open(path.c_str(), flags | O_CREAT | O_CLOEXEC, 0666));
  if (!file.is_open()) throw file_error("write", path);
  return file;
}

// Not open where `operation` holds LOCK_NB and somebody else has the lock.
Descriptor lock_file(const Path& path, int operation) {
  make_directories(path.parent_path());
  Descriptor file = open_to_write(path, O_RDWR);
  while (flock(file.get(), operation) != 0) {
    if (errno == EWOULDBLOCK) return {};
    if (errno != EINTR) throw file_error("lock", path);
  }
  return file;
}

}  // namespace

std::string read_file(const Path& path, std::size_t max_bytes) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file.is_open() || fstat(file.get(), &status) != 0) {
    throw file_error("read", path, Error::Kind::kInput);
  }
  if (S_ISDIR(status.st_mode)) throw input_error("{} is a folder, not a file", path.string());
  const auto check_size = [&](std::size_t size) {
    if (size > max_bytes) {
      throw input_error("{} is larger than the limit of {} bytes", path.string(), max_bytes);
    }
  };
  check_size(static_cast<std::size_t>(status.st_size));
  std::string content;
  content.reserve(static_cast<std::size_t>(status.st_size));
  while (file.read_some(content)) check_size(content.size());
  return content;
}

void write_file(const Path& path, std::string_view content) {
  struct stat status{};
  if (lstat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    open_to_write(path, O_WRONLY | O_TRUNC).write_all(content, path.string());
    return;
  }
  make_directories(path.parent_path());
  const Path scratch = path.parent_path() / (".regraft-" + random_hex(8));
  const Descriptor file(::open(scratch.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file.is_open()) throw file_error("write", path);
  try {
    file.write_all(content, path.string());
    if (::rename(scratch.c_str(), path.c_str()) != 0) throw file_error("write", path);
  } catch (const Error&) {
    ::unlink(scratch.c_str());
    throw;
  }
}

void make_directories(const Path& path) {
  if (path.empty()) return;
  std::error_code problem;
  std::filesystem::create_directories(path, problem);
  if (problem) throw os_error("cannot create the folder " + path.string(), problem.value());
}

void move_durably(const Path& from, const Path& to) {
  const auto sync = [](const Path& path) {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file.is_open() || fsync(file.get()) != 0) throw file_error("write", path);
  };
  sync(from);
  if (::rename(from.c_str(), to.c_str()) != 0) throw file_error("write", to);
  sync(std::filesystem::absolute(to).parent_path());
}

TempDir::TempDir(const Path& parent) {
  make_directories(parent);
  std::string name = std::filesystem::absolute(parent) / "regraft-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw file_error("create a folder in", parent);
  path_ = name;
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

FileLock FileLock::acquire(const Path& path) { return FileLock(lock_file(path, LOCK_EX)); }

std::optional<FileLock> FileLock::try_acquire(const Path& path) {
  Descriptor file = lock_file(path, LOCK_EX | LOCK_NB);
  if (!file.is_open()) return std::nullopt;
  return FileLock(std::move(file));
}

}  // namespace regraft
