#include "tools/config_table.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "regraft/launch_config.hpp"
#include "runtime/status_macros.hpp"
#include "tools/csv.hpp"
#include "tools/whole_number.hpp"

namespace regraft::kernels::tools {
namespace {

enum Column : std::uint8_t {
  kKind,
  kBackend,
  kWarpSize,
  kXHint,
  kRHint,
  kX,
  kR,
  kMinElements,
  kRegisterIntensive,
  kInner,
  kXBlock,
  kRBlock,
  kWarps,
  kColumnCount
};

constexpr std::array<const char*, kColumnCount> kColumnNames{"kind",
                                                             "backend",
                                                             "warp_size",
                                                             "x_hint",
                                                             "r_hint",
                                                             "x",
                                                             "r",
                                                             "min_elem_per_thread",
                                                             "register_intensive",
                                                             "inner",
                                                             "xblock",
                                                             "rblock",
                                                             "num_warps"};

// Where each column of the input stands.
struct Header {
  std::array<std::optional<std::size_t>, kColumnCount> known;
  std::vector<std::size_t> others;
  std::size_t width = 0;
};

Status table_error(const std::string& cause) { return {StatusCode::kInvalidArgument, cause}; }

Result<Header> read_header(const CsvRow& row) {
  Header header;
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    if (row.cells[i].empty()) continue;
    header.width = i + 1;
    const std::size_t column =
        std::ranges::find(kColumnNames, folded(row.cells[i])) - kColumnNames.begin();
    if (column == kColumnCount) {
      header.others.push_back(i);
    } else if (std::exchange(header.known[column], i)) {
      return table_error(std::string("two columns are named ") + kColumnNames[column]);
    }
  }
  return header;
}

// Reads one row's request, and writes each value that it reads into the row to be printed.
class RowFiller {
 public:
  RowFiller(const Header& header, const CsvRow& row) : header_(header), cells_(row.cells) {}

  Result<std::vector<std::string>> fill() && {
    for (std::size_t i = header_.width; i < cells_.size(); ++i) {
      if (!cells_[i].empty()) return table_error("the row has more cells than the header");
    }
    cells_.resize(header_.width);
    const bool pointwise = choice(kKind, {"pointwise", "reduction"}) == 0;
    DeviceProperties device;
    device.backend = choice(kBackend, {"cuda", "hip"}) == 0 ? Backend::kCuda : Backend::kHip;
    const std::int64_t lanes = number(kWarpSize, 0);
    if (!std::in_range<int>(lanes)) reject(kWarpSize, "but must be 32 or 64");
    device.warp_size = static_cast<int>(lanes);
    REGRAFT_RETURN_IF_FAILED(pointwise ? fill_pointwise(device) : fill_reduction(device));
    for (const std::size_t i : header_.others) printed_.push_back(cells_[i]);
    return std::move(printed_);
  }

 private:
  Status fill_pointwise(const DeviceProperties& device) {
    const PointwiseRequest request{
        {number(kXHint), 1, 1}, {number(kX), 1, 1}, number(kMinElements, 0)};
    REGRAFT_RETURN_IF_FAILED(first_error_);
    const Result<PointwiseConfig> config = pointwise_config(device, request);
    REGRAFT_RETURN_IF_FAILED(config.status());
    print(kXBlock, config->block[0]);
    print(kWarps, config->warps);
    return {};
  }

  Status fill_reduction(const DeviceProperties& device) {
    const ReductionRequest request{number(kXHint), number(kRHint), number(kX),
                                   number(kR),     flag(kInner),   flag(kRegisterIntensive)};
    REGRAFT_RETURN_IF_FAILED(first_error_);
    const Result<ReductionConfig> config = reduction_config(device, request);
    REGRAFT_RETURN_IF_FAILED(config.status());
    print(kXBlock, config->x_block);
    print(kRBlock, config->r_block);
    print(kWarps, config->warps);
    return {};
  }

  std::int64_t print(Column column, std::int64_t value) {
    printed_[column] = std::to_string(value);
    return value;
  }

  // The readers below keep the first failure, and return anything after one.
  void fail(const std::string& cause) {
    if (first_error_.ok()) first_error_ = table_error(cause);
  }

  void reject(Column column, const std::string& why) {
    fail(std::string(kColumnNames[column]) + " is '" + text(column).substr(0, 60) + "', " + why);
  }

  std::string text(Column column) {
    if (const auto index = header_.known[column]) return cells_[*index];
    fail(std::string("the header has no column ") + kColumnNames[column]);
    return {};
  }

  int choice(Column column, const std::array<const char*, 2>& names) {
    printed_[column] = folded(text(column));
    if (printed_[column] == names[0]) return 0;
    if (printed_[column] != names[1]) {
      reject(column, std::string("but must be ") + names[0] + " or " + names[1]);
    }
    return 1;
  }

  std::int64_t number(Column column, std::optional<std::int64_t> if_empty = {}) {
    const std::string cell = text(column);
    if (cell.empty() && if_empty) return print(column, *if_empty);
    const Result<std::int64_t> value = read_whole_number(cell);
    if (!value.ok()) reject(column, value.status().message());
    return print(column, value.ok() ? *value : 0);
  }

  bool flag(Column column) {
    const std::string cell = folded(text(column));
    if (cell == "true" || cell == "yes") return print(column, 1) != 0;
    if (cell == "false" || cell == "no") return print(column, 0) != 0;
    const std::int64_t value = number(column, 0);
    if (value != 0 && value != 1) reject(column, "but must be 0 or 1");
    return value != 0;
  }

  const Header& header_;
  std::vector<std::string> cells_;
  std::vector<std::string> printed_ = std::vector<std::string>(kColumnCount);
  Status first_error_;
};

Status on_line(const CsvRow& row, const Status& status) {
  return table_error("line " + std::to_string(row.line) + ": " + status.message());
}

}  // namespace

Result<std::string> fill_config_table(std::string_view csv) {
  const Result<std::vector<CsvRow>> rows = read_csv(csv, kColumnNames[kKind]);
  if (!rows.ok()) return rows.status();
  const Result<Header> header = read_header(rows->front());
  if (!header.ok()) return on_line(rows->front(), header.status());
  std::vector<std::string> names(kColumnNames.begin(), kColumnNames.end());
  for (const std::size_t i : header->others) names.push_back(rows->front().cells[i]);
  std::string table = csv_line(names);
  for (auto row = rows->begin() + 1; row != rows->end(); ++row) {
    const Result<std::vector<std::string>> cells = RowFiller(*header, *row).fill();
    if (!cells.ok()) return on_line(*row, cells.status());
    table += csv_line(*cells);
  }
  return table;
}

}  // namespace regraft::kernels::tools
