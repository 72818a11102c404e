#include "model/backport.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace regraft {
namespace {

constexpr std::size_t kMaxBatchNameBytes = 100;
constexpr std::array<std::string_view, 9> kItemStatusNames = {"picked",   "adapted",  "present",
                                                              "conflict", "reverted", "skipped",
                                                              "wont_fix", "landed",   "dropped"};

}  // namespace

std::string_view name_of(BackportStatus status) {
  static constexpr std::array kNames = {"picked",   "present", "conflict", "reverted", "landed",
                                        "wont_fix", "closed",  "retired",  "undone"};
  return kNames.at(static_cast<std::size_t>(status));
}

std::string_view name_of(ItemStatus status) {
  return kItemStatusNames.at(static_cast<std::size_t>(status));
}

ItemStatus parse_item_status(std::string_view name) {
  const auto* found = std::ranges::find(kItemStatusNames, name);
  if (found == kItemStatusNames.end()) throw input_error("\"{}\" is no status of a commit", name);
  return static_cast<ItemStatus>(found - kItemStatusNames.begin());
}

Change batch_change(const std::string& name) {
  const auto is_plain = [](char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  const auto is_allowed = [&](char c) { return is_plain(c) || contains("._+-", {&c, 1}); };
  if (name.empty() || name.size() > kMaxBatchNameBytes || !is_plain(name.front()) ||
      !std::ranges::all_of(name, is_allowed) || contains(name, "..") || name.ends_with('.') ||
      name.ends_with(".lock")) {
    throw input_error(
        "\"{}\" cannot name a batch: it ends a branch's name, so use up to {} letters, digits, "
        "dots and dashes, as in 1.0.1",
        name, kMaxBatchNameBytes);
  }
  return {std::string(kBatchKey) + name, "Batch " + name};
}

std::string batch_name(std::string_view key) {
  return key.starts_with(kBatchKey) ? std::string(key.substr(kBatchKey.size())) : "";
}

std::string describe(const std::vector<BackportItem>& items) {
  std::vector<std::string> parts;
  for (const std::string_view name : kItemStatusNames) {
    const auto count = std::ranges::count(items, parse_item_status(name), &BackportItem::status);
    if (count > 0) parts.push_back(fmt::format("{} {}", count, name));
  }
  return parts.empty() ? "no changes" : replace_all(join(parts, ", "), "wont_fix", "won't fix");
}

bool Backport::is_open() const {
  return status == BackportStatus::kPicked || status == BackportStatus::kConflict ||
         status == BackportStatus::kClosed || status == BackportStatus::kUndone ||
         (status != BackportStatus::kRetired && left_out() > 0);
}

std::size_t Backport::left_out() const {
  return std::ranges::count_if(items, [&](const BackportItem& item) {
    return item.is_left_out() &&
           std::ranges::count(sources, item.source(), &CommitSummary::id) == 0;
  });
}

std::string describe(const OpenBackport& backport) {
  if (backport.pull_request != 0) return fmt::format("#{}", backport.pull_request);
  return backport.branch.empty() ? "the backport of " + backport.change : backport.branch;
}

bool any_adapted(const std::vector<BackportItem>& items) {
  return std::ranges::count(items, ItemStatus::kAdapted, &BackportItem::status) > 0;
}

std::string_view status_name(BackportStatus status, bool is_adapted) {
  return is_adapted && status == BackportStatus::kPicked ? "adapted" : name_of(status);
}

std::string_view name_of(MissingReason reason) {
  static constexpr std::array kNames = {"follow_up", "revert", "requested"};
  return kNames.at(static_cast<std::size_t>(reason));
}

std::string_view name_of(Mark mark) { return mark == Mark::kPresent ? "present" : "wont_fix"; }

std::string_view name_of(MatchKind kind) {
  static constexpr std::array kNames = {"ancestry",   "origin_line",  "change_id",
                                        "patch_id",   "pull_request", "content",
                                        "resolution", "mark",         "subject"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string describe(MatchKind kind) { return replace_all(name_of(kind), "_", " "); }

std::vector<std::string> paths_of(const std::vector<Conflict>& conflicts) {
  std::vector<std::string> paths;
  paths.reserve(conflicts.size());
  for (const Conflict& conflict : conflicts) paths.push_back(conflict.path);
  return paths;
}

std::vector<CommitId> ids_of(const std::vector<CommitSummary>& commits) {
  std::vector<CommitId> ids;
  ids.reserve(commits.size());
  for (const CommitSummary& commit : commits) ids.push_back(commit.id);
  return ids;
}

}  // namespace regraft
