#include "report/release.hpp"

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/markdown.hpp"
#include "base/text.hpp"
#include "report/json.hpp"

namespace regraft::report {
namespace {

Json decision_json(const DecisionChange& change) {
  const SharedDecision decision = change.decision.value_or(SharedDecision{});
  return {{"onto", change.key.onto},
          {"commit", change.key.commit},
          {"decision", decision_name(change)},
          {"resolution", text_or_null(decision.resolution)},
          {"note", text_or_null(decision.note)},
          {"by", text_or_null(decision.by)}};
}

// The pull request has a place of its own in the line.
std::string subject_without_number(const ReleaseChange& change) {
  const std::string& subject = change.commit.subject;
  const std::string shorter = replace_all(subject, fmt::format(" (#{})", change.pull_request), "");
  const std::string opening = fmt::format("PR #{}: ", change.pull_request);
  return shorter.starts_with(opening) ? shorter.substr(opening.size()) : shorter;
}

}  // namespace

std::string_view carry_status_name(CarryStatus status) {
  static constexpr std::array kNames = {"applies", "conflict", "present", "reverted"};
  return kNames.at(static_cast<std::size_t>(status));
}

std::string_view decision_name(const DecisionChange& change) {
  if (!change.decision) return "cleared";
  return change.key.is_resolution ? "resolved" : name_of(change.decision->mark);
}

Json candidates_json(const CandidateList& list) {
  Json rows = Json::array();
  for (const Candidate& row : list.rows) {
    rows.push_back({{"commit", row.commit.id},
                    {"subject", row.commit.subject},
                    {"pull_request", number_or_null(row.pull_request)},
                    {"score", std::round(row.score * 100) / 100},
                    {"reasons", row.reasons},
                    {"doubts", row.doubts},
                    {"applies", row.applies}});
  }
  return {{"onto", list.onto},
          {"trunk", list.trunk},
          {"candidates", std::move(rows)},
          {"more", list.more}};
}

Json carry_json(const CarryReport& report) {
  Json rows = Json::array();
  for (const CarriedPatch& row : report.patches) {
    rows.push_back({{"commit", row.commit.id},
                    {"subject", row.commit.subject},
                    {"status", carry_status_name(row.status)},
                    {"reason", text_or_null(row.reason)},
                    {"copy", text_or_null(row.copy)},
                    {"mark", name_or_null(row.mark)}});
  }
  return {{"from", report.from},
          {"onto", report.onto},
          {"patches", std::move(rows)},
          {"warnings", report.warnings}};
}

Json notes_json(const ReleaseNotes& notes) {
  Json rows = Json::array();
  for (const ReleaseChange& row : notes.changes) {
    rows.push_back({{"commit", row.commit.id},
                    {"subject", row.commit.subject},
                    {"source", row.sources.empty() ? Json() : Json(row.sources.front())},
                    {"sources", row.sources},
                    {"pull_request", number_or_null(row.pull_request)},
                    {"pull_request_repo", text_or_null(row.pull_request_repo)},
                    {"author", row.author}});
  }
  return {{"changes", std::move(rows)}, {"reverted", ids_of(notes.reverted)}};
}

Json exchange_json(const Exchange& exchange) {
  Json json = {{"received", Json::array()}, {"sent", Json::array()}, {"overruled", Json::array()}};
  for (const DecisionChange& change : exchange.received)
    json["received"].push_back(decision_json(change));
  for (const DecisionChange& change : exchange.sent) json["sent"].push_back(decision_json(change));
  for (const Disagreement& both : exchange.disagreements)
    json["overruled"].push_back(decision_json({both.key, both.overruled}));
  return json;
}

std::string pull_request_label(const ReleaseChange& change) {
  return change.pull_request == 0
             ? ""
             : fmt::format("{}#{}", change.pull_request_repo, change.pull_request);
}

std::string notes_markdown(const ReleaseNotes& notes) {
  std::string text;
  for (const ReleaseChange& change : notes.changes) {
    std::vector<std::string> facts;
    // A repository's name comes from a message, and underscores in it could be emphasis.
    if (change.pull_request != 0)
      facts.push_back(replace_all(pull_request_label(change), "_", "\\_"));
    if (!change.author.empty()) facts.push_back("by " + inert_text(change.author));
    facts.emplace_back(short_id(change.commit.id));
    for (const CommitId& source : change.sources)
      facts.push_back(fmt::format("from {}", short_id(source)));
    text +=
        fmt::format("- {} ({})\n", inert_text(subject_without_number(change)), join(facts, ", "));
  }
  return text;
}

}  // namespace regraft::report
