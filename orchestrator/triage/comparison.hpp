// The rule's heart: weighing a test's failures on head against its attempts on base.
#pragma once

#include "triage/rule.hpp"

namespace regraft::triage {

// Head has failed. The decision takes no account of budgets.
[[nodiscard]] Decision compare_sides(const Evidence& evidence);

// It has failed among its suite on head, and nowhere else: not alone, not on base, not on record.
[[nodiscard]] bool fails_only_in_heads_batch(const Evidence& evidence);

}  // namespace regraft::triage
