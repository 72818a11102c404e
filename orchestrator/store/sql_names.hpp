// Enumerations in SQL. A statement names a stored value as C++ does: `verdict = Verdict::kFlaky`.
// The name becomes its number before SQLite sees it. A bound value would not do, since SQLite uses
// a partial index only for a condition that it can read in the statement.
#pragma once

#include <string>
#include <string_view>

namespace regraft::store {

// Sorts the rows `v` of `verdicts`, the gravest first.
inline constexpr std::string_view kGravestFirst = R"(
    CASE v.verdict WHEN Verdict::kRegression THEN 0 WHEN Verdict::kInconclusive THEN 1
      WHEN Verdict::kInfrastructure THEN 2 WHEN Verdict::kPreexisting THEN 3
      WHEN Verdict::kFlaky THEN 4 WHEN Verdict::kFixed THEN 5 ELSE 6 END)";

// Database::prepare calls this. A name that sql_names.cpp does not list is an Error.
[[nodiscard]] std::string expand_names(std::string_view sql);

}  // namespace regraft::store
