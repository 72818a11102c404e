// A job's payload as the JSON in its row. Jobs outlive an upgrade, so a change here needs a
// migration, unless it only adds a key that is read with a default.
#pragma once

#include <string>
#include <string_view>

#include "model/job.hpp"

namespace regraft::store {

[[nodiscard]] std::string encode_payload(const JobPayload& payload);
// An unknown kind, or JSON that does not fit it, is an input error.
[[nodiscard]] JobPayload decode_payload(std::string_view kind, std::string_view json);

}  // namespace regraft::store
