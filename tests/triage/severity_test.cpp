#include "triage/severity.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <string>

namespace regraft::triage {
namespace {

bool got_worse(const std::string& before, const std::string& after) {
  return is_much_worse(severity_of(after), severity_of(before));
}

TEST(Severity, ReadsDifferencesInEachFrameworksWords) {
  for (const char* wording : {
           "Greatest absolute difference: {} at index (3,) (up to 1e-05 allowed)",
           "Scalars are not close!\n\nAbsolute difference: {} (up to 1e-05 allowed)",
           "    assert_allclose(a, b)\nE   Max absolute difference among violations: {}",
           "The difference between a[i] and b[i] is {}, which exceeds 1e-6, where",
           "Expected equality of these values:\n  sum\n    Which is: {}\n  0",
           "Expected equality of these values:\n  a\n    Which is: 0\n  b\n    Which is: {}\n",
           "  Actual: 5 (of type double), which is {} from 1",
           "actual 1, expected 2, index (3), rel error      0.5, abs error    {}",
           "E     Obtained: {}\nE     Expected: 0.0 ± 1.0e-12",
           "assert {} == 0.0 ± 1.0e-12",
           "E   assert {} < 1e-05",
           "E   assert np.float64({}) <= 1e-05",
           "Expected: (error) < (1e-5), actual: {} vs 1e-05",
           "AssertionError: {} not less than 1e-05",
           "AssertionError: 1.5 != 1.0 within 7 places ({} difference)",
       }) {
    const auto with = [&](const char* size) { return fmt::format(fmt::runtime(wording), size); };
    EXPECT_TRUE(got_worse(with("1.1e-05"), with("3.4e+30"))) << wording;
    EXPECT_TRUE(got_worse(with("1.1e-05"), with("nan"))) << wording;
    EXPECT_FALSE(got_worse(with("1.1e-05"), with("9.7e-05"))) << wording;
    EXPECT_FALSE(got_worse(with("3.4e+30"), with("1.1e-05"))) << wording;
    EXPECT_FALSE(got_worse(with("inf"), with("nan"))) << wording;
  }
}

TEST(Severity, ReadsCountsOfElements) {
  for (const char* wording : {"Mismatched elements: {} / 1000 (0.1%)",
                              "Mismatch count {} (0.1%) in shape f32[1000] (1000 elements)"}) {
    const auto with = [&](int count) { return fmt::format(fmt::runtime(wording), count); };
    EXPECT_TRUE(got_worse(with(1), with(1000))) << wording;
    EXPECT_FALSE(got_worse(with(1), with(6))) << wording;
    EXPECT_FALSE(got_worse(with(200), with(380))) << wording;
  }
}

TEST(Severity, CountsAssertionsAndSubtests) {
  const auto failing = [](int count) {
    std::string message;
    for (int n = 0; n < count; ++n) message += fmt::format("sum.cc:9\nValue of: fits({})\n", n + 1);
    return message;
  };
  EXPECT_TRUE(got_worse(failing(1), failing(4)));
  EXPECT_FALSE(got_worse(failing(10), failing(12)));
  EXPECT_TRUE(got_worse("1 failed subtest\nE   no", "4 failed subtests\nE   no"));
  EXPECT_FALSE(got_worse("wrong:\n[1e-5, 2]", "wrong:\n[1e-5, 2]\n[3e-5, 4]\n[5e-5, 6]"));
}

TEST(Severity, MoreCasesThatPassAreNoWorse) {
  const auto with = [](const char* line, int count) {
    std::string message = "sum.c:9: the tail is wrong\n";
    for (int n = 0; n < count; ++n) message += fmt::format(fmt::runtime(line), n + 1) + "\n";
    return message;
  };
  for (const char* line : {"ok {} - width", "width {}: PASSED", "[ RUN      ] Sum.Width/{}"}) {
    EXPECT_FALSE(got_worse(with(line, 2), with(line, 8))) << line;
    EXPECT_TRUE(got_worse(with(line, 20) + with("not ok {} - tail", 1),
                          with(line, 20) + with("not ok {} - tail", 4)))
        << line;
  }
}

}  // namespace
}  // namespace regraft::triage
