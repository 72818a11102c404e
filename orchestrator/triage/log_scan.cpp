#include "triage/log_scan.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "base/text.hpp"

namespace regraft::triage {
namespace {

constexpr std::size_t kMaxLineBytes = 4096;  // Only the start of a longer line is read.
constexpr std::size_t kLinesOfAKind = 3;
constexpr std::string_view kRunMarker = "[ RUN      ] ";

bool ends_test(std::string_view line) {
  return line.starts_with("[       OK ]") || line.starts_with("[  FAILED  ]") ||
         line.starts_with("[  SKIPPED ]");
}

bool names_an_error(std::string_view line) {
  static const RE2 kError(
      R"((?i:\berror\b[^\s.=-]|\berror \w*\d|undefined reference|\bfatal\b)|\bFAIL(ED)?\b|Error\b[: ]|Assertion)",
      RE2::Latin1);
  return RE2::PartialMatch({line.data(), line.size()}, kError);
}

}  // namespace

void LogScanner::feed(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t end = bytes.find('\n');
    partial_.append(bytes.substr(0, std::min(end, kMaxLineBytes - partial_.size())));
    if (end == std::string_view::npos) return;
    scan(partial_);
    partial_.clear();
    bytes.remove_prefix(end + 1);
  }
}

void LogScanner::scan(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (line.starts_with(kRunMarker)) {
    running_ = line.substr(kRunMarker.size());
  } else if (ends_test(line)) {
    running_.clear();
  } else if (const auto meaning = wording_.match(line)) {
    std::size_t alike = 0;
    for (auto seen = lines_.rbegin(); seen != lines_.rend() && seen->test == running_; ++seen) {
      if (seen->meaning == *meaning) ++alike;
    }
    if (alike < kLinesOfAKind) lines_.push_back({*meaning, std::string(line), running_});
  }
}

std::vector<NotableLine> LogScanner::finish() {
  feed("\n");
  return std::move(lines_);
}

std::string error_excerpt(std::string_view log) {
  constexpr std::size_t kLines = 12;
  std::vector<std::string> errors;
  const std::vector<std::string_view> lines = split_lines(trim(log));
  for (const std::string_view line : lines) {
    if (errors.size() < kLines && names_an_error(line)) errors.emplace_back(line.substr(0, 400));
  }
  if (errors.empty()) {
    for (std::size_t i = lines.size() - std::min(lines.size(), kLines); i < lines.size(); ++i) {
      errors.emplace_back(lines[i].substr(0, 400));
    }
  }
  return join(errors, "\n");
}

std::optional<std::size_t> failing_line(std::string_view log, std::string_view test,
                                        std::string_view message) {
  constexpr std::size_t kTellingBytes = 8;  // A shorter line could be anywhere.
  constexpr auto kNone = std::string_view::npos;
  std::size_t named = log.find(std::string(kRunMarker).append(test) + "\n");
  if (named == kNone) named = log.find(test);
  if (named == kNone) named = log.find(test.substr(test.rfind('.') + 1));

  std::size_t found = kNone;
  std::vector<std::string_view> lines = split_lines(message);
  lines.resize(std::min<std::size_t>(lines.size(), 8));
  for (const std::size_t from : {named, std::size_t{0}}) {
    for (const std::string_view line : lines) {
      if (found == kNone && trim(line).size() >= kTellingBytes) found = log.find(trim(line), from);
    }
  }
  if (found == kNone) found = named;
  if (found == kNone) return std::nullopt;
  return 1 + static_cast<std::size_t>(std::ranges::count(log.substr(0, found), '\n'));
}

}  // namespace regraft::triage
