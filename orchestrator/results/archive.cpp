#include "results/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <algorithm>
#include <clocale>
#include <exception>
#include <filesystem>
#include <memory>
#include <optional>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace regraft::results {
namespace {

constexpr std::size_t kMaxPathBytes = 4096;
constexpr std::size_t kPackedBytesAtOnce = std::size_t{64} << 10U;
constexpr std::int64_t kTarBlockBytes = 512;
constexpr std::string_view kGzipMagic = "\x1f\x8b";

Error damaged(std::string_view source, const char* detail) {
  return input_error("{} is damaged or cut short: {}", source,
                     detail == nullptr ? "it cannot be read" : printable(trim(detail)));
}

// zlib's own reader, since libarchive does not check gzip's checksum.
class Inflater {
 public:
  Inflater(Source& bytes, std::string source) : bytes_(bytes), source_(std::move(source)) {
    if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw external_error("zlib: out of memory");
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  std::size_t read(std::span<char> buffer) {
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = static_cast<uInt>(buffer.size());
    while (stream_.avail_out == buffer.size()) {
      if (ended_ && !start_next_member()) break;
      const std::string_view input = bytes_.peek(kPackedBytesAtOnce);
      stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
      stream_.avail_in = static_cast<uInt>(input.size());
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status == Z_BUF_ERROR) throw damaged(source_, "its gzip stream ends early");
      if (status != Z_OK && status != Z_STREAM_END) throw damaged(source_, stream_.msg);
      ended_ = status == Z_STREAM_END;
      static_cast<void>(bytes_.next(input.size() - stream_.avail_in));
    }
    return buffer.size() - stream_.avail_out;
  }

 private:
  // `cat` joins gzip files into one, and tar pads one that it writes to a pipe.
  bool start_next_member() {
    for (std::size_t zeros = 1; zeros > 0;) {
      const std::string_view rest = bytes_.peek(kPackedBytesAtOnce);
      zeros = bytes_.next(std::min(rest.find_first_not_of('\0'), rest.size())).size();
    }
    if (bytes_.peek(1).empty()) return false;
    if (inflateReset(&stream_) != Z_OK) throw damaged(source_, stream_.msg);
    ended_ = false;
    return true;
  }

  Source& bytes_;
  std::string source_;
  z_stream stream_{};
  bool ended_ = false;
};

// libarchive converts names to the thread's locale, and in "C" loses those that are not ASCII.
class Utf8Locale {
 public:
  Utf8Locale() {
    static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = uselocale(kUtf8);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(previous_); }

 private:
  locale_t previous_;
};

// Below the archive's root, whatever it says.
std::string member_path(const std::filesystem::path& path) {
  return to_valid_utf8((std::filesystem::path("/") / path).lexically_normal().string().substr(1));
}

class ArchiveReader {
 public:
  // A zip is read by its directory, which is at its end: so one that is cut short never passes.
  ArchiveReader(std::string_view zip, const std::string& source) : source_(source) {
    check(archive_read_support_format_zip_seekable(handle_.get()));
    if (archive_read_open_memory(handle_.get(), zip.data(), zip.size()) != ARCHIVE_OK) {
      throw damaged(source_, "the zip has no directory at its end");
    }
  }

  ArchiveReader(Source& tar, const std::string& source) : source_(source), tar_(&tar) {
    check(archive_read_support_format_tar(handle_.get()));
    check(archive_read_open(handle_.get(), this, nullptr, &ArchiveReader::feed, nullptr));
  }

  // The next entry. Its path is empty unless it is a file or a link.
  std::optional<Member> next() {
    const int status = archive_read_next_header(handle_.get(), &entry_);
    if (status == ARCHIVE_EOF) {
      // libarchive takes a tar that stops between two files for a whole one.
      if (tar_ != nullptr && archive_filter_bytes(handle_.get(), 0) <
                                 archive_read_header_position(handle_.get()) + kTarBlockBytes) {
        throw damaged(source_, "the tar has no mark at its end");
      }
      return std::nullopt;
    }
    if (status != ARCHIVE_WARN) check(status);  // A warning is of a name's encoding, or the like.
    const char* name = archive_entry_pathname(entry_);
    if (name == nullptr) throw damaged(source_, "a file's name cannot be read");
    if (std::string_view(name).size() > kMaxPathBytes) {
      throw input_error("{} has a path of more than {} bytes", source_, kMaxPathBytes);
    }
    Member member{member_path(name)};
    if (const char* target = archive_entry_hardlink(entry_)) {
      member.link = member_path(target);
    } else if (const char* relative = archive_entry_symlink(entry_)) {
      member.link = to_valid_utf8((std::filesystem::path(member.path).parent_path() / relative)
                                      .lexically_normal()
                                      .string());
    } else if (archive_entry_filetype(entry_) != AE_IFREG) {
      member.path.clear();
    }
    return member;
  }

