#include "results/report.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "results/formats.hpp"

namespace regraft::results {
namespace {

using namespace std::string_view_literals;

void refuse_known_binary(std::string_view bytes, std::string_view source) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kMagic{{
      {"\x1f\x8b", "compressed with gzip: unpack it first"},
      {"PK\x03\x04", "a zip archive: unpack it first"},
      {"\x28\xb5\x2f\xfd", "compressed with zstd: unpack it first"},
      {"\xfd\x37zXZ", "compressed with xz: unpack it first"},
      {"BZh", "compressed with bzip2: unpack it first"},
      {"7z\xbc\xaf", "a 7-Zip archive: unpack it first"},
      {"\xff\xfe\0\0"sv, "encoded as UTF-32: save it as UTF-8 or UTF-16"},
      {"\0\0\xfe\xff"sv, "encoded as UTF-32: save it as UTF-8 or UTF-16"},
  }};
  for (const auto& [magic, cause] : kMagic) {
    if (bytes.starts_with(magic)) throw input_error("{} is {}", source, cause);
  }
}

std::string take_all(Source& bytes, std::string_view source) {
  std::string all = bytes.take(kMaxReportBytes + 1);
  if (all.size() > kMaxReportBytes) {
    throw input_error("{} is larger than {} MiB: split it", source, kMaxReportBytes >> 20U);
  }
  return all;
}

// Its first words, which tell its format. Empty if it has none.
std::string_view start_of(Source& text) {
  constexpr std::size_t kEnough = 64;
  for (std::size_t size = 4096;; size *= 2) {
    const std::string_view bytes = text.peek(size);
    const std::string_view words = trim(bytes);
    if (words.size() >= kEnough || bytes.size() < size || size >= kMaxReportBytes) return words;
  }
}

std::optional<Records> read_utf8(Source& text, std::string_view source) {
  const std::string_view start = start_of(text);
  if (start.empty()) {
    throw input_error("{} is empty: the tests may have crashed before writing it", source);
  }
  if (start.front() == '<') return read_junit(text, source);
  if (start.front() != '{' && start.front() != '[') {
    throw input_error("{} is neither JUnit XML nor GoogleTest JSON; it starts with \"{}\"", source,
                      printable(truncate_utf8(first_line(start), 60)));
  }
  const std::string json = take_all(text, source);
  if (has_too_many_values(json)) {
    throw input_error("{} has more than {} values: split it", source, kMaxJsonValues);
  }
  return read_gtest_json(trim(json), source);
}

std::optional<Records> read_any_format(Source& bytes, std::string_view source) {
  constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";
  refuse_known_binary(bytes.peek(8), source);
  const std::string first(bytes.peek(4));
  if (first.starts_with(kUtf8Mark)) {
    static_cast<void>(bytes.next(kUtf8Mark.size()));
  } else if (decode_text(first, source) != first) {
    Source text(decode_text(take_all(bytes, source), source));
    return read_utf8(text, source);
  }
  return read_utf8(bytes, source);
}

}  // namespace

bool has_too_many_values(std::string_view json) {
  using std::ranges::count;
  return std::cmp_greater(std::max(count(json, ',') + count(json, '['), count(json, '{')),
                          kMaxJsonValues);
}

Report read_report(std::string bytes, std::string_view source) {
  Source whole(std::move(bytes));
  Records records = read_records(whole, source, true).value();
  Report report{{}, std::move(records.caveats), std::move(records.places)};
  report.results.reserve(records.results.rows.size());
  for (const Table::Row& row : records.results.rows) {
    report.results.push_back(records.results.result(row));
  }
  return report;
}

std::optional<Records> read_records(Source& bytes, std::string_view source, bool required) {
  std::optional<Records> records = read_any_format(bytes, source);
  if (!records && required) {
    throw input_error("{} is neither JUnit XML nor GoogleTest JSON: it has no test suites", source);
  }
  return records;
}

}  // namespace regraft::results
