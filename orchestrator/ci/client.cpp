#include "ci/client.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/digest.hpp"
#include "base/glob.hpp"
#include "base/text.hpp"
#include "forge/forge.hpp"
#include "forge/replies.hpp"
#include "forge/retry.hpp"
#include "forge/url.hpp"
#include "results/report.hpp"

namespace regraft::ci {
namespace {

using forge::HttpReply;
using forge::HttpRequest;

constexpr Duration kRequestTimeout = std::chrono::minutes(10);  // It may be a download.
constexpr int kMaxRedirects = 5;
constexpr int kMaxListPages = 100;
constexpr std::string_view kGithubPages = "https://github.com";

std::string api_url_of(const Server& server) {
  std::string url = server.api_url.empty() ? server.url : server.api_url;
  url.erase(url.find_last_not_of('/') + 1);
  if (server.kind == Kind::kJenkins || !server.api_url.empty()) return url;
  if (url == kGithubPages) return "https://api.github.com";
  return url + (server.kind == Kind::kGitea ? "/api/v1" : "/api/v3");
}

std::vector<std::string> credentials_for(const Server& server) {
  const std::string token = server.token ? server.token() : std::string();
  if (token.empty()) return {};
  if (server.kind == Kind::kJenkins) {
    return {"Authorization: Basic " + to_base64(server.user + ":" + token)};
  }
  if (std::ranges::any_of(token, [](unsigned char byte) { return byte <= ' ' || byte > '~'; })) {
    throw input_error("{} holds white space or other characters that no token has",
                      server.credential_name);
  }
  return {"Authorization: Bearer " + token};
}

bool may_download_from(const Server& server, const std::string& origin) {
  if (origin.empty()) return false;
  if (origin == forge::origin_of(server.url)) return true;
  const std::string host = origin.substr(origin.find("://") + 3);
  return glob_match_any(server.download_hosts, host) ||
         (forge::origin_of(server.url) == kGithubPages &&
          glob_match_any({"*.blob.core.windows.net", "*.githubusercontent.com"}, host));
}

// A write is sent on only where its method and body would be kept.
bool is_followed(const HttpRequest& request, int status) {
  return status == 307 || status == 308 ||
         (request.method == "GET" && status >= 301 && status <= 303);
}

bool is_gone(const HttpReply& reply) { return reply.status == 404 || reply.status == 410; }

}  // namespace

Client::Client(Server server, const Cancel& cancel)
    : Client(std::move(server), cancel, forge::curl_transport(kRequestTimeout, cancel)) {}

Client::Client(Server server, Cancel cancel, forge::Transport transport)
    : server_(std::move(server)),
      cancel_(std::move(cancel)),
      transport_(std::move(transport)),
      api_url_(api_url_of(server_)) {}

HttpReply Client::follow(HttpRequest request, bool is_download) const {
  const std::string home = forge::origin_of(api_url_);
  request.url = api_url_ + request.url;
  for (std::string& header : credentials_for(server_)) request.headers.push_back(std::move(header));
  if (server_.kind == Kind::kGithub) {
    request.headers.emplace_back("Accept: application/vnd.github+json");
    request.headers.emplace_back("X-GitHub-Api-Version: 2022-11-28");
  }
  bool has_left = false;
  for (int hops = 0;; ++hops) {
    HttpReply reply = transport_(request);
    reply.redirected = has_left;
    if (!is_followed(request, reply.status) || hops == kMaxRedirects) return reply;
    const std::string from = forge::origin_of(request.url);
    request.url = reply.header("location");
    if (request.url.starts_with('/')) request.url.insert(0, from);
    const std::string to = forge::origin_of(request.url);
    if (to == home) continue;
    if (!is_download) {
      throw input_error("{} redirects to '{}': check its address, and {}", home, to,
                        server_.credential_name);
    }
    if (from.starts_with("https:") && !to.starts_with("https:")) {
      throw input_error("{} sends a download to '{}', which is not encrypted", from, to);
    }
    if (!may_download_from(server_, to)) {
      throw input_error("{} sends a download to '{}', which is not among its download hosts", home,
                        to);
    }
    has_left = true;
    request.headers.clear();  // For good, even if it is sent back.
  }
}

HttpReply Client::exchange(const HttpRequest& request, bool is_download) {
  for (int outages = 0;; ++outages) {
    HttpReply reply = follow(request, is_download);
    if (reply.too_large) return reply;
    // Gitea answers so, for good, when it has no file of a job's log.
    if (request.keep_end && server_.kind == Kind::kGitea && reply.status == 500) return reply;
    if (const auto wait = forge::rate_limit_wait(reply, 0, now())) {
      throw forge::RateLimited(describe(request.url, reply), *wait);
    }
    // A signed address lasts a minute, so where one is refused the next try gets another.
    const HttpReply judged{.status = reply.redirected && reply.status == 403 ? 503 : reply.status,
                           .sent = reply.sent};
    if (!forge::is_outage(judged)) return reply;
    const auto pause = forge::outage_wait(judged, request.method == "GET", outages);
    if (!pause) throw external_error("{}", describe(request.url, reply));
    if (!cancel_.sleep(*pause)) cancel_.check();
  }
}

HttpReply Client::send(const HttpRequest& request) { return exchange(request, false); }

Json Client::parse(const std::string& path, const HttpReply& reply) const {
  if (!reply.ok()) throw refusal(path, reply);
  if (trim(reply.body).starts_with('<')) {
    throw input_error("{} with a web page: check its address, and {}", describe(path, reply),
                      server_.credential_name);
  }
  if (results::has_too_many_values(reply.body)) {
    throw input_error("{} with more than {} values", describe(path, reply),
                      results::kMaxJsonValues);
  }
  try {
    Json value = parse_json(reply.body, "the reply");
    if (!value.is_structured()) throw input_error("the reply is neither an object nor a list");
    return value;
  } catch (const Error& error) {
    throw external_error("{}: {}", describe(path, reply), error.what());
  }
}

Json Client::get(const std::string& path) { return parse(path, send({"GET", path})); }

Json Client::find(const std::string& path) {
  const HttpReply reply = send({.method = "GET", .url = path, .max_bytes = kMaxDownloadBytes});
  return is_gone(reply) ? Json() : parse(path, reply);
}

void Client::for_each(const std::string& path, const std::string& key,
                      const std::function<bool(const Json&)>& visit) {
  std::int64_t seen = 0;
  for (int number = 1; number <= kMaxListPages; ++number) {
    const Json page =
        get(fmt::format("{}{}{}&page={}", path, contains(path, "?") ? '&' : '?',
                        server_.kind == Kind::kGitea ? "limit=50" : "per_page=100", number));
    const Json& items = forge::value_at(page, key);
    if (!items.is_array() && !(items.is_null() && page.contains(key))) {  // Gitea's empty list.
      throw external_error("{}{} answered with no list of {}", api_url_, path, key);
    }
    for (const Json& item : items) {
      if (!visit(item)) return;
    }
    seen += std::ssize(items);
    const std::int64_t total = forge::integer_at(page, "total_count");
    if (items.empty() || (total > 0 && seen >= total)) return;
  }
  throw input_error("{}{} has more than {} pages", api_url_, path, kMaxListPages);
}

std::vector<Json> Client::list(const std::string& path, const std::string& key) {
  std::vector<Json> items;
  for_each(path, key, [&](const Json& item) {
    items.push_back(item);
    return true;
  });
  return items;
}

std::optional<std::string> Client::download(const std::string& path) {
  HttpReply reply = exchange({.method = "GET", .url = path, .max_bytes = kMaxDownloadBytes}, true);
  if (is_gone(reply)) return std::nullopt;
  if (!reply.ok()) throw refusal(path, reply);
  return std::move(reply.body);
}

std::string Client::log_end(const std::string& path) {
  HttpReply reply =
      exchange({.method = "GET", .url = path, .max_bytes = kLogEndBytes, .keep_end = true}, true);
  return reply.ok() ? std::move(reply.body) : std::string();
}

Error Client::refusal(const std::string& path, const HttpReply& reply) const {
  std::string advice;
  if (const std::string needs = reply.header("x-accepted-github-permissions");
      reply.status == 403 && !needs.empty()) {
    advice = fmt::format("; {} needs the permission {}", server_.credential_name, needs);
  } else if (reply.status == 401 || reply.status == 403) {
    advice = fmt::format("; check {}", server_.credential_name);
  } else if (reply.status == 404) {
    advice = fmt::format("; it was deleted, or is private: check {}", server_.credential_name);
  }
  return input_error("{}{}", describe(path, reply), advice);
}

std::string Client::describe(const std::string& path, const HttpReply& reply) const {
  const std::string target = api_url_ + path.substr(0, path.find('?'));
  if (reply.status == 0) return fmt::format("{}: {}", target, reply.failure);
  const std::string message = reply.ok() ? std::string() : forge::error_message(reply.body);
  return fmt::format("{} answered {}{}{}", target, reply.status, message.empty() ? "" : ": ",
                     message);
}

}  // namespace regraft::ci