  [[nodiscard]] std::uint64_t stated_size() const {
    return static_cast<std::uint64_t>(std::max<std::int64_t>(0, archive_entry_size(entry_)));
  }

  [[nodiscard]] bool is_sparse() const { return archive_entry_sparse_count(entry_) > 0; }

  std::size_t read(std::span<char> buffer) {
    if (archive_entry_is_encrypted(entry_) != 0) throw input_error("{} is encrypted", source_);
    const la_ssize_t size = archive_read_data(handle_.get(), buffer.data(), buffer.size());
    if (size < 0) check(static_cast<int>(size));
    return static_cast<std::size_t>(size);
  }

 private:
  static la_ssize_t feed(archive* /*handle*/, void* self, const void** block) {
    ArchiveReader& reader = *static_cast<ArchiveReader*>(self);
    try {
      const std::string_view bytes = reader.tar_->next(kPackedBytesAtOnce);
      *block = bytes.data();
      return static_cast<la_ssize_t>(bytes.size());
    } catch (...) {  // It must not pass through C.
      reader.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  static archive* new_handle() {
    archive* handle = archive_read_new();
    if (handle == nullptr) throw external_error("libarchive: out of memory");
    return handle;
  }

  void check(int status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status != ARCHIVE_OK) throw damaged(source_, archive_error_string(handle_.get()));
  }

  const std::string& source_;
  Source* tar_ = nullptr;
  Utf8Locale locale_;
  std::unique_ptr<archive, decltype(&archive_read_free)> handle_{new_handle(), &archive_read_free};
  archive_entry* entry_ = nullptr;
  std::exception_ptr failure_;
};

}  // namespace

Packing packing_of(Source& bytes) {
  using namespace std::string_view_literals;
  constexpr std::size_t kTarMagicAt = 257;
  const std::string_view start = bytes.peek(kTarBlockBytes);
  if (start.starts_with(kGzipMagic)) return Packing::kGzip;
  if (start.starts_with("PK\x03\x04") || start.starts_with("PK\x05\x06")) return Packing::kZip;
  const std::string_view magic = start.substr(std::min(kTarMagicAt, start.size()));
  return magic.starts_with("ustar\0"sv) || magic.starts_with("ustar  \0"sv) ? Packing::kTar
                                                                            : Packing::kNone;
}

void Unpacker::refuse_beyond(std::uint64_t more, const std::string& source) const {
  if (more > kMaxUnpackedBytes - unpacked_) {
    throw input_error(
        "{} unpacks to more than {} MiB: pack only the reports, or send them in parts", source,
        kMaxUnpackedBytes >> 20U);
  }
}

void Unpacker::count(std::size_t bytes, const std::string& source) {
  refuse_beyond(bytes, source);
  unpacked_ += bytes;
}

Source Unpacker::gunzip(Source& bytes, const std::string& source) {
  return Source(
      [this, source, inflater = std::make_shared<Inflater>(bytes, source)](std::span<char> buffer) {
        const std::size_t size = inflater->read(buffer);
        count(size, source);
        return size;
      });
}

void Unpacker::for_each_member(Source& bytes, const std::string& source,
                               const std::function<bool(const std::string&)>& wanted,
                               const std::function<void(const Member&, Source&)>& visit) {
  const bool is_zip = packing_of(bytes) == Packing::kZip;
  const std::string zip = is_zip ? bytes.take(kMaxZipBytes + 1) : std::string();
  if (zip.size() > kMaxZipBytes) {
    throw input_error("{} is larger than {} MiB: pack only the reports", source,
                      kMaxZipBytes >> 20U);
  }
  if (is_zip) {  // Its stated sizes may lie, but where they are too large nothing need be read.
    std::uint64_t stated = 0;
    ArchiveReader listing(zip, source);
    while (const std::optional<Member> member = listing.next()) {
      if (wanted(member->path)) refuse_beyond(stated += listing.stated_size(), source);
    }
  }
  const auto reader = is_zip ? std::make_unique<ArchiveReader>(zip, source)
                             : std::make_unique<ArchiveReader>(bytes, source);
  while (const std::optional<Member> member = reader->next()) {
    if (++entries_ > kMaxArchiveEntries) {
      throw input_error("{} holds more than {} files", source, kMaxArchiveEntries);
    }
    if (!is_zip) refuse_beyond(reader->stated_size(), source);  // Even to pass over it.
    if (!wanted(member->path)) continue;
    Source content([&](std::span<char> buffer) {
      const std::size_t size = reader->read(buffer);
      // A tar's bytes are counted by whatever packed it, but for the holes of a sparse file.
      if (is_zip || reader->is_sparse()) count(size, source);
      return size;
    });
    visit(*member, content);
  }
  static_cast<void>(bytes.take_end(0));  // As far as the checksum of any gzip around it.
}

}  // namespace regraft::results
