#include "triage/severity.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <string>
#include <unordered_map>

#include "base/text.hpp"
#include "triage/signature.hpp"

namespace regraft::triage {
namespace {

using Measure = std::optional<double>;

// A pattern in which each @ stands for a number. With two, the measure is their distance.
struct NumberPattern {
  explicit NumberPattern(std::string_view text)
      : pattern(replace_all(text, "@",
                            R"(([-+]?(?:\d+\.?\d*(?:[eE][-+]?\d+)?|(?i:inf(?:inity)?|nan)\b)))"),
                RE2::Latin1) {}

  RE2 pattern;
};

template <std::size_t N>
Measure greatest_match(const std::array<NumberPattern, N>& patterns, std::string_view message) {
  Measure greatest;
  for (const NumberPattern& each : patterns) {
    re2::StringPiece rest(message.data(), message.size());
    std::string first;
    std::string second = "0";
    while (each.pattern.NumberOfCapturingGroups() == 1
               ? RE2::FindAndConsume(&rest, each.pattern, &first)
               : RE2::FindAndConsume(&rest, each.pattern, &first, &second)) {
      const double size =
          std::abs(std::strtod(first.c_str(), nullptr) - std::strtod(second.c_str(), nullptr));
      greatest = std::max(greatest.value_or(0),
                          std::isnan(size) ? std::numeric_limits<double>::infinity() : size);
    }
  }
  return greatest;
}

Measure mismatches_in(std::string_view message) {
  static const std::array kPatterns = {
      NumberPattern("Mismatched elements: @"),            // torch, numpy, pytest.approx
      NumberPattern(R"(found @ element\(s\) \(out of)"),  // Older torch
      NumberPattern("Mismatch count @"),                  // XLA
  };
  return greatest_match(kPatterns, message);
}

// Relative differences are left alone: they leap wherever an expected value is near zero.
Measure difference_in(std::string_view message) {
  static const std::array kPatterns = {
      NumberPattern("[Aa]bsolute difference(?: among violations)?: +@"),
      NumberPattern("The greatest difference was @"),
      NumberPattern("abs error +@"),
      NumberPattern("The difference between .* is @, (?:which exceeds|where)"),
      NumberPattern(", which is @ from "),
      NumberPattern(R"(Expected equality of these values:\n(?:.*\n +Which is:)? +@f?\n)"
                    R"((?:.*\n +Which is:)? +@f?(?:\n|$))"),
      NumberPattern(R"(Obtained: @\s+Expected: @)"),
      NumberPattern("assert @ == @ \xC2\xB1"),
      NumberPattern(R"(assert (?:\w[\w.]*\()?@\)? <=? \d)"),  // An error against its tolerance.
      NumberPattern(R"(\) <=? \(.*\), actual: @ vs )"),
      NumberPattern(R"(: @ not less than )"),
      NumberPattern(R"( within .* \(@ difference\))"),
  };
  return greatest_match(kPatterns, message);
}

// Lines with no word in them, such as the rows of a tensor, are not counted. Nor are those in which
// a program tells of its other cases, since a change may add some.
Measure repeats_in(std::string_view message) {
  static const RE2 kWord("[A-Za-z]{4}", RE2::Latin1);
  static const RE2 kOtherCase(R"((?i)^\W*(ok|pass(ed)?|run(ning)?)\b|\b(ok|pass(ed)?)\W*$)",
                              RE2::Latin1);
  static const RE2 kNotOk(R"((?i)\bnot ok\b|\bfail)", RE2::Latin1);
  std::unordered_map<std::string, int> counts;
  Measure most;
  for (const std::string_view line : split_lines(message)) {
    const re2::StringPiece text(line.data(), line.size());
    if (!RE2::PartialMatch(text, kWord)) continue;
    if (RE2::PartialMatch(text, kOtherCase) && !RE2::PartialMatch(text, kNotOk)) continue;
    std::string letters(line);
    std::erase_if(letters, [](unsigned char c) { return std::isalpha(c) == 0; });
    most = std::max<double>(most.value_or(0), ++counts[letters]);
  }
  return most;
}

bool exceeds(Measure value, Measure known, double factor, double margin) {
  return value && known && *known > 0 && *value > *known * factor + margin;
}

}  // namespace

Severity severity_of(std::string_view message) {
  if (message.empty()) return {};
  static const std::array kSubtests = {NumberPattern("^@ failed subtest")};
  const Measure subtests = greatest_match(kSubtests, message);
  const std::string text = without_quoted_source(message);
  return {mismatches_in(text), difference_in(text), subtests ? subtests : repeats_in(text)};
}

Severity worst_of(const Severity& a, const Severity& b) {
  return {std::max(a.mismatches, b.mismatches), std::max(a.difference, b.difference),
          std::max(a.repeats, b.repeats)};
}

bool is_much_worse(const Severity& failure, const Severity& known) {
  return exceeds(failure.mismatches, known.mismatches, 3, 5) ||
         exceeds(failure.difference, known.difference, 30, 0) ||
         exceeds(failure.repeats, known.repeats, 1.5, 0);
}

}  // namespace regraft::triage
