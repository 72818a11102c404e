#include "service/log.hpp"

#include <re2/re2.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

#include "base/json.hpp"
#include "base/text.hpp"

namespace regraft::service {
namespace {

constexpr const char* kHidden = "[secret]";
constexpr std::size_t kShortestSecret = 6;  // Hiding a shorter one would garble ordinary words.

struct Secrets {
  std::mutex mutex;
  std::set<std::string> values;
};

Secrets& known_secrets() {
  static Secrets secrets;
  return secrets;
}

spdlog::logger make_logger() {
  spdlog::logger logger("regraft", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger.set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})",
                     spdlog::pattern_time_type::utc);
  return logger;
}

}  // namespace

void log(Level level, std::string_view event, const std::vector<LogField>& fields) {
  static spdlog::logger logger = make_logger();
  constexpr std::array kLevels = {spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  std::string line = fmt::format(R"("event":"{}")", event);
  for (const LogField& field : fields) {
    const std::string* text = std::get_if<std::string>(&field.value);
    line += fmt::format(R"(,"{}":{})", field.name,
                        text != nullptr ? dump_json(without_secrets(*text))
                                        : std::to_string(std::get<std::int64_t>(field.value)));
  }
  logger.log(kLevels.at(static_cast<std::size_t>(level)), spdlog::string_view_t(line));
}

void add_secret(const std::string& secret) {
  const std::string_view bare = trim(secret);
  const std::scoped_lock lock(known_secrets().mutex);
  if (bare.size() >= kShortestSecret) known_secrets().values.emplace(bare);
}

std::string without_secrets(std::string text) {
  // An App's tokens change every hour, and may hold dots and dashes.
  static const RE2 kToken(R"(\b(?:gh[a-z]|github_pat|rgt)_[\w.-]{20,})");
  RE2::GlobalReplace(&text, kToken, kHidden);
  const std::scoped_lock lock(known_secrets().mutex);
  for (const std::string& secret : known_secrets().values)
    text = replace_all(text, secret, kHidden);
  return text;
}

}  // namespace regraft::service
