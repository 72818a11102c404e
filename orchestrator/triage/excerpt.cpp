#include "triage/excerpt.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "base/encoding.hpp"
#include "base/text.hpp"

namespace regraft::triage {
namespace {

constexpr std::size_t kExcerptLines = 12;
constexpr std::size_t kExcerptLineBytes = 400;

enum class Telling { kNothing, kMentionsError, kStatesError };

Telling telling_of(std::string_view line) {
  // Warnings, the source that compilers quote, and tests that passed may hold any word.
  static const RE2 kHarmless(
      R"((?i:\b(warning|note)(:| #\d))|^ *\d* \| |^-- |^checking |^ok \d|\bPASS(ED)?$|:PASS$|\.\.\. ok$)",
      RE2::Latin1);
  static const RE2 kStates(
      R"(^E   |^subtest .*: |(?i:\berror( ?[A-Z#]*\d+(-D)?|\[\w+\])?: )|CMake Error|\w(Error|Exception): )"
      R"(|undefined (reference|symbol)|multiple definition|ld: cannot |No rule to make target)"
      R"(|Assertion.* failed|: Failure$|:FAIL\b|^FAIL\b|^not ok |^Expected|^Value of: )",
      RE2::Latin1);
  static const RE2 kMentions(
      R"((?i:\berror\b[^\s.=-]|\berror \w*\d|\bfatal\b)|\bFAIL(ED)?\b|Error\b[: ]|Assertion)",
      RE2::Latin1);
  const re2::StringPiece text(line.data(), line.size());
  const Telling telling = RE2::PartialMatch(text, kStates)     ? Telling::kStatesError
                          : RE2::PartialMatch(text, kMentions) ? Telling::kMentionsError
                                                               : Telling::kNothing;
  const bool is_harmless = telling != Telling::kNothing && !line.starts_with("E   ") &&
                           RE2::PartialMatch(text, kHarmless);
  return is_harmless ? Telling::kNothing : telling;
}

// Some of a text's lines, up to a number.
class LineChoice {
 public:
  LineChoice(std::string_view text, std::size_t most)
      : lines_(split_lines(trim(text))), most_(most) {}

  [[nodiscard]] const std::vector<std::string_view>& lines() const { return lines_; }

  // The places of the first lines that tell this much, each wording once.
  [[nodiscard]] std::vector<std::size_t> find(Telling wanted) const {
    std::vector<std::size_t> places;
    std::set<std::string_view> seen;
    for (std::size_t at = 0; at < lines_.size() && places.size() < most_; ++at) {
      if (telling_of(lines_[at]) == wanted && seen.insert(lines_[at]).second) places.push_back(at);
    }
    return places;
  }

  void take(std::size_t at) {
    if (at < lines_.size() && taken_.size() < most_ && !trim(lines_[at]).empty()) taken_.insert(at);
  }
  void take_last() {
    for (std::size_t at = lines_.size(); at > 0 && taken_.size() < most_; --at) take(at - 1);
  }

  [[nodiscard]] std::string text(bool mark_gaps) const {
    std::vector<std::string> kept;
    std::size_t next = 0;
    const auto mark_gap_before = [&](std::size_t at) {
      while (next < at && trim(lines_[next]).empty()) ++next;
      if (mark_gaps && next < at) kept.emplace_back("[...]");
      next = at + 1;
    };
    for (const std::size_t at : taken_) {
      mark_gap_before(at);
      kept.emplace_back(truncate_utf8(lines_[at], kExcerptLineBytes));
    }
    mark_gap_before(lines_.size());
    return join(kept, "\n");
  }

 private:
  std::vector<std::string_view> lines_;
  std::size_t most_;
  std::set<std::size_t> taken_;
};

}  // namespace

void ErrorLines::read_line(std::string_view line) {
  if (lines_.size() < kExcerptLines && telling_of(line) != Telling::kNothing) {
    lines_.emplace_back(line.substr(0, kExcerptLineBytes));
  }
}

std::string error_excerpt(std::string_view log) {
  constexpr std::size_t kDetailLines = 3;
  LineChoice choice(log, kExcerptLines);
  const std::vector<std::size_t> errors = choice.find(Telling::kStatesError);
  for (const std::size_t at : errors) choice.take(at);
  for (const std::size_t error : errors) {
    const std::size_t end = std::min(error + 1 + kDetailLines, choice.lines().size());
    for (std::size_t at = error + 1; at < end && choice.lines()[at].starts_with(' '); ++at)
      choice.take(at);
  }
  if (!errors.empty()) return choice.text(false);
  // A tool that only says that a step failed has let that step speak just before, or just after.
  for (const std::size_t at : choice.find(Telling::kMentionsError)) {
    for (const std::size_t near : {at, at - 1, at + 1, at + 2}) choice.take(near);
  }
  choice.take_last();
  return choice.text(false);
}

std::string message_excerpt(std::string_view message, std::size_t max_lines) {
  LineChoice choice(message, max_lines);
  choice.take(0);
  std::vector<std::size_t> errors = choice.find(Telling::kStatesError);
  if (errors.empty()) errors = choice.find(Telling::kMentionsError);
  for (const std::size_t at : errors) choice.take(at);
  for (const std::size_t at : errors) {
    if (at > 0 && choice.lines()[at - 1].starts_with('>')) choice.take(at - 1);  // pytest's mark.
  }
  for (std::size_t distance = 1; distance < max_lines; ++distance) {
    for (const std::size_t at : errors) choice.take(at + distance);
  }
  // With no sign of where it is, the failure may lead the message or end it.
  for (std::size_t at = 1; errors.empty() && at < max_lines / 2; ++at) choice.take(at);
  choice.take_last();
  return choice.text(true);
}

}  // namespace regraft::triage
