#include <fmt/core.h>

#include <map>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "report/verification.hpp"

namespace regraft::report {
namespace {

// XML 1.0 can hold neither control characters nor U+FFFE and U+FFFF, even escaped.
std::string xml_text(std::string_view text) {
  std::string clean = printable(text);
  for (const auto& [from, to] : {std::pair{"&", "&amp;"},
                                 {"<", "&lt;"},
                                 {">", "&gt;"},
                                 {"\"", "&quot;"},
                                 {"\xEF\xBF\xBE", "?"},
                                 {"\xEF\xBF\xBF", "?"}}) {
    clean = replace_all(clean, from, to);
  }
  return clean;
}

struct JunitSuite {
  std::map<std::string_view, int> elements;  // How many cases have each kind of child.
  int tests = 0;
  std::string cases;

  void add(std::string_view id, Duration duration, std::string_view element = {},
           std::string_view message = {}, std::string_view detail = {}) {
    // Readers join the two with a dot, which gives the id back.
    const std::size_t dot = id.substr(0, id.find_first_of("[( ")).rfind('.');
    const bool has_class = dot != std::string_view::npos && dot > 0 && dot + 1 < id.size();
    cases += fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\"",
                         xml_text(id.substr(0, has_class ? dot : 0)),
                         xml_text(id.substr(has_class ? dot + 1 : 0)),
                         static_cast<double>(duration.count()) / 1000);
    cases += element.empty() ? "/>\n"
                             : fmt::format("><{0} message=\"{1}\">{2}</{0}></testcase>\n", element,
                                           xml_text(message), xml_text(detail));
    ++tests;
    ++elements[element];
  }
};

std::string_view junit_element(const TestVerdict& test) {
  if (blocks(test)) return test.verdict == Verdict::kRegression ? "failure" : "error";
  if (test.verdict == Verdict::kFixed) return {};
  return test.verdict == Verdict::kFlaky ? "flakyFailure" : "skipped";
}

std::string junit_suite_name(const std::string& platform, const std::string& suite) {
  if (platform.empty()) return "regraft";
  return suite.empty() ? platform : platform + "/" + suite;
}

}  // namespace

std::string verification_junit(const Verification& verification,
                               const std::vector<store::PassedTest>& passed) {
  std::map<std::string, JunitSuite> suites;
  bool shows_why = false;
  for (const TestVerdict& test : verification.tests) {
    suites[junit_suite_name(test.platform, test.suite)].add(
        test.id, {}, junit_element(test),
        fmt::format("{}{}: {}", name_of(test.verdict), test.excused ? ", excused" : "",
                    test.reason),
        test.message);
    shows_why = shows_why || blocks(test);
  }
  if (verification.state == RunState::kFinished) {
    for (const store::PassedTest& test : passed) {
      suites[junit_suite_name(test.platform, test.suite)].add(test.id, test.duration);
    }
  }
  if (verification.conclusion != Conclusion::kPassed && !shows_why) {
    std::string why = verification.interruption;
    for (const Omission& omission : verification.left_out) {
      if (omission.blocks) why += (why.empty() ? "" : "\n") + describe(omission);
    }
    suites[junit_suite_name("", "")].add("(run)", {}, "error", "the run is undecided", why);
  }

  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (auto& [name, suite] : suites) {
    xml += fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}  "
        "</testsuite>\n",
        xml_text(name), suite.tests, suite.elements["failure"], suite.elements["error"],
        suite.elements["skipped"], suite.cases);
  }
  return xml + "</testsuites>\n";
}

}  // namespace regraft::report
