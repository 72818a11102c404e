// `regraft-kernels configs`: launch configs for a table of requests.
#pragma once

#include <string>
#include <string_view>

#include "regraft/status.hpp"

namespace regraft::kernels::tools {

// Returns the table with xblock, rblock and num_warps filled in: the known columns in their usual
// order and spelling, then any others unchanged. The first bad row fails the whole table.
Result<std::string> fill_config_table(std::string_view csv);

}  // namespace regraft::kernels::tools
