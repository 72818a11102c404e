// What to mend when a first build or test run fails.
#pragma once

#include <string>
#include <string_view>

namespace regraft::config::starter {

// A sentence, where the output shows that the machine or the checkout lacks something. Else empty.
[[nodiscard]] std::string advice_for(std::string_view output);

}  // namespace regraft::config::starter
