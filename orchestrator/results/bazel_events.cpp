#include "results/bazel_events.hpp"

#include <charconv>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace regraft::results {
namespace {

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
      events_.finished = event.contains("finished");
    } else if (kind == "pattern" || kind == "patternSkipped") {
      if (event.contains("aborted"))
        events_.bad_patterns.push_back(event.at("aborted").value("description", "no reason given"));
    } else if (kind == "actionCompleted") {
      if (event.contains("action"))
        logs_[id.dump()] = path_of(event.at("action").value("stderr", Json::object()));
    } else if ((kind.starts_with("target") || kind.starts_with("test")) && id.contains("label")) {
      read_target(kind, id, event, events_.targets[id.at("label").get<std::string>()]);
    }
  }

  [[nodiscard]] BazelEvents take() && {
    for (const auto& [label, action] : causes_) events_.targets[label].build_log = logs_[action];
    return std::move(events_);
  }

 private:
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
  std::map<std::string, std::string> logs_;    // By action.
  std::map<std::string, std::string> causes_;  // The first action that failed, by label.
};

}  // namespace

BazelEvents read_bazel_events(std::string_view lines) {
  BazelEventReader reader;
  try {
    for (const std::string_view line : split_lines(lines.substr(0, lines.rfind('\n') + 1))) {
      if (!line.starts_with(R"({"id":{"progress")") && !line.starts_with(R"({"id":{"namedSet")"))
        reader.read(parse_json(line, "Bazel's record of events"));
    }
  } catch (const Json::exception& error) {
    throw input_error("Bazel's record of events cannot be read: {}", error.what());
  }
  return std::move(reader).take();
}

}  // namespace regraft::results
