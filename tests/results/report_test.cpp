#include "results/report.hpp"

#include <gtest/gtest.h>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "results/fields.hpp"

namespace regraft::results {
namespace {

Report read(std::string text) { return read_report(std::move(text), "shard.xml"); }

std::string suite(std::string_view cases, std::string_view header = "") {
  return fmt::format("<testsuite {}>{}</testsuite>", header, cases);
}

// "id:outcome" for each result.
std::string outline(const Report& report) {
  std::vector<std::string> parts;
  for (const TestResult& result : report.results) {
    parts.push_back(fmt::format("{}:{}", result.id, name_of(result.outcome)));
  }
  return join(parts, " ");
}

std::string refusal(std::string text) {
  try {
    (void)read(std::move(text));
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), Error::Kind::kInput);
    EXPECT_TRUE(contains(error.what(), "shard.xml")) << error.what();
    return error.what();
  }
  return "accepted";
}

std::vector<Caveat::Kind> kinds(const Report& report) {
  std::vector<Caveat::Kind> found;
  for (const Caveat& caveat : report.caveats) found.push_back(caveat.kind);
  return found;
}

TEST(Junit, AFailureOutranksASkipAndASkipAFlake) {
  EXPECT_EQ(outline(read(suite(R"(<testcase classname="C" name="a"><skipped/><error/></testcase>
      <testcase name="b"><flakyFailure/><skipped/></testcase>
      <testcase name="c" status="notrun"/><testcase name="d" status="FAILED"/>
      <testcase name="e"/>)"))),
            "C.a:failed b:skipped c:skipped d:failed e:passed");
}

TEST(Junit, AnUnknownStatusRaisesADoubt) {
  EXPECT_EQ(kinds(read(suite("<testcase name='a' status='Inconclusive'/>"))),
            std::vector{Caveat::Kind::kDoubt});
  EXPECT_TRUE(read(suite("<testcase name='a' status='PASSED' result=''/>")).caveats.empty());
}

TEST(Junit, RetriesWithinARecordAreAttempts) {
  const Report report = read(suite(R"(<testcase name="a"><flakyFailure message="once"/></testcase>
      <testcase name="b"><failure/><rerunError/></testcase><testcase name="c"><rerun/></testcase>)",
                                   R"(tests="6" failures="4")"));
  EXPECT_EQ(outline(report), "a:failed a:passed b:failed b:failed c:failed c:passed");
  EXPECT_EQ(report.results[0].message, "once");
  EXPECT_TRUE(report.caveats.empty());
}

TEST(Junit, PytestsBareRecordOfARetriedAttemptIsAFailure) {
  const std::string twice = R"(<testcase name="a"/><testcase name="a"/>)";
  EXPECT_EQ(outline(read(suite(twice, R"(name="pytest" tests="1")"))), "a:failed a:passed");
  EXPECT_EQ(outline(read(suite(twice, R"(name="pytest" tests="2")"))), "a:passed a:passed");
}

TEST(Junit, CtestFailsWhatItCouldNotStartAndExplainsInItsOutput) {
  const Report report = read(suite(R"(
      <testcase name="a" classname="a" status="notrun">
        <skipped message="Unable to find executable"/></testcase>
      <testcase name="b" classname="b" status="notrun">
        <skipped message="SKIP_RETURN_CODE=77"/></testcase>
      <testcase name="c" classname="c" status="fail">
        <failure message=""/><system-out>off by one</system-out></testcase>)"));
  EXPECT_EQ(outline(report), "a:failed b:skipped c:failed");
  EXPECT_EQ(report.results[2].message, "off by one");
}

TEST(Junit, AGoogleTestNamedLikeItsSuiteKeepsBothNames) {
  EXPECT_EQ(outline(read(R"(<testsuites><testsuite>
      <testcase name="Sum" classname="Sum" status="run"/></testsuite></testsuites>)")),
            "Sum.Sum:passed");
}

TEST(Junit, BazelsStandInCarriesTheLog) {
  const Report report = read(suite(R"(<testcase name="t"><error message="exit 1"/></testcase>
      <system-out><![CDATA[no module x]]></system-out>)"));
  EXPECT_EQ(report.results.at(0).message, "exit 1\nno module x");
}

TEST(Junit, FailuresOutsideTestsAreKept) {
  EXPECT_EQ(outline(read(suite(R"(<error/><testcase name=""><failure/></testcase>)", "name='S'"))),
            "S.(outside any test):failed S.(outside any test):failed");
}

TEST(Junit, ReadsPrefixesJoinedFilesAndStrayBytes) {
  using namespace std::string_literals;
  EXPECT_EQ(outline(read("<j:testsuite><j:testcase name='a&#10;b'>\0<j:failure/></j:testcase>"
                         "</j:testsuite><?xml version='1.0'?>"s +
                         suite("<testcase name='caf\xe9'/>"))),
            "a b:failed caf\xc3\xa9:passed");
  EXPECT_EQ(make_id("\0a\r\nb"s, "c\0\0d\0"s), " a  b.c  d ");
}

std::string told_apart(const std::string& suites, const std::vector<std::string>& asked = {}) {
  Report report = read("<testsuites>" + suites + "</testsuites>");
  report.places.tell_apart(report.results, asked);
  return outline(report);
}

TEST(Namesakes, AreRetriesOnlyInOnePlace) {
  const std::string fails = "<testcase classname='C' name='a'><failure/></testcase>";
  const std::string passes = "<testcase classname='C' name='a'/>";
  EXPECT_EQ(told_apart(suite(fails + passes)), "C.a:failed C.a:passed");
  EXPECT_EQ(told_apart(suite(fails, "name='s@stress-0'") + suite(passes, "name='s@stress-1'")),
            "C.a:failed C.a:passed");
  EXPECT_EQ(told_apart(suite(fails, "name='writer'") + suite(passes, "name='reader'")),
            "C.a (same name, in writer):failed C.a:passed");
  EXPECT_EQ(told_apart(suite(fails) + suite(passes)), "C.a:failed C.a (same name, #2):passed");
  EXPECT_EQ(told_apart(suite(suite(fails, "name='x'") + suite(passes, "name='y'"), "name='s'")),
            "C.a:failed C.a (same name, in s > y):passed");
  EXPECT_EQ(
      told_apart(suite("<testcase name='a' file='/t/x.js'/><testcase name='a' file='/t/y.js'/>")),
      "a:passed a (same name, in y.js):passed");
}

TEST(Namesakes, OneThatRunsAloneAnswersToItsFullId) {
  const std::string id = "a (same name, in writer)";
  EXPECT_EQ(shared_name(id), "a");
  EXPECT_EQ(told_apart(suite("<testcase name='a'/>", "name='writer'"), {id}), id + ":passed");
  EXPECT_EQ(told_apart(suite("<testcase name='a'/>", "name='reader'"), {id}), "a:passed");
}

TEST(Namesakes, WithNoClassInNestedSuitesAFailureIsFinal) {
  EXPECT_EQ(told_apart(suite(suite("<testcase name='a'><failure/></testcase>", "name='x'") +
                             suite("<testcase name='a'/>", "name='y'"))),
            "a:failed");
}

TEST(Junit, PytestSaysWhatNeverRan) {
  const Report report = read(suite(R"(
      <testcase name="a"><error message="collection failure"/></testcase>
      <testcase name="b"><error message="failed on setup with &quot;OSError&quot;"/></testcase>
      <testcase name="c"><error message="failed on teardown with &quot;OSError&quot;"/></testcase>)"));
  EXPECT_TRUE(report.results.at(0).never_ran && report.results.at(1).never_ran);
  EXPECT_FALSE(report.results.at(2).never_ran);
}

TEST(Headers, ClaimsBeyondTheRecordsAreMissing) {
  const std::vector missing{Caveat::Kind::kMissing};
  EXPECT_EQ(kinds(read(suite("<testcase name='a'/>", "tests='2'"))), missing);
  EXPECT_EQ(kinds(read(suite("<testcase name='a'/>", "tests='1' errors='1'"))), missing);
  EXPECT_EQ(kinds(read(suite("", "name='pytest' tests='6'"))), missing);
  EXPECT_EQ(kinds(read(R"({"tests": 1, "testsuites": []})")), missing);
  EXPECT_TRUE(read(suite("<testcase name='a'/>", "tests='2' skipped='1'")).caveats.empty());
}

TEST(Headers, SubtestsExplainACountButNotALostFailure) {
  EXPECT_EQ(kinds(read(suite("<testcase name='a'/>", "name='pytest' tests='5'"))),
            std::vector{Caveat::Kind::kNote});
  EXPECT_EQ(kinds(read(suite("<testcase name='a'/>", "name='pytest' tests='1' failures='1'"))),
            std::vector{Caveat::Kind::kMissing});
}

TEST(Headers, MoreFailuresThanAFlakeExplainsRaiseADoubt) {
  const std::string flake = "<testcase name='a'><failure/></testcase><testcase name='a'/>";
  EXPECT_TRUE(read(suite(flake, "tests='2' failures='1'")).caveats.empty());
  EXPECT_EQ(kinds(read(suite(flake, "tests='2' failures='2'"))), std::vector{Caveat::Kind::kDoubt});
}

TEST(Headers, TestsThatNeverStartedRaiseADoubt) {
  const std::vector doubt{Caveat::Kind::kDoubt};
  EXPECT_EQ(
      kinds(read(suite("<testcase name='a' result='skipped' timestamp='1970-01-01T00:00'/>"))),
      doubt);
  EXPECT_EQ(kinds(read(suite("<testcase time='0.000'/>"))), doubt);
}

TEST(GtestJson, ReadsEachOutcome) {
  const Report report = read(R"({"testsuites": [{"name": "S", "testsuite": [
      {"name": "a", "status": "RUN", "time": "1,5s"},
      {"name": "b", "status": "RUN", "failures": [{"failure": "x"}, {"failure": "y"}]},
      {"name": "c", "status": "RUN", "result": "SKIPPED"}, {"name": "d", "status": "NOTRUN"}]}]})");
  EXPECT_EQ(outline(report), "S.a:passed S.b:failed S.c:skipped S.d:skipped");
  EXPECT_EQ(report.results[0].duration, Duration(1500));
  EXPECT_EQ(report.results[1].message, "x\ny");
}

TEST(Refusals, NameTheCause) {
  std::string deep;
  for (int depth = 0; depth <= kMaxSuiteDepth; ++depth) deep = suite(deep);
  const std::vector<std::pair<std::string, std::string>> cases{
      {" \n", "empty"},
      {"make: error", "neither"},
      {"<project/>", "no test suites"},
      {"<html/>", "web page"},
      {"<TestRun/>", "convert"},
      {"\x1f\x8b\x08", "gzip"},
      {R"({"testsuites": 3})", "list of objects"},
      {R"({"testsuites": [{"testsuite": [{"name": "a"}]}]})", "only lists"},
      {deep, "deep"},
      {std::string(kMaxJsonValues + 1, '{'), "values"},
      {suite("<testcase name='" + std::string(kMaxIdBytes + 1, 'x') + "'/>"), "longer"}};
  for (const auto& [text, cause] : cases) EXPECT_TRUE(contains(refusal(text), cause)) << cause;
}

TEST(Refusals, EveryPrefixOfAReportIsRefused) {
  for (const std::string& whole :
       {"<?xml version='1.0'?><testsuites>" +
            suite("<testcase name='a'/><testcase name='b'><failure><![CDATA[x]]></failure>"
                  "</testcase>") +
            "</testsuites>",
        std::string(R"({"testsuites": [{"testsuite": [{"name": "a", "status": "RUN"}]}]})")}) {
    for (std::size_t size = 0; size < whole.size(); ++size) {
      EXPECT_NE(refusal(whole.substr(0, size)), "accepted") << size;
    }
  }
}

TEST(Fields, SecondsInEveryLocale) {
  for (const char* text : {"1234.5", "1234,5", "1,234.5", "1.234,5", "1 234,5", "1.2345e3"}) {
    EXPECT_EQ(parse_seconds(text), Duration(1'234'500)) << text;
  }
  for (const char* text : {"", "NaN", "inf", "-1", "1e99", "soon"}) {
    EXPECT_EQ(parse_seconds(text), Duration(0)) << text;
  }
}

TEST(Fields, ALongMessageKeepsBothEnds) {
  std::string text = "first";
  for (std::size_t n = 0; n < kMaxMessageBytes; ++n) text += "\xe2\x82\xac";
  const std::string message = clean_message(text + "last");
  EXPECT_LE(message.size(), kMaxMessageBytes);
  EXPECT_TRUE(message.starts_with("first") && message.ends_with("last") && is_utf8(message));
}

}  // namespace
}  // namespace regraft::results
