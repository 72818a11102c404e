#include "cli/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace regraft::cli {
namespace {

bool is_capable_terminal(int fd) {
  return isatty(fd) != 0 && environment_variable("TERM") != "dumb";
}

std::string single_line(std::string_view text) {
  std::string line = printable(text);
  std::ranges::replace_if(line, [](char byte) { return byte == '\n' || byte == '\t'; }, ' ');
  return line;
}

std::size_t character_count(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; }));
}

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

bool write_stream(std::FILE* stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
         std::fflush(stream) == 0;
}

}  // namespace

Terminal::Terminal(bool json)
    : json_(json),
      colour_(is_capable_terminal(STDOUT_FILENO) && !environment_variable("NO_COLOR")),
      shows_progress_(is_capable_terminal(STDERR_FILENO)) {}

Terminal::~Terminal() { write_status("", true); }

std::string Terminal::paint(std::string_view text, Colour colour) const {
  constexpr std::array kCodes = {0, 1, 2, 31, 32, 33};
  if (!colour_ || colour == Colour::kPlain) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<std::size_t>(colour)), text);
}

void Terminal::write_result(std::string_view text) {
  write_status("", true);
  const std::scoped_lock lock(mutex_);
  if (write_stream(stdout, text)) return;
  reader_gone_ = errno == EPIPE;
  throw os_error("cannot write to standard output", errno);
}

void Terminal::write_status(std::string_view text, bool stays) {
  const std::scoped_lock lock(mutex_);
  const std::string whole = fmt::format("{}{}", step_shown_ ? "\r\x1b[K" : "", text);
  step_shown_ = !stays;
  write_stream(stderr, whole);  // There is nowhere left to report a failure.
}

void Terminal::print_json(const Json& value) { write_result(dump_json(value) + "\n"); }

void Terminal::line(std::string_view text, Colour colour) { line_of({Cell(text, colour)}); }

void Terminal::line_of(const Row& pieces) {
  std::string text;
  for (const Cell& piece : pieces) text += paint(printable(piece.text), piece.colour);
  write_result(text + "\n");
}

void Terminal::table(const std::vector<std::string>& heading, const std::vector<Row>& rows) {
  std::vector<Row> all(heading.empty() ? 0 : 1);
  for (const std::string& title : heading) all[0].emplace_back(title, Colour::kBold);
  all.insert(all.end(), rows.begin(), rows.end());

  std::vector<std::size_t> widths;
  for (Row& row : all) {
    while (!row.empty() && row.back().text.empty()) row.pop_back();
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column].text = single_line(row[column].text);
      widths[column] = std::max(widths[column], character_count(row[column].text));
    }
  }
  std::string text;
  for (const Row& row : all) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      text += paint(row[column].text, row[column].colour);
      if (column + 1 < row.size())
        text.append(widths[column] - character_count(row[column].text) + 2, ' ');
    }
    text += '\n';
  }
  write_result(text);
}

void Terminal::step(std::string_view text) {
  if (shows_progress_)
    write_status(truncate_utf8(single_line(text), terminal_columns() - 1), false);
}

void Terminal::warn(std::string_view text) {
  write_status(fmt::format("regraft: warning: {}\n", printable(text)), true);
}

void Terminal::error(std::string_view text) {
  if (reader_gone_) return;  // As with `| head`: nobody wants more.
  write_status(fmt::format("regraft: {}\n", printable(text)), true);
  if (json_) write_stream(stdout, dump_json({{"error", text}}) + "\n");
}

}  // namespace regraft::cli
