#include "git/loose.hpp"

#include <fcntl.h>
#include <openssl/evp.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "base/error.hpp"

namespace regraft::git {
namespace {

constexpr std::size_t kLargestUncompressed = std::size_t{1} << 20U;

std::string loose_header(const Object& object) {
  return fmt::format("{} {}", object.type, object.bytes.size()) + '\0';
}

std::string loose_content(const Object& object) {
  const std::string plain = loose_header(object).append(object.bytes);
  uLongf size = compressBound(plain.size());
  std::string packed(size, '\0');
  const int level = plain.size() > kLargestUncompressed ? Z_BEST_SPEED : Z_NO_COMPRESSION;
  if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size,
                reinterpret_cast<const Bytef*>(plain.data()), plain.size(), level) != Z_OK) {
    throw external_error("cannot compress a git object of {} bytes", plain.size());
  }
  packed.resize(size);
  return packed;
}

// Makes one of the 256 subfolders, and returns the mode that it shares with its parent.
mode_t make_fan_out(const Path& folder) {
  struct stat parent{};
  if (::stat(folder.parent_path().c_str(), &parent) != 0) {
    throw os_error(folder.parent_path().string(), errno);
  }
  const mode_t mode = parent.st_mode & 07777U;
  const bool made = ::mkdir(folder.c_str(), mode) == 0;
  if (made ? ::chmod(folder.c_str(), mode) != 0 : errno != EEXIST) {
    throw os_error("cannot create " + folder.string(), errno);
  }
  return mode;
}

}  // namespace

ObjectId hash_object(HashKind kind, const Object& object) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                        EVP_MD_CTX_free);
  const EVP_MD* algorithm = kind == HashKind::kSha1 ? EVP_sha1() : EVP_sha256();
  const std::string header = loose_header(object);
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  if (!context || EVP_DigestInit_ex(context.get(), algorithm, nullptr) != 1 ||
      EVP_DigestUpdate(context.get(), header.data(), header.size()) != 1 ||
      EVP_DigestUpdate(context.get(), object.bytes.data(), object.bytes.size()) != 1 ||
      EVP_DigestFinal_ex(context.get(), digest.data(), nullptr) != 1) {
    throw external_error("OpenSSL cannot hash a git object");
  }
  return to_hex({reinterpret_cast<const char*>(digest.data()), raw_id_size(kind)});
}

void write_loose(const Path& objects_dir, const ObjectId& id, const Object& object) {
  const Path folder = objects_dir / id.substr(0, 2);
  const Path file = folder / id.substr(2);
  // A new time stamp on an existing file keeps `git gc` from pruning it.
  if (::utimensat(AT_FDCWD, file.c_str(), nullptr, 0) == 0) return;

  const mode_t mode = make_fan_out(folder) & 0444U;
  const std::string what = "cannot write " + file.string();
  std::string temporary = folder / "tmp_obj_XXXXXX";  // `git gc` removes what a crash leaves.
  const Descriptor out(::mkostemp(temporary.data(), O_CLOEXEC));
  if (!out.is_open()) throw os_error(what, errno);
  try {
    out.write_all(loose_content(object), file.string());
    if (::fchmod(out.get(), mode) != 0 || std::rename(temporary.c_str(), file.c_str()) != 0) {
      throw os_error(what, errno);
    }
  } catch (const Error&) {
    ::unlink(temporary.c_str());
    throw;
  }
}

}  // namespace regraft::git
