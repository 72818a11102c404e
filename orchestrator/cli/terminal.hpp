// All that the CLI prints: results on standard output, progress and warnings on standard error.
// Text is made printable here, so a test's name or a commit's subject cannot drive the terminal.
#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "base/progress.hpp"

namespace regraft::cli {

enum class Colour { kPlain, kBold, kDim, kRed, kGreen, kYellow };

struct Cell {
  Cell(std::string_view content, Colour shade = Colour::kPlain)  // NOLINT(*-explicit-*)
      : text(content), colour(shade) {}
  Cell(const std::string& content) : text(content) {}  // NOLINT(*-explicit-*)
  Cell(const char* content) : text(content) {}         // NOLINT(*-explicit-*)

  std::string text;
  Colour colour = Colour::kPlain;
};

using Row = std::vector<Cell>;

// Thread-safe. Colour and progress appear only on a terminal, and colour obeys NO_COLOR.
class Terminal : public Progress {
 public:
  explicit Terminal(bool json);
  ~Terminal() override;

  // With --json a command calls `print_json` and nothing else that prints a result.
  [[nodiscard]] bool wants_json() const { return json_; }
  void print_json(const Json& value);

  void line(std::string_view text = {}, Colour colour = Colour::kPlain);
  void line_of(const Row& pieces);  // Side by side, with nothing between.
  // Aligned columns under a heading. A cell keeps to one line.
  void table(const std::vector<std::string>& heading, const std::vector<Row>& rows);

  void step(std::string_view text) override;
  void warn(std::string_view text) override;
  void error(std::string_view text);

 private:
  [[nodiscard]] std::string paint(std::string_view text, Colour colour) const;
  void write_result(std::string_view text);
  void write_status(std::string_view text, bool stays);

  bool json_;
  bool colour_;
  bool shows_progress_;
  bool step_shown_ = false;
  bool reader_gone_ = false;
  std::mutex mutex_;
};

}  // namespace regraft::cli
