#include "forge/retry.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "forge/replies.hpp"

namespace regraft::forge {
namespace {

constexpr int kOutageRetries = 3;
constexpr Duration kFirstOutagePause{250};
constexpr std::int64_t kSecondaryLimitSeconds = 60;
constexpr std::int64_t kLongestLimitSeconds = 3660;  // Limits are hourly.

Duration limit_of(std::int64_t seconds) {
  return std::chrono::seconds(std::clamp<std::int64_t>(seconds, 1, kLongestLimitSeconds));
}

// GitHub words its limit on creating content as a failed validation.
bool is_creation_limit(const HttpReply& reply) {
  if (reply.status != 422) return false;
  const Json body = read_error(reply.body);
  return contains(error_message(reply.body), "submitted too quickly") ||
         std::ranges::any_of(value_at(body, "errors"),
                             [](const Json& error) { return text_at(error, "code") == "abuse"; });
}

}  // namespace

std::optional<Duration> rate_limit_wait(const HttpReply& reply, int strikes, UnixTime time) {
  const bool is_limit = reply.status == 429 || is_creation_limit(reply);
  if (!is_limit && reply.status != 403) return std::nullopt;
  if (const auto seconds = parse_integer(reply.header("retry-after"))) return limit_of(*seconds);
  const auto reset = parse_integer(reply.header("x-ratelimit-reset"));
  if (reply.header("x-ratelimit-remaining") == "0" && reset) {
    return limit_of(std::max(*reset, time) - time);
  }
  // Only its wording tells a secondary limit from a lack of permission.
  const std::string message = to_lower(error_message(reply.body));
  if (is_limit || contains(message, "rate limit") || contains(message, "abuse detection")) {
    return limit_of(kSecondaryLimitSeconds << std::min(strikes, 6));
  }
  return std::nullopt;
}

std::optional<Duration> outage_wait(const HttpReply& reply, bool repeatable, int failures) {
  if (!is_outage(reply) || failures >= kOutageRetries) return std::nullopt;
  if (reply.sent && !repeatable) return std::nullopt;
  return kFirstOutagePause * (1 << failures);
}

bool is_outage(const HttpReply& reply) {
  return reply.status == 0 || reply.status == 408 || reply.status >= 500;
}

}  // namespace regraft::forge
