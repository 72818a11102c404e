#include "flow/ingest/report_files.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <iterator>
#include <set>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace regraft::flow {
namespace {

// Bazel keeps a target's earlier attempts in test_attempts/, and its last in test.xml.
constexpr std::string_view kBazelAttempts = "test_attempts";

// "shard_2_of_8", "run_1_of_3", or both joined by "_".
bool is_bazel_part(const std::string& folder) {
  return (folder.starts_with("shard_") || folder.starts_with("run_")) && contains(folder, "_of_");
}

// "//kernels:softmax_test" for a file below bazel-testlogs/kernels/softmax_test/; else empty.
std::string bazel_target(const Path& file) {
  if (file.filename() != "test.xml" && file.parent_path().filename() != kBazelAttempts) return {};
  std::optional<std::vector<std::string>> parts;
  for (const Path& folder : std::filesystem::absolute(file).lexically_normal().parent_path()) {
    if (folder == "bazel-testlogs" || folder == "testlogs") {
      parts.emplace();
    } else if (parts && folder != kBazelAttempts && !is_bazel_part(folder)) {
      parts->push_back(folder);
    }
  }
  if (!parts || parts->empty()) return {};
  const std::string name = parts->back();
  parts->pop_back();
  return to_valid_utf8(fmt::format("//{}:{}", join(*parts, "/"), name));
}

// A target that was killed or cancelled leaves a log with no report, or fewer shards than named.
void check_bazel_folder(const Path& folder, const std::vector<Path>& entries) {
  const Path report = folder / "test.xml";
  if (bazel_target(report).empty()) return;
  if (std::filesystem::exists(folder / "test.log") && !std::filesystem::exists(report)) {
    throw input_error("{} is missing, though the target has a log", report.string());
  }
  for (const Path& entry : entries) {
    const std::string name = entry.filename();
    const std::vector<std::string_view> words = split(name, '_');
    if (words.size() < 4 || words[0] != "shard" || words[2] != "of") continue;
    const std::string rest = name.substr(name.find("_of_"));
    for (std::int64_t shard = 1; shard <= parse_integer(words[3]).value_or(0); ++shard) {
      const Path expected = folder / fmt::format("shard_{}{}", shard, rest) / "test.xml";
      if (!std::filesystem::exists(expected)) throw input_error("{} is missing", expected.string());
    }
    return;
  }
}

bool comes_earlier(const Path& left, const Path& right) {
  const bool left_first = left.filename() == kBazelAttempts;
  if (left_first != (right.filename() == kBazelAttempts)) return left_first;
  return strverscmp(left.c_str(), right.c_str()) < 0;
}

// A file's path below the folder that holds them all, less any number that marks it as a retry.
void assign_places(std::vector<ReportFile>& files) {
  static const RE2 kRetry(R"((?i)(^|[^a-z])(attempt|try|retry|run|rerun)[-_ ]?\d+)", RE2::Latin1);
  std::string folder;
  for (ReportFile& file : files) {
    file.place = std::filesystem::absolute(file.path).lexically_normal().replace_extension();
    RE2::GlobalReplace(&file.place, kRetry, R"(\1\2)");
    if (folder.empty()) folder = file.place;
    folder.erase(std::ranges::mismatch(folder, file.place).in1, folder.end());
  }
  const bool is_one =
      std::ranges::all_of(files, [&](const auto& file) { return file.place == folder; });
  const std::size_t shared = is_one ? folder.size() : folder.rfind('/') + 1;
  for (ReportFile& file : files) {
    file.place = file.target.empty() ? file.place.substr(shared) : file.target;
  }
}

class ReportFinder {
 public:
  explicit ReportFinder(const Cancel& cancel) : cancel_(cancel) {}

  void add(const Path& path) {
    if (!std::filesystem::is_directory(path)) return add_file(path, true);
    if (!is_new(path)) return;
    const std::size_t before = candidates_;
    walk(path);
    if (candidates_ == before) throw input_error("{} holds no .xml or .json file", path.string());
  }

  std::vector<ReportFile> files() && {
    assign_places(files_);
    return std::move(files_);
  }

 private:
  // Also ends a loop of links. What has no real path, such as a pipe, is always new.
  bool is_new(const Path& path) {
    std::error_code error;
    const Path real = std::filesystem::canonical(path, error);
    return error || seen_.insert(real).second;
  }

  void add_file(const Path& path, bool named) {
    ++candidates_;
    if (!is_new(path)) return;
    ReportFile file{path, named, bazel_target(path)};
    const Path log = Path(path).replace_extension(".log");
    if (!file.target.empty() && std::filesystem::is_regular_file(log)) file.log = log;
    files_.push_back(std::move(file));
  }

  std::vector<Path> sorted_entries(const Path& folder) {
    std::vector<Path> entries;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      if (++entries_ > kMaxFolderEntries) {
        throw input_error("more than {} files to search at {}: name the reports' own folder",
                          kMaxFolderEntries, folder.string());
      }
      entries.push_back(entry.path());
    }
    std::ranges::sort(entries, comes_earlier);
    return entries;
  }

  void walk(const Path& folder) {
    cancel_.check();
    const std::vector<Path> entries = sorted_entries(folder);
    check_bazel_folder(folder, entries);
    for (const Path& entry : entries) {
      const std::string name = to_lower(entry.filename().string());
      // "._" starts the resource forks that macOS adds to archives.
      if (name.starts_with("._") || name == ".git" || name.starts_with("test.outputs")) continue;
      if (std::filesystem::is_directory(entry)) {
        if (is_new(entry)) walk(entry);
      } else if ((name.ends_with(".xml") || name.ends_with(".json")) &&
                 !std::filesystem::is_other(entry)) {
        add_file(entry, false);
      }
    }
  }

  const Cancel& cancel_;
  std::vector<ReportFile> files_;
  std::set<Path> seen_;
  std::size_t entries_ = 0;
  std::size_t candidates_ = 0;
};

}  // namespace

std::vector<ReportFile> find_report_files(const std::vector<Path>& paths, const Cancel& cancel) {
  ReportFinder finder(cancel);
  try {
    for (const Path& path : paths) finder.add(path);
  } catch (const std::filesystem::filesystem_error& error) {
    throw os_error("cannot read " + error.path1().string(), error.code().value(),
                   Error::Kind::kInput);
  }
  return std::move(finder).files();
}

std::string read_log_end(const Path& log) {
  constexpr std::streamoff kKept = 4 << 20;
  std::ifstream file(log, std::ios::binary | std::ios::ate);
  if (!file) throw input_error("cannot read {}", log.string());
  file.seekg(std::max<std::streamoff>(0, file.tellg() - kKept));
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace regraft::flow
