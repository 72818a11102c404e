// What the forge shows of a named batch: a row for each change, and its tracker issue. As in
// report/forge_text.hpp, people's text appears only as code. No I/O.
#pragma once

#include <string>

#include "model/backport.hpp"
#include "store/backports.hpp"

namespace regraft::report {

inline constexpr const char* kBatchComment = "batch";  // Our comment with the table.

// Where not all rows fit one comment, those that need a person are kept.
[[nodiscard]] std::string batch_table(const Backport& batch);

// For whoever asked: where the batch stands, and the rows of the changes that they named.
[[nodiscard]] std::string batch_answer(const BackportResult& result);

// How the search for the culprits of a run's regression ended.
[[nodiscard]] std::string culprits_markdown(const Culprits& found, RunId run);

[[nodiscard]] std::string tracker_title(const Backport& batch);
// `public_url` is the dashboard's, or empty.
[[nodiscard]] std::string tracker_body(const store::StoredBackport& stored,
                                       const std::string& public_url);

}  // namespace regraft::report
