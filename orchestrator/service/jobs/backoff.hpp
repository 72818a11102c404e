// What becomes of a job that threw. No I/O.
#pragma once

#include <exception>

#include "base/error.hpp"
#include "store/jobs.hpp"

namespace regraft::service {

// An input error that would come again. Credentials that the forge rejects may yet be renewed.
[[nodiscard]] bool is_refusal(const Error& error);

// Outages and expired credentials are tried again, ever less often, for about a day; a
// verification, which is costly, three times. What only a person can mend fails at once.
[[nodiscard]] store::JobEnding ending_after(const std::exception& problem, const store::Job& job,
                                            UnixTime time);

}  // namespace regraft::service
