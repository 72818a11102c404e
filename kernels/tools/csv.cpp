#include "tools/csv.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>

namespace regraft::kernels::tools {
namespace {

constexpr int kMaxLinesBeforeHeader = 1000;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

Status csv_error(int line, const std::string& cause) {
  return {StatusCode::kInvalidArgument, "line " + std::to_string(line) + ": " + cause};
}

void append_utf8(std::string& text, char32_t code) {
  constexpr std::array<unsigned, 4> kLeads{0, 0xc0, 0xe0, 0xf0};
  const int tail = int{code >= 0x80} + int{code >= 0x800} + int{code >= 0x10000};
  text += static_cast<char>(kLeads[tail] | code >> (6 * tail));
  for (int i = tail; i-- > 0;) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
}

std::string from_utf16(std::string_view bytes, std::size_t high_byte) {
  const auto unit = [&](std::size_t at) -> char32_t {
    return static_cast<unsigned char>(bytes[at + high_byte]) << 8 |
           static_cast<unsigned char>(bytes[at + 1 - high_byte]);
  };
  std::string text;
  for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if (code >> 10 == 0x36 && at + 3 < bytes.size()) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
    }
    append_utf8(text, code);
  }
  return text;
}

// Every line, the last too, ends in a line feed alone.
std::string plain_text(std::string_view bytes) {
  std::string source(bytes);
  if (bytes.starts_with("\xff\xfe")) source = from_utf16(bytes, 1);
  if (bytes.starts_with("\xfe\xff")) source = from_utf16(bytes, 0);
  if (source.ends_with('\x1a')) source.pop_back();  // DOS's end of file.
  std::string text;
  for (std::size_t i = 0; i < source.size(); ++i) {
    if (source[i] == '\r' && source[i + 1] == '\n') continue;
    text += source[i] == '\r' ? '\n' : source[i];
  }
  return text + '\n';
}

std::string trimmed(std::string_view cell) {
  constexpr std::array<std::string_view, 5> kBlanks{" ", "\t", "\xc2\xa0", "\xe2\x80\x8b",
                                                    kByteOrderMark};
  for (std::size_t before = 0; before != cell.size();) {
    before = cell.size();
    for (const std::string_view blank : kBlanks) {
      if (cell.starts_with(blank)) cell.remove_prefix(blank.size());
      if (cell.ends_with(blank)) cell.remove_suffix(blank.size());
    }
  }
  return std::string(cell);
}

// Takes rows from the front of a text that ends in a line feed.
struct Scanner {
  std::string_view rest;
  char delimiter;
  int line;

  Result<CsvRow> take_row() {
    CsvRow row{line, {}};
    for (char end = delimiter; end == delimiter;) {
      if (row.cells.size() == kMaxCsvColumns) {
        return csv_error(row.line, "over " + std::to_string(kMaxCsvColumns) + " columns");
      }
      std::string cell;
      if (!take_quoted(cell)) return csv_error(row.line, "a quotation mark is never closed");
      const std::size_t length = rest.find_first_of(std::string{delimiter, '\n'});
      row.cells.push_back(trimmed(cell.append(rest.substr(0, length))));
      end = rest[length];
      rest.remove_prefix(length + 1);
    }
    ++line;
    return row;
  }

  void skip_line() {
    rest.remove_prefix(rest.find('\n') + 1);
    ++line;
  }

  // Takes the quoted start of a cell, if it has one.
  bool take_quoted(std::string& cell) {
    if (rest.starts_with(kByteOrderMark)) rest.remove_prefix(kByteOrderMark.size());
    rest.remove_prefix(rest.find_first_not_of(' '));
    while (rest.starts_with('"')) {
      const std::size_t close = rest.find('"', 1);
      if (close == std::string_view::npos) return false;
      line += static_cast<int>(std::ranges::count(rest.substr(0, close), '\n'));
      cell += rest.substr(1, close - 1);
      rest.remove_prefix(close + 1);
      if (rest.starts_with('"')) cell += '"';
    }
    return true;
  }
};

std::optional<Scanner> find_header(std::string_view text, std::string_view key) {
  for (Scanner at{text, ',', 1}; !at.rest.empty() && at.line <= kMaxLinesBeforeHeader;
       at.skip_line()) {
    if (at.rest.starts_with('#')) continue;
    for (const char delimiter : {',', ';', '\t', '|'}) {
      const Result<CsvRow> row =
          Scanner{at.rest.substr(0, at.rest.find('\n') + 1), delimiter, at.line}.take_row();
      if (row.ok() && std::ranges::count(row->cells, key, folded) != 0) {
        return Scanner{at.rest, delimiter, at.line};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Result<std::vector<CsvRow>> read_csv(std::string_view bytes, std::string_view key) {
  if (bytes.size() > kMaxCsvBytes) {
    return Status(StatusCode::kInvalidArgument, "the table is over the limit of 16 MiB");
  }
  const std::string text = plain_text(bytes);
  if (text.find('\0') != std::string::npos) {
    return Status(StatusCode::kInvalidArgument, "the input is not text; save it as CSV in UTF-8");
  }
  std::optional<Scanner> scanner = find_header(text, key);
  if (!scanner) {
    return Status(StatusCode::kInvalidArgument,
                  "found no header line with a column named '" + std::string(key) + "'");
  }
  std::vector<CsvRow> rows;
  while (!scanner->rest.empty()) {
    if (scanner->rest.starts_with('#')) {
      scanner->skip_line();
      continue;
    }
    Result<CsvRow> row = scanner->take_row();
    if (!row.ok()) return row.status();
    const bool blank = std::ranges::all_of(row->cells, &std::string::empty);
    if (!blank && (rows.empty() || row->cells != rows[0].cells)) rows.push_back(*std::move(row));
  }
  return rows;
}

std::string folded(std::string_view name) {
  std::string result(name);
  for (char& c : result) {
    c = c == ' ' || c == '-' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  return result;
}

std::string csv_line(const std::vector<std::string>& cells) {
  std::string line;
  for (const std::string& cell : cells) {
    if (&cell != cells.data()) line += ',';
    if (cell.find_first_of(",\"\n") == std::string::npos) {
      line += cell;
      continue;
    }
    line += '"';
    for (const char c : cell) line.append(c == '"' ? 2 : 1, c);
    line += '"';
  }
  return line + '\n';
}

}  // namespace regraft::kernels::tools
