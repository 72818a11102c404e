#include "report/backport_json.hpp"

#include <nlohmann/json.hpp>

#include "report/json.hpp"
#include "report/verification.hpp"

namespace regraft::report {
namespace {

Json conflicts_json(const std::vector<Conflict>& conflicts) {
  Json list = Json::array();
  for (const Conflict& conflict : conflicts) {
    Json hunks = Json::array();
    for (const ConflictHunk& hunk : conflict.hunks) {
      hunks.push_back(
          {{"line", hunk.line}, {"branch", hunk.branch_text}, {"change", hunk.change_text}});
    }
    list.push_back({{"path", conflict.path},
                    {"kind", conflict.kind},
                    {"detail", text_or_null(conflict.detail)},
                    {"hunks", std::move(hunks)}});
  }
  return list;
}

Json matches_json(const std::vector<Match>& matches) {
  Json list = Json::array();
  for (const Match& match : matches) {
    list.push_back({{"source", match.source},
                    {"commit", text_or_null(match.copy)},
                    {"matched_by", name_of(match.matched_by)}});
  }
  return list;
}

// Those that were dropped, or all the others.
Json items_json(const std::vector<BackportItem>& items, bool dropped) {
  Json list = Json::array();
  for (const BackportItem& item : items) {
    if ((item.status == ItemStatus::kDropped) != dropped) continue;
    list.push_back({{"commit", item.commit.id},
                    {"subject", item.commit.subject},
                    {"status", name_of(item.status)},
                    {"reason", text_or_null(item.reason)},
                    {"blame", text_or_null(item.blame.what)}});
  }
  return list;
}

Json awaited_json(const std::vector<OpenBackport>& awaited) {
  Json list = Json::array();
  for (const OpenBackport& other : awaited) {
    list.push_back({{"change", other.change},
                    {"branch", text_or_null(other.branch)},
                    {"pull_request", number_or_null(other.pull_request)}});
  }
  return list;
}

Json adaptations_json(const std::vector<Adaptation>& adaptations) {
  Json list = Json::array();
  for (const Adaptation& adaptation : adaptations) {
    list.push_back({{"path", adaptation.path},
                    {"how", adaptation.how()},
                    {"source", adaptation.source},
                    {"difference", adaptation.difference}});
  }
  return list;
}

// The keys that a pick and a backport share.
template <class Result>
Json merge_result_json(const Result& result) {
  return {{"status", status_name(result.status, result.is_adapted())},
          {"adaptations", adaptations_json(result.adaptations)},
          {"commit", text_or_null(result.commit)},
          {"tree", text_or_null(result.tree)},
          {"conflicting", result.conflicting ? Json(result.conflicting->id) : Json()},
          {"conflicts", conflicts_json(result.conflicts)},
          {"warnings", result.warnings}};
}

}  // namespace

Json pick_json(const Pick& pick) {
  Json json = merge_result_json(pick);
  json["matched_by"] =
      pick.status == BackportStatus::kPresent ? Json(name_of(MatchKind::kContent)) : Json();
  return json;
}

Json backport_json(const BackportResult& result) {
  const Backport& backport = result.backport;
  const bool is_present = backport.status == BackportStatus::kPresent && !backport.present.empty();
  Json json = merge_result_json(backport);
  json.update(
      {{"onto", backport.onto},
       {"base", backport.base},
       {"branch", text_or_null(backport.branch)},
       {"pull_request", number_or_null(backport.change.pull_request)},
       {"sources", ids_of(backport.sources)},
       {"matched_by", is_present ? Json(name_of(backport.present.front().matched_by)) : Json()},
       {"present", matches_json(backport.present)},
       {"guesses", matches_json(backport.guesses)},
       {"prerequisites", ids_of(backport.prerequisites.commits)},
       {"prerequisite_lines", backport.prerequisites.lines},
       {"search_timed_out", backport.prerequisites.out_of_time},
       {"search_error", text_or_null(backport.prerequisites.failure)},
       {"waits_for", awaited_json(backport.waits_for)},
       {"batch", text_or_null(batch_name(backport.change.key))},
       {"changes", items_json(backport.items, false)},
       {"dropped", items_json(backport.items, true)},
       {"culprits", result.culprits.commits},
       {"suspects", result.culprits.suspects},
       {"culprit_trials", result.culprits.trials},
       {"culprit_problem", text_or_null(result.culprits.problem)},
       {"resolved_for", text_or_null(backport.resolved_for)},
       {"not_needed", text_or_null(backport.not_needed)},
       {"reverted_by", ids_of(backport.reverted_by)},
       {"follow_ups", ids_of(backport.follow_ups)},
       {"verification", result.verification ? verification_json(*result.verification) : Json()}});
  if (result.verify_error) json["error"] = result.verify_error->what();
  return json;
}

Json missing_json(const MissingReport& report) {
  Json rows = Json::array();
  for (const Missing& row : report.rows) {
    rows.push_back({{"commit", row.commit.id},
                    {"subject", row.commit.subject},
                    {"reason", name_of(row.reason)},
                    {"of", row.of.id},
                    {"evidence", row.evidence},
                    {"applies", row.applies},
                    {"note", text_or_null(row.note)}});
  }
  return {{"onto", report.onto}, {"trunk", report.trunk}, {"missing", std::move(rows)}};
}

Json backport_status_json(const std::vector<store::StoredBackport>& backports) {
  Json changes = Json::array();
  for (const store::StoredBackport& stored : backports) {
    const Backport& backport = stored.backport;
    if (changes.empty() || changes.back()["change"] != backport.change.key) {
      changes.push_back({{"change", backport.change.key},
                         {"title", backport.change.title},
                         {"pull_request", number_or_null(backport.change.pull_request)},
                         {"backports", Json::array()}});
    }
    changes.back()["backports"].push_back(
        {{"onto", backport.onto},
         {"status", status_name(backport.status, backport.is_adapted())},
         {"sources", ids_of(backport.sources)},
         {"branch", text_or_null(backport.branch)},
         {"commit", text_or_null(backport.commit)},
         {"run", value_or_null(stored.run)},
         {"conclusion", name_or_null(stored.conclusion)},
         {"changes", items_json(backport.items, false)},
         {"dropped", items_json(backport.items, true)},
         {"url", text_or_null(stored.url)}});
  }
  return {{"changes", std::move(changes)}};
}

Json marked_json(const std::vector<Marked>& marked, std::optional<Mark> mark) {
  Json rows = Json::array();
  for (const Marked& row : marked) {
    rows.push_back({{"onto", row.onto}, {"commit", row.commit.id}, {"mark", name_or_null(mark)}});
  }
  return {{"marks", std::move(rows)}};
}

}  // namespace regraft::report
