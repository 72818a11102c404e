// Whatever came from a test, a runner or a person is set as code, where it mentions nobody.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/markdown.hpp"
#include "base/text.hpp"
#include "report/verification.hpp"
#include "triage/excerpt.hpp"

namespace regraft::report {
namespace {

std::string markdown_answer(const Verification& run) {
  const std::string counts = describe(run.counts()) + excuses_of(run);
  if (run.state == RunState::kRunning) return "⏳ **Running**";
  if (run.state == RunState::kInterrupted) {
    return fmt::format("⚠️ **Undecided**: the run was interrupted ({})",
                       code_span(run.interruption));
  }
  if (run.conclusion == Conclusion::kPassed) return fmt::format("✅ **Passed**: {}", counts);
  if (run.conclusion == Conclusion::kRegression)
    return fmt::format("❌ **Regression**: {}", counts);
  return fmt::format("⚠️ **Undecided**: {}", counts);
}

std::string markdown_platforms(const Verification& run) {
  std::string text = "| Platform | Result | Tests | Ran on |\n|---|---|---|---|\n";
  for (const PlatformResult& platform : run.platforms) {
    const std::string& place = platform.device.empty() ? platform.runner : platform.device;
    text += fmt::format("| {} | {} | {} | {} |\n", code_cell(platform.name),
                        platform.coverage == Coverage::kLeftOut ? "" : name_of(platform.conclusion),
                        describe(platform), place.empty() ? "" : code_cell(place));
  }
  return text;
}

std::string markdown_failure(const TestVerdict& test) {
  constexpr std::size_t kMaxCommandBytes = 2400;
  // Only a runner's own words reach a reason, and they come with this verdict.
  const bool quotes = test.verdict == Verdict::kInfrastructure;
  std::string text = fmt::format("\n**{}** {} on {}{}\n\n{}\n", name_of(test.verdict),
                                 code_span(test.id), code_span(test.platform),
                                 test.suite.empty() ? "" : ", in " + code_span(test.suite),
                                 quotes ? code_span(test.reason, 600) : test.reason);
  if (!trim(test.message).empty())
    text += "\n" + code_block(triage::message_excerpt(test.message, 12), 2400);
  if (test.reproduce.size() > kMaxCommandBytes) {  // Half a command is of no use.
    text += "\n`regraft show` prints the command that reproduces it.\n";
  } else if (!test.reproduce.empty()) {
    text += "\nTo reproduce it:\n\n" + code_block(test.reproduce, kMaxCommandBytes);
  }
  return text;
}

std::string markdown_row(const TestVerdict& test) {
  std::string note;
  if (test.waiver) {
    note = fmt::format("; waived by {}: {}", code_cell(test.waiver->author),
                       code_cell(test.waiver->reason));
  } else if (!test.quarantine.empty()) {
    note = "; quarantined: " + code_cell(test.quarantine);
  }
  return fmt::format("| {} | {} | {} | {}{} |\n", code_cell(test.id), code_cell(test.platform),
                     name_of(test.verdict), describe_evidence(test), note);
}

std::string markdown_omission(const Omission& omission) {
  return fmt::format("- {}{}\n", code_span(describe(omission), 500),
                     omission.blocks ? " (**needed to pass**)" : "");
}

}  // namespace

std::string verification_markdown(const Verification& verification, std::string_view run_url,
                                  std::size_t max_bytes) {
  constexpr std::size_t kMaxInFull = 10;
  constexpr std::size_t kClosingBytes = 100;
  const std::string run = fmt::format("Run {}", verification.run);
  std::string text = fmt::format("{}\n\n{}: {}{}\n", markdown_answer(verification),
                                 run_url.empty() ? run : fmt::format("[{}](<{}>)", run, run_url),
                                 code_span(short_id(verification.header.head)),
                                 verification.header.base.empty()
                                     ? ""
                                     : " against " + code_span(short_id(verification.header.base)));
  std::size_t dropped = 0;
  const auto add = [&](const std::string& part) {
    const bool fits = dropped == 0 && text.size() + part.size() + kClosingBytes <= max_bytes;
    if (fits) text += part;
    dropped += fits ? 0 : 1;
  };
  add("\n" + markdown_platforms(verification));

  std::vector<const TestVerdict*> briefly;
  std::size_t in_full = 0;
  for (const TestVerdict& test : verification.tests) {
    if (blocks(test) && in_full++ < kMaxInFull) {
      add(markdown_failure(test));
    } else if (test.verdict != Verdict::kSkipped) {
      briefly.push_back(&test);
    }
  }
  std::string heading = "\nLeft out:\n\n";
  for (const Omission& omission : verification.left_out) {
    add(std::exchange(heading, "") + markdown_omission(omission));
  }
  heading = "\n| Test | Platform | Verdict | Evidence |\n|---|---|---|---|\n";
  for (const TestVerdict* test : briefly) add(std::exchange(heading, "") + markdown_row(*test));
  if (dropped > 0) {
    text += fmt::format("\n{} more: see `regraft show {}`.\n", dropped, verification.run);
  }
  return text;
}

std::string excuses_of(const Verification& verification) {
  const auto count = std::ranges::count_if(verification.tests, &TestVerdict::excused);
  if (count == 0) return {};
  return fmt::format(", with {} excused", count_of(static_cast<std::size_t>(count), "failure"));
}

}  // namespace regraft::report
