#include "flow/backport/items.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace regraft::flow {
namespace {

constexpr std::size_t kNamedInReason = 4;

std::string some_of(std::vector<std::string> names) {
  const std::size_t count = names.size();
  names.resize(std::min(count, kNamedInReason));
  return join(names, ", ") +
         (count > names.size() ? fmt::format(" and {} more", count - names.size()) : "");
}

std::string some_commits(const std::vector<CommitSummary>& commits) {
  std::vector<std::string> ids;
  ids.reserve(commits.size());
  for (const CommitSummary& commit : commits) ids.emplace_back(short_id(commit.id));
  return some_of(ids);
}

BackportItem item_of(const Backport& result, const CommitSummary& source, bool is_skipped) {
  const auto item = [&](ItemStatus status, std::string reason) {
    return BackportItem{source, result.change.key, status, std::move(reason)};
  };
  const auto match = std::ranges::find(result.present, source.id, &Match::source);
  if (match != result.present.end()) {
    const std::string how = describe(match->matched_by);
    return item(ItemStatus::kPresent,
                match->copy.empty() || match->copy == source.id
                    ? "by " + how
                    : fmt::format("as {}, by {}", short_id(match->copy), how));
  }
  if (is_skipped) return item(ItemStatus::kSkipped, "its conflict was passed over");
  if (result.status == BackportStatus::kReverted) {
    return item(ItemStatus::kReverted, "trunk took it back in " + some_commits(result.reverted_by));
  }
  if (!result.conflicting) return item(ItemStatus::kPicked, "");
  return item(ItemStatus::kConflict, result.conflicting->id == source.id
                                         ? conflict_reason(result)
                                         : fmt::format("it goes with {}, which conflicts",
                                                       short_id(result.conflicting->id)));
}

void note_adaptations(const PlanStep& step, Backport& result) {
  const auto item = std::ranges::find(result.items, step.source, &BackportItem::source);
  if (step.adaptations.empty() || item == result.items.end() || !item->is_taken()) return;
  std::vector<std::string> files;
  for (const Adaptation& adaptation : step.adaptations) {
    result.adaptations.push_back(adaptation);
    files.push_back(fmt::format("{} ({})", adaptation.path, adaptation.how()));
  }
  item->status = ItemStatus::kAdapted;
  item->reason += (item->reason.empty() ? "in " : "; in ") + some_of(files);
}

}  // namespace

std::string conflict_reason(const Backport& backport) {
  std::string reason = "in " + some_of(paths_of(backport.conflicts));
  std::vector<std::string> awaited;
  for (const OpenBackport& other : backport.waits_for) awaited.push_back(describe(other));
  if (!awaited.empty()) return reason + "; it waits for " + some_of(awaited);
  if (!backport.not_needed.empty()) return reason + "; probably not needed: " + backport.not_needed;
  if (!backport.prerequisites.commits.empty()) {
    reason += "; it applies after " + some_commits(backport.prerequisites.commits) + " (" +
              count_of(backport.prerequisites.lines, "line") + ")";
  }
  if (!backport.resolved_for.empty()) reason += "; it was resolved for " + backport.resolved_for;
  return reason;
}

void list_items(BackportPlan& plan, const std::set<CommitId>& skipped,
                const std::map<CommitId, CommitId>& relands) {
  Backport& result = plan.result;
  bool any_skipped = false;
  for (const CommitSummary& source : result.sources) {
    result.items.push_back(item_of(result, source, skipped.contains(source.id)));
    if (result.items.back().status != ItemStatus::kSkipped) continue;
    any_skipped = true;
    result.warnings.push_back(
        fmt::format("{} was skipped, so {} still lacks it", short_id(source.id), result.onto));
  }
  for (const auto& [named, reland] : relands) {
    const auto item = std::ranges::find(result.items, reland, &BackportItem::source);
    if (item == result.items.end() || !item->picked_as.empty()) continue;
    item->commit.id = named;
    item->picked_as = reland;
    if (item->is_taken()) item->reason = fmt::format("as its reland {}", short_id(reland));
  }
  for (const PlanStep& step : plan.steps) note_adaptations(step, result);
  if (!any_skipped) return;
  if (result.status == BackportStatus::kPresent) result.status = BackportStatus::kConflict;
  if (result.status != BackportStatus::kPicked) return;
  std::erase_if(result.sources,
                [&](const CommitSummary& source) { return skipped.contains(source.id); });
}

}  // namespace regraft::flow
