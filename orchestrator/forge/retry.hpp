// Whether a request is worth sending again, and when. No I/O.
#pragma once

#include <optional>

#include "forge/http.hpp"

namespace regraft::forge {

// How long to keep silent, if the reply says that we are rate limited. `strikes` counts the
// limits met shortly before.
[[nodiscard]] std::optional<Duration> rate_limit_wait(const HttpReply& reply, int strikes,
                                                      UnixTime time);

// The pause before another try, if the reply is an outage and `failures` earlier ones have not
// used up the tries. A request that is not `repeatable` is retried only if it never arrived.
[[nodiscard]] std::optional<Duration> outage_wait(const HttpReply& reply, bool repeatable,
                                                  int failures);

[[nodiscard]] bool is_outage(const HttpReply& reply);

}  // namespace regraft::forge
