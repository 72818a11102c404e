#include "forge/rest.hpp"

#include <nlohmann/json.hpp>

#include "forge/forge.hpp"
#include "forge/replies.hpp"
#include "forge/retry.hpp"
#include "forge/url.hpp"

namespace regraft::forge {
namespace {

constexpr int kMaxRedirects = 5;
constexpr int kMaxLimitsInOneCall = 3;
// A success does not end a run of limits: reads go on working while writes are refused.
constexpr Duration kStrikeMemory = std::chrono::minutes(5);
constexpr std::size_t kMaxCachedBytes = std::size_t{4} << 20U;

Duration time_until(std::chrono::steady_clock::time_point instant) {
  return std::chrono::ceil<Duration>(instant - std::chrono::steady_clock::now());
}

bool is_redirect(int status) {
  return status == 301 || status == 302 || status == 307 || status == 308;
}

}  // namespace

HttpReply Rest::send(const Call& call) {
  const std::scoped_lock lock(mutex_);
  int outages = 0;
  int limits = 0;
  bool renewed = false;
  bool renew = false;
  while (true) {
    wait_for_turn(call);
    HttpReply reply = send_once(call, std::exchange(renew, false));
    if (-time_until(limited_until_) > kStrikeMemory) strikes_ = 0;
    if (const auto wait = rate_limit_wait(reply, strikes_, now())) {
      ++strikes_;
      limited_until_ = std::chrono::steady_clock::now() + *wait;
      if (++limits == kMaxLimitsInOneCall) throw RateLimited(describe(call, reply), *wait);
    } else if (const auto pause = outage_wait(reply, call.repeatable, outages)) {
      ++outages;
      if (!options_.cancel.sleep(*pause)) options_.cancel.check();
    } else if (is_outage(reply)) {
      throw external_error("{}", describe(call, reply));
    } else if (reply.status != 401) {
      return reply;
    } else if (std::exchange(renewed, true)) {
      throw Unauthorized(
          fmt::format("{}; check {}", describe(call, reply), options_.credential_name));
    } else {
      renew = true;
    }
  }
}

void Rest::wait_for_turn(const Call& call) {
  Duration wait = time_until(limited_until_);
  if (wait > options_.patience) {
    throw RateLimited(fmt::format("{} is rate limiting us for another {}",
                                  origin_of(options_.api_url), format_duration(wait)),
                      wait);
  }
  if (call.method != "GET") wait = std::max(wait, time_until(next_write_));
  if (wait > Duration::zero() && !options_.cancel.sleep(wait)) options_.cancel.check();
}

HttpReply Rest::send_once(const Call& call, bool renew_token) {
  HttpRequest request{call.method, options_.api_url + call.path, options_.headers, call.body};
  const std::string bearer = call.token.empty() ? token(renew_token) : call.token;
  if (!bearer.empty()) request.headers.push_back("Authorization: Bearer " + bearer);
  if (call.method != "GET") {
    request.headers.emplace_back("Content-Type: application/json");
    HttpReply reply = follow_redirects(std::move(request));
    next_write_ = std::chrono::steady_clock::now() + options_.write_interval;
    return reply;
  }
  if (const auto cached = cache_.find(call.path); cached != cache_.end()) {
    request.headers.push_back("If-None-Match: " + cached->second.header("etag"));
  }
  return through_cache(call.path, follow_redirects(std::move(request)));
}

// A renamed repository answers with redirects. The token never follows one to another host.
HttpReply Rest::follow_redirects(HttpRequest request) const {
  const std::string origin = origin_of(options_.api_url);
  for (int hops = 0;; ++hops) {
    HttpReply reply = options_.transport(request);
    reply.redirected = hops > 0;
    if (!is_redirect(reply.status) || hops == kMaxRedirects) return reply;
    request.url = reply.header("location");
    if (request.url.starts_with('/')) request.url = origin + request.url;
    if (origin_of(request.url) != origin) {
      throw input_error("{} redirects to '{}'; if the forge has moved, change its address", origin,
                        origin_of(request.url));
    }
  }
}

HttpReply Rest::through_cache(const std::string& path, HttpReply reply) {
  if (const auto cached = cache_.find(path); reply.status == 304 && cached != cache_.end()) {
    cached->second.redirected = reply.redirected;
    return cached->second;
  }
  // A full page can keep its ETag while a new page appears after it, so lists are not kept.
  if (reply.status != 200 || reply.header("etag").empty() || !reply.body.starts_with('{')) {
    return reply;
  }
  cached_bytes_ += reply.body.size();
  if (cached_bytes_ > kMaxCachedBytes) {
    cache_.clear();
    cached_bytes_ = 0;
  } else {
    cache_[path] = reply;
  }
  return reply;
}

Json Rest::call(const Call& call) { return parse_reply(call, send(call)); }

Json Rest::find(const std::string& path) {
  const Call call{"GET", path};
  const HttpReply reply = send(call);
  return reply.status == 404 ? Json() : parse_reply(call, reply);
}

void Rest::for_each(const std::string& path, const std::function<bool(const Json&)>& visit,
                    Paging paging) {
  const bool numbered = paging.empty_pages_at_end > 0;
  Call call{"GET", numbered ? path + "&page=1" : path};
  int empty_pages = 0;
  for (int page = 1; page <= kMaxPages; ++page) {
    const HttpReply reply = send(call);
    const Json items = parse_reply(call, reply);
    // Null is Gitea's empty list.
    if (!items.is_array() && !items.is_null())
      throw external_error("{}: not a list", describe(call, reply));
    for (const Json& item : items) {
      if (!visit(item)) return;
    }
    if (numbered) {
      empty_pages = items.empty() ? empty_pages + 1 : 0;
      if (empty_pages == paging.empty_pages_at_end) return;
      call.path = fmt::format("{}&page={}", path, page + 1);
    } else if (const auto query = next_page_query(reply.header("link"))) {
      // Only the query is taken: behind a proxy, the link's host is not the one we were given.
      call.path = path.substr(0, path.find('?') + 1) + *query;
    } else {
      return;
    }
  }
  throw input_error("{}{} has more than {} pages", options_.api_url, path, kMaxPages);
}

std::vector<Json> Rest::list(const std::string& path, Paging paging) {
  std::vector<Json> items;
  const auto keep = [&](const Json& item) {
    items.push_back(item);
    return true;
  };
  for_each(path, keep, paging);
  return items;
}

Json Rest::parse_reply(const Call& call, const HttpReply& reply) const {
  if (!reply.ok()) throw refusal(call, reply);
  if (reply.body.empty()) return {};
  try {
    return parse_json(reply.body, "the reply");
  } catch (const Error& error) {
    throw external_error("{}: {}", describe(call, reply), error.what());
  }
}

Error Rest::refusal(const Call& call, const HttpReply& reply) const {
  std::string advice;
  if (const std::string needs = reply.header("x-accepted-github-permissions");
      reply.status == 403 && !needs.empty()) {
    advice = fmt::format("; {} needs the permission {}", options_.credential_name, needs);
  } else if (reply.status == 403 || reply.status == 404) {
    advice = fmt::format("; check that {} gives access to it", options_.credential_name);
  }
  return input_error("{}{}", describe(call, reply), advice);
}

std::string Rest::describe(const Call& call, const HttpReply& reply) const {
  const std::string target = fmt::format("{} {}{}", call.method, options_.api_url,
                                         call.path.substr(0, call.path.find('?')));
  if (reply.status == 0) return fmt::format("{}: {}", target, reply.failure);
  const std::string message = error_message(reply.body);
  return fmt::format("{} answered {}{}{}", target, reply.status, message.empty() ? "" : ": ",
                     message);
}

std::string Rest::token(bool renew) const {
  return options_.token ? options_.token(renew) : std::string();
}

}  // namespace regraft::forge
