#include "git/merge/text_merge.hpp"

#include <git2/merge.h>

#include <cstring>
#include <memory>

#include "git/libgit2.hpp"
#include "git/merge/line_diff.hpp"

namespace regraft::git {
namespace {

constexpr std::size_t kMaxCertainHunks = 500;  // Each one searches the whole file.

// Where these whole lines are in the text, if they are there exactly once.
std::optional<std::size_t> only_place(std::string_view text, std::string_view lines) {
  std::optional<std::size_t> place;
  for (std::size_t from = 0; from < text.size();) {
    const void* found =
        ::memmem(text.data() + from, text.size() - from, lines.data(), lines.size());
    if (found == nullptr) break;
    const auto at = static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
    if (at == 0 || text[at - 1] == '\n') {
      if (place) return std::nullopt;
      place = at;
    }
    from = at + 1;
  }
  return place;
}

std::optional<std::string> apply_by_context(std::string_view base, std::string_view ours,
                                            std::string_view theirs) {
  const std::vector<Hunk> hunks = diff_lines(base, theirs);
  if (hunks.size() > kMaxCertainHunks) return std::nullopt;
  std::string result;
  result.reserve(ours.size() + theirs.size() - std::min(base.size(), theirs.size()));
  std::size_t copied = 0;
  for (const Hunk& hunk : hunks) {
    const std::string_view context = with_context(base, hunk.before, kContextLines);
    const std::optional<std::size_t> place = only_place(ours, context);
    if (!place || !only_place(base, context)) return std::nullopt;
    const std::size_t start = *place + offset_in(context, hunk.before);
    if (start < copied) return std::nullopt;
    result.append(ours.substr(copied, start - copied)).append(hunk.after);
    copied = start + hunk.before.size();
  }
  return std::move(result.append(ours.substr(copied)));
}

git_merge_file_input merge_input(std::string_view text) {
  return {GIT_MERGE_FILE_INPUT_VERSION, text.data(), text.size(), nullptr, 0};
}

bool merges_to(std::string_view base, std::string_view ours, std::string_view theirs,
               std::string_view expected) {
  constexpr std::string_view kWhat = "cannot merge a file";
  start_libgit2();
  git_merge_file_options options;
  check_libgit2(git_merge_file_options_init(&options, GIT_MERGE_FILE_OPTIONS_VERSION), kWhat);
  options.flags = GIT_MERGE_FILE_DIFF_PATIENCE;  // The nearest to a histogram diff.
  const git_merge_file_input inputs[] = {merge_input(base), merge_input(ours), merge_input(theirs)};
  git_merge_file_result merged{};
  const std::unique_ptr<git_merge_file_result, decltype(&git_merge_file_result_free)> owner(
      &merged, git_merge_file_result_free);
  check_libgit2(git_merge_file(&merged, &inputs[0], &inputs[1], &inputs[2], &options), kWhat);
  return merged.automergeable != 0 && std::string_view(merged.ptr, merged.len) == expected;
}

}  // namespace

std::optional<std::string> merge_text_if_certain(std::string_view base, std::string_view ours,
                                                 std::string_view theirs) {
  if (base.empty() || !is_diffable(base) || !is_diffable(ours) || !is_diffable(theirs)) {
    return std::nullopt;
  }
  std::optional<std::string> applied = apply_by_context(base, ours, theirs);
  if (applied && merges_to(base, ours, theirs, *applied)) return applied;
  return std::nullopt;
}

}  // namespace regraft::git
