// Finding the reports among files and folders, Bazel's test logs included.
#pragma once

#include <string>
#include <vector>

#include "base/cancel.hpp"
#include "base/files.hpp"

namespace regraft::flow {

inline constexpr std::size_t kMaxFolderEntries = 1'000'000;

struct ReportFile {
  Path path;
  bool named = false;    // By the user, so it must be a report.
  std::string target{};  // Bazel's label, as is the log beside the report.
  Path log{};
  // Shared by files that hold attempts of the same tests, and the same wherever the reports lie.
  std::string place{};
};

// Each file once, in the order of its attempts: as given, and within a folder by name, with
// numbers by value. A folder with no XML or JSON file, and a Bazel target that lacks a report or
// a shard, are input errors.
[[nodiscard]] std::vector<ReportFile> find_report_files(const std::vector<Path>& paths,
                                                        const Cancel& cancel);

// The last 4 MiB of a log.
[[nodiscard]] std::string read_log_end(const Path& log);

}  // namespace regraft::flow
