// Whole numbers as spreadsheets and data frames write them.
#pragma once

#include <cstdint>
#include <string_view>

#include "regraft/status.hpp"

namespace regraft::kernels::tools {

// Reads 1024, 1024.0, 1,024, 1 024, 1.024E+03 and their like. Refuses what could mean two numbers,
// as 1.000 can, or has lost digits, as 4.29E+09 has. The message continues "the cell is 'TEXT', ".
Result<std::int64_t> read_whole_number(std::string_view text);

}  // namespace regraft::kernels::tools
