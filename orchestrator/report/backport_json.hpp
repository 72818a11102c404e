// Picks, backports and what a branch lacks, as JSON. docs/backporting.md describes the keys.
#pragma once

#include <vector>

#include "base/json.hpp"
#include "model/backport.hpp"
#include "store/backports.hpp"

namespace regraft::report {

[[nodiscard]] Json pick_json(const Pick& pick);
[[nodiscard]] Json backport_json(const BackportResult& result);
[[nodiscard]] Json missing_json(const MissingReport& report);
[[nodiscard]] Json backport_status_json(const std::vector<store::StoredBackport>& backports);
[[nodiscard]] Json marked_json(const std::vector<Marked>& marked, std::optional<Mark> mark);

}  // namespace regraft::report
