#include "git/lfs.hpp"

#include <fcntl.h>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/glob.hpp"
#include "base/text.hpp"
#include "git/object_id.hpp"
#include "git/remote_url.hpp"

namespace regraft::git {
namespace {

constexpr std::size_t kMaxPointerBytes = 1024;

// Our patterns have no character classes. Letting one match any character errs towards fetching.
std::string attribute_glob(std::string_view pattern) {
  std::string glob = contains(pattern, "/") ? "" : "**/";
  if (pattern.starts_with('/')) pattern.remove_prefix(1);
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const std::size_t end = pattern[at] == '[' ? pattern.find(']', at) : std::string_view::npos;
    if (end != std::string_view::npos) {
      glob += '?';
      at = pattern.substr(at).starts_with("[[:") ? end + 1 : end;
    } else if (pattern[at] != '\\') {
      glob += pattern[at];
    }
  }
  return glob;
}

// What one .gitattributes says of a path below it, if anything; its last word stands.
std::optional<bool> lfs_attribute(std::string_view attributes, std::string_view path) {
  std::optional<bool> is_lfs;
  for (std::string_view line : split_lines(attributes)) {
    line = trim(line);
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t start = line.starts_with('"') ? 1 : 0;
    const std::size_t end = line.find_first_of(start == 1 ? "\"" : " \t", start);
    if (end == std::string_view::npos) continue;
    if (!glob_match(attribute_glob(line.substr(start, end - start)), path)) continue;
    for (const std::string_view word : split_words(line.substr(end + 1))) {
      if (word.starts_with("filter") || word == "-filter" || word == "!filter") {
        is_lfs = word == "filter=lfs";
      }
    }
  }
  return is_lfs;
}

}  // namespace

std::optional<LfsPointer> parse_lfs_pointer(std::string_view blob) {
  constexpr std::string_view kId = "oid sha256:";
  constexpr std::string_view kSize = "size ";
  if (blob.size() > kMaxPointerBytes || !blob.starts_with("version https://git-lfs."))
    return std::nullopt;
  LfsPointer pointer{.text = std::string(blob), .id = {}, .size = -1};
  for (const std::string_view line : split_lines(blob)) {
    if (line.starts_with(kId)) pointer.id = line.substr(kId.size());
    if (line.starts_with(kSize))
      pointer.size = parse_integer(line.substr(kSize.size())).value_or(-1);
  }
  if (pointer.id.size() != 64 || !is_hex(pointer.id) || pointer.size < 0) return std::nullopt;
  return pointer;
}

bool is_under_lfs(Repository& repository, const CommitId& commit, const std::string& path) {
  bool is_lfs = false;
  std::size_t start = 0;
  do {
    if (const auto text = repository.read_file(commit, path.substr(0, start) + ".gitattributes")) {
      is_lfs = lfs_attribute(*text, std::string_view(path).substr(start)).value_or(is_lfs);
    }
    start = path.find('/', start) + 1;
  } while (start != 0);
  return is_lfs;
}

void read_lfs_content(Repository& repository, const LfsPointer& pointer, const std::string& path,
                      const std::function<void(std::string_view)>& sink) {
  std::int64_t size = 0;
  const auto counted = [&](std::string_view piece) {
    size += std::ssize(piece);
    sink(piece);
  };
  const Path stored = repository.common_dir() / "lfs/objects" / pointer.id.substr(0, 2) /
                      pointer.id.substr(2, 2) / pointer.id;
  std::string problem = "it has the wrong size";
  bool complete = true;
  if (const Descriptor file(::open(stored.c_str(), O_RDONLY | O_CLOEXEC)); file.is_open()) {
    for (std::string piece; file.read_some(piece); piece.clear()) counted(piece);
  } else {
    const Captured smudged =
        repository.try_run({"-c", "lfs.fetchinclude=", "-c", "lfs.fetchexclude=", "-c",
                            "lfs.skipdownloaderrors=false", "lfs", "smudge", "--", path},
                           {.input = pointer.text,
                            .environment = {{"GIT_LFS_SKIP_SMUDGE", "0"}},
                            .on_output = counted,
                            .needs_credentials = true});
    complete = smudged.ok();
    if (!complete)
      problem = without_credentials(std::string(truncate_utf8(trim(smudged.errors), 500)));
  }
  if (!complete || size != pointer.size) {
    throw external_error("cannot get the LFS content of {}: {}", path, problem);
  }
}

}  // namespace regraft::git
