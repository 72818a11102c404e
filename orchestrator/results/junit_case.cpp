#include "results/junit_case.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <utility>
#include <vector>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "results/fields.hpp"

namespace regraft::results {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// Every piece of text, since "]]>" splits a CDATA section in two.
std::string text_of(pugi::xml_node element) {
  std::string text;
  for (const pugi::xml_node piece : element.children()) {
    if (piece.type() != pugi::node_element) text += piece.value();
  }
  return std::string(trim(text));
}

void append_paragraph(std::string& text, std::string_view paragraph) {
  if (paragraph.empty()) return;
  if (!text.empty()) text += '\n';
  text += paragraph;
}

std::string output_of(pugi::xml_node element) {
  std::string output = text_of(element.child("system-out"));
  append_paragraph(output, text_of(element.child("system-err")));
  return output;
}

struct CaseParts {
  std::vector<pugi::xml_node> failures;
  std::vector<pugi::xml_node>
      earlier_failures;                        // Surefire's and nextest's flakes; PyTorch's reruns.
  std::vector<pugi::xml_node> later_failures;  // Reruns that failed too.
  pugi::xml_node skip;
};

CaseParts parts_of(pugi::xml_node record) {
  CaseParts parts;
  for (const pugi::xml_node child : record.children()) {
    const std::string_view name = local_name(child);
    if (is_one_of(name, {"failure", "error"})) {
      parts.failures.push_back(child);
    } else if (is_one_of(name, {"flakyFailure", "flakyError", "rerun"})) {
      parts.earlier_failures.push_back(child);
    } else if (is_one_of(name, {"rerunFailure", "rerunError"})) {
      parts.later_failures.push_back(child);
    } else if (name == "skipped") {
      parts.skip = child;
    }
  }
  return parts;
}

// CTest writes a lone <testsuite> whose cases have a status, and their name as their class.
bool is_ctest(pugi::xml_node record) {
  return record.parent().parent().type() == pugi::node_document &&
         is_one_of(record.attribute("status").value(), {"run", "fail", "notrun", "disabled"}) &&
         std::string_view(record.attribute("name").value()) ==
             record.attribute("classname").value();
}

// CTest fails a test whose program, files or fixture are missing, and then writes it as skipped.
bool ctest_could_not_run(pugi::xml_node skip) {
  const std::string_view reason = skip.attribute("message").value();
  return is_one_of(reason, {"Unable to find executable", "Required Files Missing",
                            "Fixture dependency failed", "Missing Configuration", "Failed to start",
                            "Failed to change working directory", "Insufficient resources"});
}

// CTest's and pytest's words for a test that its program, module or fixture kept from running.
bool never_ran(const CaseParts& parts) {
  if (parts.failures.empty()) return ctest_could_not_run(parts.skip);
  const std::string_view summary = parts.failures.front().attribute("message").value();
  return local_name(parts.failures.front()) == "error" &&
         (summary == "collection failure" || summary == "test setup failure" ||
          summary.starts_with("failed on setup with "));
}

Outcome outcome_of(pugi::xml_node record, const CaseParts& parts, ReportBuilder& builder) {
  if (!parts.failures.empty() || !parts.later_failures.empty()) return Outcome::kFailed;
  if (parts.skip) return ctest_could_not_run(parts.skip) ? Outcome::kFailed : Outcome::kSkipped;
  for (const char* name : {"status", "result"}) {
    const pugi::xml_attribute attribute = record.attribute(name);
    if (!attribute) continue;
    const std::string word = to_lower(trim(attribute.value()));
    if (is_one_of(word, {"fail", "failed", "failure", "error", "errored", "timeout", "timedout",
                         "crashed", "aborted", "interrupted", "broken"})) {
      return Outcome::kFailed;
    }
    if (is_one_of(word, {"notrun", "disabled", "skip", "skipped", "suppressed", "ignored",
                         "pending", "untested", "cancelled"})) {
      return Outcome::kSkipped;
    }
    if (!is_one_of(word, {"", "run", "completed", "pass", "passed", "ok", "success", "successful",
                          "succeeded", "fixed", "xfail", "xfailed"})) {
      builder.caveat(Caveat::Kind::kDoubt,
                     fmt::format("has a test whose {} is \"{}\", which is not known to be a pass",
                                 name, printable(truncate_utf8(word, 60))));
    }
  }
  return Outcome::kPassed;
}

// CTest says why only in the output. Bazel's stand-in for a missing report says "exited with error
// code 1", and gives the log as the output of its one-case suite.
std::string failure_message(pugi::xml_node record, const CaseParts& parts, bool is_alone) {
  std::string message;
  bool has_details = false;
  for (const pugi::xml_node failure : parts.failures) {
    append_paragraph(message, message_of(failure));
    has_details = has_details || !text_of(failure).empty();
  }
  if (has_details) return message;
  if (parts.failures.empty()) message = message_of(parts.skip);
  std::string output = output_of(record);
  if (output.empty() && is_alone) output = output_of(record.parent());
  if (output.starts_with(message)) return output;
  append_paragraph(message, output);
  return message;
}

std::string id_of(pugi::xml_node record) {
  const std::string_view classname = is_ctest(record) ? "" : record.attribute("classname").value();
  return make_id(classname, record.attribute("name").value());
}

}  // namespace

std::string_view local_name(pugi::xml_node element) {
  const std::string_view name = element.name();
  return name.substr(name.find(':') + 1);
}

std::string message_of(pugi::xml_node element) {
  std::string details = text_of(element);
  append_paragraph(details, text_of(element.child("stackTrace")));
  const std::string message = message_from(element.attribute("message").value(), details);
  return message.empty() ? element.attribute("type").value() : message;
}

void read_case(pugi::xml_node record, const CaseSetting& setting, ReportBuilder& builder) {
  const CaseParts parts = parts_of(record);
  TestResult result{id_of(record), outcome_of(record, parts, builder),
                    parse_seconds(record.attribute("time").value())};
  if (result.id.empty()) {
    if (result.outcome != Outcome::kFailed) {
      builder.caveat(Caveat::Kind::kDoubt, "has a test with no name, as an interrupted run leaves");
      return;
    }
    result.id = make_id(setting.suite, kOutsideTests);
  }
  const auto add_failed_attempts = [&](const std::vector<pugi::xml_node>& attempts) {
    for (const pugi::xml_node attempt : attempts) {
      builder.add({result.id, Outcome::kFailed, parse_seconds(attempt.attribute("time").value()),
                   message_of(attempt)});
    }
  };

  if (result.outcome == Outcome::kSkipped) {
    result.message = message_of(parts.skip);
    if (std::string_view(record.attribute("result").value()) == "skipped" &&
        is_epoch(record.attribute("timestamp").value())) {
      builder.count_unstarted();
    }
  } else {
    add_failed_attempts(parts.earlier_failures);
  }
  if (result.outcome == Outcome::kFailed) {
    result.message = failure_message(record, parts, setting.is_alone);
    result.never_ran = never_ran(parts);
  }
  for (std::size_t extra = 1; extra < parts.failures.size(); ++extra) builder.count_extra_failure();
  if (parts.later_failures.empty()) return builder.add(std::move(result));
  builder.add(result);
  add_failed_attempts(parts.later_failures);
}

}  // namespace regraft::results
