#include "git/merge/line_diff.hpp"

#include <git2/diff.h>

#include <algorithm>

#include "git/libgit2.hpp"

namespace regraft::git {
namespace {

constexpr std::size_t kMaxDiffableBytes = std::size_t{16} << 20U;
constexpr std::size_t kBinarySniffBytes = 8000;  // As in git.
constexpr std::size_t kCompareBlock = 256;

// Drops the whole lines that the texts share at their start and at their end.
void trim_shared_lines(std::string_view& left, std::string_view& right) {
  std::size_t limit = std::min(left.size(), right.size());
  std::size_t same = 0;
  while (same + kCompareBlock <= limit &&
         left.substr(same, kCompareBlock) == right.substr(same, kCompareBlock)) {
    same += kCompareBlock;
  }
  while (same < limit && left[same] == right[same]) ++same;
  same = left.substr(0, same).rfind('\n') + 1;
  left.remove_prefix(same);
  right.remove_prefix(same);

  limit -= same;
  same = 0;
  const auto block = [&same](std::string_view text) {
    return text.substr(text.size() - same - kCompareBlock, kCompareBlock);
  };
  while (same + kCompareBlock <= limit && block(left) == block(right)) same += kCompareBlock;
  while (same < limit && left[left.size() - 1 - same] == right[right.size() - 1 - same]) ++same;
  const std::size_t line_end = left.find('\n', left.size() - same);
  same = line_end == std::string_view::npos ? 0 : left.size() - line_end - 1;
  left.remove_suffix(same);
  right.remove_suffix(same);
}

// Hands out runs of lines, in rising order.
class LineCursor {
 public:
  explicit LineCursor(std::string_view text) : text_(text) {}

  // As a hunk's header counts: from 1, and an empty run lies after the line that it names.
  std::string_view take(int start, int count) {
    const int first = count == 0 ? start : start - 1;
    const std::size_t from = advance_to(first);
    return text_.substr(from, advance_to(first + count) - from);
  }

 private:
  std::size_t advance_to(int line) {
    for (; line_ < line; ++line_)
      offset_ = std::min(text_.find('\n', offset_), text_.size() - 1) + 1;
    return offset_;
  }

  std::string_view text_;
  std::size_t offset_ = 0;
  int line_ = 0;
};

struct HunkCollector {
  LineCursor before;
  LineCursor after;
  std::vector<Hunk> hunks{};
};

int collect_hunk(const git_diff_delta* /*delta*/, const git_diff_hunk* hunk, void* payload) {
  auto& collector = *static_cast<HunkCollector*>(payload);
  collector.hunks.push_back({collector.before.take(hunk->old_start, hunk->old_lines),
                             collector.after.take(hunk->new_start, hunk->new_lines)});
  return 0;
}

}  // namespace

std::vector<Hunk> diff_lines(std::string_view before, std::string_view after) {
  if (before == after) return {};
  trim_shared_lines(before, after);
  if (before.empty() || after.empty()) return {{before, after}};

  start_libgit2();
  git_diff_options options;
  check_libgit2(git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION), "cannot compare files");
  options.flags = GIT_DIFF_FORCE_TEXT;
  options.context_lines = 0;
  HunkCollector collector{LineCursor(before), LineCursor(after)};
  check_libgit2(
      git_diff_buffers(before.data(), before.size(), nullptr, after.data(), after.size(), nullptr,
                       &options, nullptr, nullptr, collect_hunk, nullptr, &collector),
      "cannot compare files");
  return std::move(collector.hunks);
}

bool is_diffable(std::string_view text) {
  return text.size() <= kMaxDiffableBytes &&
         text.substr(0, kBinarySniffBytes).find('\0') == std::string_view::npos;
}

std::string_view with_context(std::string_view text, std::string_view part, std::size_t lines) {
  std::size_t start = offset_in(text, part);
  std::size_t end = start + part.size();
  for (std::size_t line = 0; line < lines; ++line) {
    if (start > 0) start = text.substr(0, start - 1).rfind('\n') + 1;
    if (end < text.size()) end = std::min(text.find('\n', end), text.size() - 1) + 1;
  }
  return text.substr(start, end - start);
}

std::size_t offset_in(std::string_view text, std::string_view part) {
  return static_cast<std::size_t>(part.data() - text.data());
}

std::size_t count_lines(std::string_view text) {
  const auto breaks = static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n'));
  return breaks + (text.empty() || text.back() == '\n' ? 0 : 1);
}

}  // namespace regraft::git
