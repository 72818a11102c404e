#include "git/merge/text_merge.hpp"

#include <git2/merge.h>

#include <memory>
#include <span>

#include "git/libgit2.hpp"
#include "git/merge/histogram.hpp"

namespace regraft::git {
namespace {

struct Combined {
  std::string text;
  bool has_close_edits = false;  // One of each side, within each other's context.
};

// The base with the hunks of both sides. Nothing where two overlap or adjoin.
std::optional<Combined> combine_hunks(std::string_view base, std::span<const Hunk> ours,
                                      std::span<const Hunk> theirs) {
  Combined combined;
  combined.text.reserve(base.size());
  std::size_t copied = 0;
  const std::span<const Hunk>* last_side = nullptr;
  while (!ours.empty() || !theirs.empty()) {
    const bool is_ours = theirs.empty() || (!ours.empty() && ours.front().before.data() <
                                                                 theirs.front().before.data());
    std::span<const Hunk>& side = is_ours ? ours : theirs;
    const Hunk& hunk = side.front();
    const std::size_t start = offset_in(base, hunk.before);
    if (last_side != nullptr && start <= copied) return std::nullopt;
    const std::string_view gap = base.substr(copied, start - copied);
    if (last_side != nullptr && last_side != &side &&
        with_context(gap, gap.substr(0, 0), kContextLines).size() == gap.size()) {
      combined.has_close_edits = true;
    }
    combined.text.append(gap).append(hunk.after);
    copied = start + hunk.before.size();
    side = side.subspan(1);
    last_side = &side;
  }
  combined.text.append(base.substr(copied));
  return combined;
}

git_merge_file_input merge_input(std::string_view text) {
  return {GIT_MERGE_FILE_INPUT_VERSION, text.data(), text.size(), nullptr, 0};
}

// Nothing for a conflict.
std::optional<std::string> merge_with_libgit2(std::string_view base, std::string_view ours,
                                              std::string_view theirs,
                                              git_merge_file_favor_t favor) {
  constexpr std::string_view kWhat = "cannot merge a file";
  start_libgit2();
  git_merge_file_options options;
  check_libgit2(git_merge_file_options_init(&options, GIT_MERGE_FILE_OPTIONS_VERSION), kWhat);
  options.flags = GIT_MERGE_FILE_DIFF_PATIENCE;  // The nearest to a histogram diff.
  options.favor = favor;
  const git_merge_file_input inputs[] = {merge_input(base), merge_input(ours), merge_input(theirs)};
  git_merge_file_result merged{};
  const std::unique_ptr<git_merge_file_result, decltype(&git_merge_file_result_free)> owner(
      &merged, git_merge_file_result_free);
  check_libgit2(git_merge_file(&merged, &inputs[0], &inputs[1], &inputs[2], &options), kWhat);
  if (merged.automergeable == 0) return std::nullopt;
  return std::string(std::string_view(merged.ptr, merged.len));
}

}  // namespace

std::optional<std::string> merge_text_if_certain(std::string_view base, std::string_view ours,
                                                 std::string_view theirs) {
  if (base.empty() || !is_diffable(base) || !is_diffable(ours) || !is_diffable(theirs)) {
    return std::nullopt;
  }
  const HistogramDiff diff(base);
  const std::optional<std::vector<Hunk>> our_hunks = diff.hunks_to(ours);
  const std::optional<std::vector<Hunk>> their_hunks = diff.hunks_to(theirs);
  if (!our_hunks || !their_hunks) return std::nullopt;
  std::optional<Combined> combined = combine_hunks(base, *our_hunks, *their_hunks);
  if (!combined ||
      (combined->has_close_edits &&
       merge_with_libgit2(base, ours, theirs, GIT_MERGE_FILE_FAVOR_NORMAL) != combined->text)) {
    return std::nullopt;
  }
  return std::move(combined->text);
}

std::string merge_text_for_theirs(std::string_view base, std::string_view ours,
                                  std::string_view theirs) {
  return merge_with_libgit2(base, ours, theirs, GIT_MERGE_FILE_FAVOR_THEIRS)
      .value_or(std::string(theirs));
}

}  // namespace regraft::git
