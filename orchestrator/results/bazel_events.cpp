#include "results/bazel_events.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>
#include <optional>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace regraft::results {
namespace {

constexpr std::string_view kUnloadedPackage = "Bazel could not load a package\n";

bool says_no_such_target(const std::string& reason) {
  return reason.starts_with("no such target") ||
         (reason.starts_with("no such package") && contains(reason, "BUILD file not found"));
}

// Empty for a file that is not on this machine.
std::string path_of(const Json& file) {
  constexpr std::string_view kScheme = "file://";
  const std::string uri = file.value("uri", "");
  std::string path;
  if (!uri.starts_with(kScheme)) return path;
  for (std::size_t at = kScheme.size(); at < uri.size(); ++at) {
    unsigned char byte = 0;
    const char* digits = uri.data() + at + 1;
    if (uri[at] == '%' && at + 2 < uri.size() &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      path += static_cast<char>(byte);
      at += 2;
    } else {
      path += uri[at];
    }
  }
  return path;
}

// Fields at their defaults are left out, and long integers are strings.
BazelAttempt attempt_of(const Json& id, const Json& result) {
  const Json execution = result.value("executionInfo", Json::object());
  BazelAttempt attempt{
      .run = id.value("run", 0),
      .number = id.value("attempt", 0),
      .status = result.value("status", "NO_STATUS"),
      .cached = result.value("cachedLocally", false) || execution.value("cachedRemotely", false),
      .remote = execution.value("strategy", "") == "remote",
      .duration =
          Duration(parse_integer(result.value("testAttemptDurationMillis", "")).value_or(0))};
  for (const Json& file : result.value("testActionOutput", Json::array())) {
    if (file.value("name", "") == "test.xml") attempt.report = path_of(file);
    if (file.value("name", "") == "test.log") attempt.log = path_of(file);
  }
  return attempt;
}

class BazelEventReader {
 public:
  void read(const Json& event) {
    const auto entry = event.at("id").items().begin();
    if (entry == event.at("id").items().end()) return;
    const std::string& kind = entry.key();
    const Json& id = entry.value();
    if (kind == "buildFinished") {
      if (event.contains("finished"))
        exit_ = event.at("finished").value("exitCode", Json::object());
    } else if (kind == "progress") {
      read_console(event.value("progress", Json::object()).value("stderr", ""));
    } else if (kind == "pattern" || kind == "patternSkipped") {
      if (event.contains("aborted"))
        read_bad_pattern(event.at("aborted").value("description", "no reason given"));
    } else if (kind == "actionCompleted") {
      if (event.contains("action"))
        logs_[id.dump()] = path_of(event.at("action").value("stderr", Json::object()));
    } else if ((kind.starts_with("target") || kind.starts_with("test")) && id.contains("label")) {
      read_target(kind, id, event, events_.targets[id.at("label").get<std::string>()]);
    }
  }

  [[nodiscard]] BazelEvents take() && {
    for (const auto& [label, action] : causes_) events_.targets[label].build_log = logs_[action];
    for (const std::string& label : incompatible_) {
      if (events_.targets.contains(label)) events_.targets[label].skipped = true;
    }
    for (const std::string& reason : events_.absences) check_package(reason);
    check_exit();
    return std::move(events_);
  }

 private:
  void note_problem(std::string problem) {
    if (events_.problem.empty()) events_.problem = std::move(problem);
  }

  void read_bad_pattern(std::string reason) {
    if (!says_no_such_target(reason)) return note_problem(std::move(reason));
    events_.absences.push_back(std::move(reason));
  }

