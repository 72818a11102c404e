#include "git/merge/line_spans.hpp"

#include <gtest/gtest.h>

namespace regraft::git {
namespace {

// Every line is two bytes long.
constexpr std::string_view kOlderText = "a\nb\nc\nd\ne\nf\n";
constexpr std::string_view kNewerText = "a\nX\nY\nc\nd\nf\n";

Span line_range(std::size_t first, std::size_t count) { return {2 * first, 2 * (first + count)}; }

TEST(LineSpans, AnEditTouchesWhatItOverlapsOrAdjoins) {
  const std::vector<SpanEdit> edits = span_edits(kOlderText, "a\nX\nc\nd\ne\n");
  EXPECT_TRUE(touches(edits, {line_range(0, 1)}));
  EXPECT_TRUE(touches(edits, {line_range(2, 1)}));
  EXPECT_FALSE(touches(edits, {line_range(3, 1)}));
  EXPECT_TRUE(touches(edits, {line_range(4, 1)})) << "the last line was removed after it";
}

TEST(LineSpans, TracingTakesInWhatWasReplaced) {
  const std::vector<SpanEdit> edits = span_edits(kOlderText, kNewerText);
  EXPECT_EQ(trace_back(edits, {line_range(2, 1)}).at(0), line_range(1, 1)) << "Y was b";
  EXPECT_EQ(trace_back(edits, {line_range(4, 1)}).at(0), line_range(3, 2)) << "d, with the lost e";
  EXPECT_EQ(trace_back(edits, {line_range(4, 0)}).at(0), line_range(3, 0)) << "only shifted";
}

TEST(LineSpans, BinaryFilesDifferAsAWhole) {
  EXPECT_TRUE(touches(span_edits(std::string_view("a\nb\nc\n\0", 7), "a\nb\nc\n"), {{0, 2}}));
}

}  // namespace
}  // namespace regraft::git
