// Candidates, carried patches, release notes and what was shared, as JSON and Markdown.
#pragma once

#include <string>
#include <string_view>

#include "base/json.hpp"
#include "model/decision.hpp"
#include "model/release.hpp"

namespace regraft::report {

[[nodiscard]] std::string_view carry_status_name(CarryStatus status);
// "present", "wont_fix", "resolved" or "cleared".
[[nodiscard]] std::string_view decision_name(const DecisionChange& change);

[[nodiscard]] Json candidates_json(const CandidateList& list);
[[nodiscard]] Json carry_json(const CarryReport& report);
[[nodiscard]] Json notes_json(const ReleaseNotes& notes);
[[nodiscard]] Json exchange_json(const Exchange& exchange);

// A list. Subjects and names cannot mention anybody, link or hold markup.
[[nodiscard]] std::string notes_markdown(const ReleaseNotes& notes);
// "#12", "OWNER/NAME#12" or empty.
[[nodiscard]] std::string pull_request_label(const ReleaseChange& change);

}  // namespace regraft::report
