// A forge's REST API: credentials, pacing, rate limits, retries, redirects, caching and paging.
// Safe to share between threads, which take turns, as GitHub asks of its clients.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/json.hpp"
#include "forge/http.hpp"

namespace regraft::forge {

inline constexpr int kMaxPages = 1000;

struct RestOptions {
  std::string api_url;
  Transport transport;
  std::vector<std::string> headers{};
  // The bearer token, or nothing. `renew` says that the last one was refused. Thread-safe.
  std::function<std::string(bool renew)> token{};
  std::string credential_name{};  // Where the token comes from, for errors.
  Duration write_interval{};
  Duration patience{};  // The longest rate limit that is waited for.
  Cancel cancel{};
};

struct Call {
  std::string method;
  std::string path;  // From the API's root, with its query.
  std::string body{};
  bool repeatable = true;  // Arriving twice does no harm.
  std::string token{};     // In place of the usual one.
};

struct Paging {
  // 0: a Link header names each next page. Else pages are numbered, nothing says how many there
  // are, and this many empty ones in a row are taken for the end.
  int empty_pages_at_end = 0;
};

class Rest {
 public:
  explicit Rest(RestOptions options) : options_(std::move(options)) {}

  // The final reply, whatever its status. Outages, rate limits and refused credentials throw.
  [[nodiscard]] HttpReply send(const Call& call);
  // The JSON of a successful reply; any other is thrown as `refusal`.
  Json call(const Call& call);
  // The same for a GET, but null where there is no such thing.
  [[nodiscard]] Json find(const std::string& path);
  // Hands over the items of every page until `visit` returns false. `path` must have a query.
  void for_each(const std::string& path, const std::function<bool(const Json&)>& visit,
                Paging paging = {});
  [[nodiscard]] std::vector<Json> list(const std::string& path, Paging paging = {});

  // The JSON of a reply that `send` gave, as `call` reads it.
  [[nodiscard]] Json parse_reply(const Call& call, const HttpReply& reply) const;
  [[nodiscard]] Error refusal(const Call& call, const HttpReply& reply) const;
  [[nodiscard]] std::string token(bool renew = false) const;

 private:
  using Instant = std::chrono::steady_clock::time_point;

  [[nodiscard]] HttpReply send_once(const Call& call, bool renew_token);
  [[nodiscard]] HttpReply follow_redirects(HttpRequest request) const;
  [[nodiscard]] HttpReply through_cache(const std::string& path, HttpReply reply);
  [[nodiscard]] std::string describe(const Call& call, const HttpReply& reply) const;
  void wait_for_turn(const Call& call);

  RestOptions options_;
  std::mutex mutex_;
  Instant limited_until_{};
  Instant next_write_{};
  int strikes_ = 0;
  std::map<std::string, HttpReply> cache_;  // By path. A 304 does not count against the limit.
  std::size_t cached_bytes_ = 0;
};

}  // namespace regraft::forge