  // A package whose BUILD file is broken drops out of `//...`, and only the console tells of it.
  // The events hold a copy of that, wherever `run` sends it.
  void read_console(const std::string& text) {
    static const RE2 kIncompatible(R"(Target (\S+) is incompatible and cannot be built)");
    static const RE2 kComplaint(R"(^(?:\([\d: .-]+\) )?((?:ERROR|WARNING): .*|\tFile ".*))");
    static const RE2 kUnloaded("(?i)contains errors|error loading package|error evaluating");
    for (const std::string_view line : split_lines(text)) {
      const re2::StringPiece piece(line.data(), line.size());
      std::string found;
      if (RE2::PartialMatch(piece, kIncompatible, &found)) incompatible_.push_back(found);
      if (!RE2::PartialMatch(piece, kComplaint, &found)) continue;
      if (RE2::PartialMatch(found, kUnloaded)) note_problem(std::string(kUnloadedPackage) + found);
      if (!contains(found, " failed: ")) errors_.emplace_back(trim(found));
    }
  }

  // Asked for a target whose BUILD file breaks before it, Bazel says that there is no such target.
  void check_package(const std::string& reason) {
    static const RE2 kFile(R"(defined by (.*?/BUILD(?:\.bazel)?)(?:$|[ ;]))");
    std::string file;
    if (!RE2::PartialMatch(reason, kFile, &file)) return;
    for (const std::string& error : errors_) {
      if (error.starts_with("ERROR: " + file + ":") || error.starts_with("File \"" + file + '"'))
        return note_problem(std::string(kUnloadedPackage) + error);
    }
  }

  // The command's own status may be that of a pipe, and a failed test would account for any.
  void check_exit() {
    if (!exit_) return note_problem("Bazel did not finish");
    const std::string name = exit_->value("name", "no status");
    events_.built_all = name == "SUCCESS" || name == "TESTS_FAILED" || name == "NO_TESTS_FOUND";
    const bool is_explained = !events_.absences.empty() ||
                              std::ranges::any_of(events_.targets,
                                                  [](const auto& entry) {
                                                    return !entry.second.build_failure.empty();
                                                  }) ||
                              !incompatible_.empty();
    if (!events_.built_all && !(exit_->value("code", 0) == kBazelBuildFailed && is_explained))
      note_problem(fmt::format("Bazel ended with {}", name));
  }

  void read_target(const std::string& kind, const Json& id, const Json& event,
                   BazelTarget& target) {
    if (event.contains("configured")) {
      target.is_test = target.is_test || event.at("configured").contains("testSize");
    } else if (event.contains("testResult")) {
      target.is_test = true;
      target.attempts.push_back(attempt_of(id, event.at("testResult")));
    } else if (event.contains("testSummary")) {
      target.summed_up = true;
    } else if (event.contains("completed") && !event.at("completed").value("success", false)) {
      target.build_failure = event.at("completed")
                                 .value("failureDetail", Json::object())
                                 .value("message", "no reason given");
      for (const Json& child : event.value("children", Json::array())) {
        if (child.contains("actionCompleted"))
          causes_.try_emplace(id.at("label").get<std::string>(),
                              child.at("actionCompleted").dump());
      }
    } else if (event.contains("aborted") && target.build_failure.empty() && !target.skipped) {
      const std::string reason = event.at("aborted").value("reason", "UNKNOWN");
      if (reason == "SKIPPED") {
        target.skipped = true;
      } else {
        target.is_test = target.is_test || kind.starts_with("test");
        target.build_failure = trim(reason + " " + event.at("aborted").value("description", ""));
      }
    }
  }

  BazelEvents events_;
  std::optional<Json> exit_;
  std::vector<std::string> incompatible_;      // Labels that were named.
  std::vector<std::string> errors_;            // But those of actions.
  std::map<std::string, std::string> logs_;    // By action.
  std::map<std::string, std::string> causes_;  // The first action that failed, by label.
};

}  // namespace

BazelEvents read_bazel_events(std::string_view lines) {
  BazelEventReader reader;
  try {
    for (const std::string_view line : split_lines(lines.substr(0, lines.rfind('\n') + 1))) {
      if (!line.starts_with(R"({"id":{"namedSet")"))
        reader.read(parse_json(line, "Bazel's record of events"));
    }
    return std::move(reader).take();
  } catch (const Json::exception& error) {
    throw input_error("Bazel's record of events cannot be read: {}", error.what());
  }
}

}  // namespace regraft::results
