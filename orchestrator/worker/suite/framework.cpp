#include "worker/suite/framework.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "results/report.hpp"
#include "runner/suite_command.hpp"

namespace regraft::worker {

std::size_t selection_cost(const config::Suite& suite, const std::vector<std::string>& tests) {
  // CMake compiles a pattern into at most 32 KiB: a name takes about 16 bytes beyond its letters,
  // and an escaped character a node of its own.
  constexpr std::size_t kMaxCompiledPattern = 30'000;
  std::size_t bytes = 0;
  if (suite.kind == config::SuiteKind::kCtest) {
    for (const std::string& test : tests) {
      const auto escapes = std::ranges::count(runner::ctest_pattern({test}), '\\');
      bytes += test.size() + 16 + 8 * static_cast<std::size_t>(escapes);
    }
    return bytes * (kSelectionBudget / kMaxCompiledPattern);
  }
  if (suite.kind == config::SuiteKind::kGtest && !runner::flags_reach_every_program(suite.run)) {
    for (const std::string& test : tests) bytes += test.size() + 1;
  }
  return bytes * (kSelectionBudget / kMaxVariableBytes);
}

std::optional<std::string> read_job_file(const Path& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(std::filesystem::symlink_status(path, absent)))
    return std::nullopt;
  return read_file(path, results::kMaxReportBytes);
}

void read_report_file(const Path& path, const std::string& key, std::string_view label,
                      results::Places& places, Observation& seen) {
  try {
    auto bytes = read_job_file(path);
    if (!bytes) throw input_error("wrote no report");
    results::Report report = results::read_report(std::move(*bytes), "its report");
    for (const results::Caveat& caveat : report.caveats) {
      if (caveat.kind == results::Caveat::Kind::kMissing) seen.report_problem = caveat.text;
    }
    places.adopt(report.results, report.places, key, label);
    if (!seen.reported) seen.reported.emplace();
    seen.reported->insert(seen.reported->end(), std::make_move_iterator(report.results.begin()),
                          std::make_move_iterator(report.results.end()));
  } catch (const Error& error) {
    seen.report_problem = error.what();
  }
}

void append_to_tail(std::string& tail, std::string_view text, std::size_t limit) {
  tail += text;
  if (tail.size() > 2 * limit) tail.erase(0, tail.size() - limit);
}

}  // namespace regraft::worker
