#include "cli/print_verification.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "report/conclusion.hpp"
#include "report/verification.hpp"
#include "triage/excerpt.hpp"

namespace regraft::cli {
namespace {

constexpr std::size_t kMaxTableRows = 40;
constexpr std::size_t kMaxFailuresInFull = 3;

Row verdict_row(const TestVerdict& test) {
  const bool needs_suite = test.id == kSuiteTest;
  std::string evidence = describe_evidence(test);
  if (test.batch_only) evidence += ", only with its suite";
  if (test.waiver) evidence += ", waived";
  if (!test.quarantine.empty()) evidence += ", quarantined";
  return {needs_suite ? test.id + " " + test.suite : test.id,
          test.platform,
          {name_of(test.verdict), test.excused ? Colour::kDim : colour_of(test.verdict)},
          evidence};
}

void print_table(Terminal& terminal, const Verification& run, Detail detail) {
  std::vector<Row> rows;
  std::size_t more = 0;
  for (const TestVerdict& test : run.tests) {
    if (test.verdict == Verdict::kSkipped) continue;
    if (detail == Detail::kFull || rows.size() < kMaxTableRows) {
      rows.push_back(verdict_row(test));
    } else {
      ++more;
    }
  }
  if (rows.empty()) return;
  terminal.table({"TEST", "PLATFORM", "VERDICT", "EVIDENCE"}, rows);
  if (more > 0) terminal.line(fmt::format("and {} more", more), Colour::kDim);
  terminal.line();
}

void print_failure(Terminal& terminal, const Verification& run, const TestVerdict& test,
                   std::size_t max_lines) {
  terminal.line_of(
      {{test.id, Colour::kBold}, fmt::format(" on {}: {}", test.platform, test.reason)});
  const std::string excerpt = triage::message_excerpt(test.message, max_lines);
  for (const std::string_view line : split_lines(excerpt)) {
    terminal.line(fmt::format("    {}", line), Colour::kDim);
  }
  if (test.waiver) {
    terminal.line(fmt::format("  waived by {} at {}: {}", test.waiver->author,
                              format_time(test.waiver->created_at), test.waiver->reason));
  }
  if (!test.quarantine.empty()) terminal.line("  quarantined: " + test.quarantine);
  if (!test.reproduce.empty()) terminal.line("  reproduce: " + test.reproduce);
  // Of imported results, only Bazel's targets come with a log.
  if (test.log && (run.header.kind != RunKind::kIngest || test.suite.starts_with("//"))) {
    terminal.line(fmt::format("  log: regraft show {} --log {}", run.run, *test.log));
  }
  terminal.line();
}

void print_platforms(Terminal& terminal, const Verification& run) {
  for (const PlatformResult& platform : run.platforms) {
    if (platform.coverage == Coverage::kLeftOut || run.header.kind == RunKind::kBisect) continue;
    terminal.line_of({fmt::format("{}: {}", platform.name, describe(platform)),
                      {platform.device.empty() ? "" : " on " + platform.device, Colour::kDim}});
    if (!platform.placement.empty()) terminal.line("  " + platform.placement, Colour::kDim);
  }
  print_omissions(terminal, run.left_out);
}

}  // namespace

Colour colour_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::kPassed:
    case Verdict::kFixed:
      return Colour::kGreen;
    case Verdict::kRegression:
      return Colour::kRed;
    case Verdict::kSkipped:
      return Colour::kDim;
    default:
      return Colour::kYellow;
  }
}

Colour colour_of(Conclusion conclusion) {
  if (conclusion == Conclusion::kPassed) return Colour::kGreen;
  return conclusion == Conclusion::kRegression ? Colour::kRed : Colour::kYellow;
}

std::string platform_label(const std::string& platform, bool emulated) {
  return emulated && !contains(platform, "emulated") ? platform + " (emulated)" : platform;
}

void print_verification(Terminal& terminal, const Verification& verification, Detail detail) {
  print_table(terminal, verification, detail);
  std::size_t shown = 0;
  for (const TestVerdict& test : verification.tests) {
    if (detail == Detail::kFull && test.verdict != Verdict::kSkipped) {
      print_failure(terminal, verification, test, 20);
    } else if ((blocks(test) || test.verdict == Verdict::kFixed) && shown++ < kMaxFailuresInFull) {
      print_failure(terminal, verification, test, 5);
    }
  }
  print_platforms(terminal, verification);

  const RunHeader& header = verification.header;
  const std::string conclusion = verification.state == RunState::kRunning
                                     ? "running"
                                     : report::describe_conclusion(verification);
  terminal.line_of(
      {fmt::format("Run {}, {}{}: ", verification.run, short_id(header.head),
                   header.base.empty() ? "" : fmt::format(" against {}", short_id(header.base))),
       {conclusion, colour_of(verification.conclusion)},
       verification.interruption.empty() ? ""
                                         : " (interrupted: " + verification.interruption + ")"});
}

void report_verification(Terminal& terminal, const Verification& verification, Detail detail) {
  if (terminal.wants_json()) return terminal.print_json(report::verification_json(verification));
  print_verification(terminal, verification, detail);
}

void print_omissions(Terminal& terminal, const std::vector<Omission>& omissions) {
  for (const Omission& omission : omissions) {
    terminal.line(
        fmt::format("{} {}", omission.blocks ? "Missing:" : "Left out:", describe(omission)),
        omission.blocks ? Colour::kYellow : Colour::kDim);
  }
}

}  // namespace regraft::cli
