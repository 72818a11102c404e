// Reads tables as editors and spreadsheets save them, and writes them as RFC 4180 has it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/status.hpp"

namespace regraft::kernels::tools {

inline constexpr std::size_t kMaxCsvBytes = std::size_t{16} << 20;
inline constexpr std::size_t kMaxCsvColumns = 1024;

struct CsvRow {
  int line = 0;
  std::vector<std::string> cells;  // Without the blanks around them.
};

// The header, which is the first line with a column named `key`, then every row after it that is
// not blank, a # comment or the header again. Cells are split by comma, semicolon, tab or bar, as
// the header's are. The text is UTF-16 if it starts with that byte order mark.
Result<std::vector<CsvRow>> read_csv(std::string_view bytes, std::string_view key);

// Lower case, with underscores for spaces and hyphens.
[[nodiscard]] std::string folded(std::string_view name);

// With its line feed.
[[nodiscard]] std::string csv_line(const std::vector<std::string>& cells);

}  // namespace regraft::kernels::tools
