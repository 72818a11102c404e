// The decisions that need no server. tests/end_to_end has the conversations.

#include <deque>
#include <nlohmann/json.hpp>

#include "forge/gitea/gitea.hpp"
#include "forge/github/github.hpp"
#include "forge/replies.hpp"
#include "forge/retry.hpp"
#include "forge/url.hpp"
#include "support/errors.hpp"

namespace regraft::forge {
namespace {

using std::chrono::seconds;

// Answers in order, and keeps what it was asked.
struct Script {
  std::deque<HttpReply> replies;
  std::vector<HttpRequest> requests{};

  RestOptions options() {
    const auto answer = [this](const HttpRequest& request) {
      requests.push_back(request);
      const HttpReply reply = replies.at(0);
      replies.pop_front();
      return reply;
    };
    return {.api_url = "https://forge.test/api",
            .transport = answer,
            .token = [](bool /*renew*/) { return "token"; },
            .credential_name = "THE_TOKEN"};
  }
};

HttpReply replied(int status, std::string body, std::map<std::string, std::string> headers = {}) {
  return {.status = status, .headers = std::move(headers), .body = std::move(body)};
}

TEST(RemoteUrl, EveryWayOfWritingOneNamesTheSameRepository) {
  for (const char* url : {"https://example.com/a/b.js", "https://me:pass@Example.com/a/b.js.git/",
                          "git@example.com:a/b.js.git", "ssh://git@example.com:2222/a/b.js"}) {
    const auto remote = parse_remote_url(url);
    ASSERT_TRUE(remote) << url;
    EXPECT_EQ(remote->root + " " + remote->name, "https://example.com a/b.js") << url;
  }
  EXPECT_EQ(parse_remote_url("http://[::1]:3000/git/a/b.git")->root, "http://[::1]:3000/git");
  EXPECT_EQ(parse_remote_url("/srv/a/b.git")->host, "");
  EXPECT_FALSE(parse_remote_url("https://example.com/a/.."));
  EXPECT_FALSE(parse_remote_url("https://example.com/alone"));
}

TEST(RemoteUrl, IsOnTheServerOfAnApi) {
  const auto is_on = [](const char* url, const char* api) {
    return is_on_server(parse_remote_url(url).value(), api);
  };
  EXPECT_TRUE(is_on("https://hub.test/a/b", "https://api.hub.test"));
  EXPECT_TRUE(is_on("git@Hub.test:a/b", "https://hub.test:8443/api/v3"));
  EXPECT_FALSE(is_on("https://hub.test:3000/a/b", "https://hub.test/api/v3"));
  EXPECT_FALSE(is_on("git@other.test:a/b", "https://api.hub.test"));
  EXPECT_FALSE(is_on("/srv/a/b", ""));
}

TEST(Timestamps, HonourTheOffset) {
  EXPECT_EQ(parse_timestamp("1970-01-02T00:00:00Z"), 86400);
  EXPECT_EQ(parse_timestamp("1970-01-02T05:30:00+05:30"), 86400);
  EXPECT_EQ(parse_timestamp("1970-01-01T16:00:00.5-08:00"), 86400);
  EXPECT_EQ(parse_timestamp("yesterday"), std::nullopt);
}

TEST(RateLimits, RetryAfterThenTheResetThenAMinuteThatDoubles) {
  const std::string secondary = R"({"message": "You have exceeded a secondary rate limit"})";
  const std::map<std::string, std::string> spent = {{"x-ratelimit-remaining", "0"},
                                                    {"x-ratelimit-reset", "1500"}};
  EXPECT_EQ(rate_limit_wait(replied(403, secondary, {{"retry-after", "7"}}), 3, 1000), seconds(7));
  EXPECT_EQ(rate_limit_wait(replied(403, "", spent), 0, 1000), seconds(500));
  EXPECT_EQ(rate_limit_wait(replied(403, secondary), 0, 1000), seconds(60));
  EXPECT_EQ(rate_limit_wait(replied(429, ""), 2, 1000), seconds(240));
  EXPECT_EQ(rate_limit_wait(replied(403, R"({"message": "Resource not accessible"})"), 0, 0),
            std::nullopt);
  EXPECT_EQ(rate_limit_wait(replied(200, "", spent), 0, 0), std::nullopt);
}

// cli/cli#4801 and octokit/plugin-throttling.js#775
TEST(RateLimits, SomeFailedValidationsAreLimits) {
  const auto wait_after = [](const Json& error, Headers headers = {}) {
    const Json body = {{"message", "Validation Failed"}, {"errors", Json::array({error})}};
    return rate_limit_wait(replied(422, dump_json(body), std::move(headers)), 1, 0);
  };
  EXPECT_EQ(wait_after({{"code", "custom"}, {"message", "was submitted too quickly"}}),
            seconds(120));
  EXPECT_EQ(wait_after("was submitted too quickly"), seconds(120));
  EXPECT_EQ(wait_after({{"code", "abuse"}, {"message", "No"}}, {{"retry-after", "7"}}), seconds(7));
  EXPECT_FALSE(wait_after({{"message", "No commits between main and fix-rate limit-abuse"}},
                          {{"x-ratelimit-remaining", "0"}, {"x-ratelimit-reset", "9"}}));
}

TEST(RateLimits, AReadThatWorksDoesNotEndARunOfThem) {
  Script script{{replied(429, "", {{"retry-after", "1"}}), replied(200, "{}"), replied(429, "")}};
  RestOptions options = script.options();
  options.patience = seconds(1);
  Rest rest(options);
  rest.call({"GET", "/a"});
  try {
    rest.call({"POST", "/a"});
    FAIL();
  } catch (const RateLimited& limit) {
    EXPECT_GT(limit.wait(), seconds(60));
  }
}

TEST(Outages, AWriteThatMayHaveArrivedIsNotRepeated) {
  EXPECT_FALSE(outage_wait(replied(502, ""), false, 0));
  EXPECT_FALSE(outage_wait({.failure = "timed out"}, false, 0));
  EXPECT_TRUE(outage_wait({.failure = "refused", .sent = false}, false, 0));
  EXPECT_LT(outage_wait(replied(502, ""), true, 0), outage_wait(replied(502, ""), true, 2));
  EXPECT_FALSE(outage_wait(replied(502, ""), true, 3));
}

TEST(Rest, TheTokenStaysOnItsHost) {
  Script script{
      {replied(301, "", {{"location", "https://forge.test/api/moved?a=1"}}),
       replied(
           200, "[1]",
           {{"link",
             R"(<https://other.test/x?page=9>; rel="last", <https://other.test/x?page=2>; rel="next")"}}),
       replied(200, "[2]"), replied(307, "", {{"location", "https://forge.test@other.test/"}})}};
  Rest rest(script.options());
  EXPECT_EQ(rest.list("/things?a=1").size(), 2U);
  EXPECT_EQ(script.requests.back().url, "https://forge.test/api/things?page=2");
  EXPECT_TRUE(refused([&] { return rest.find("/thing"); }, "redirects to 'https://other.test'"));
  EXPECT_EQ(script.requests.size(), 4U);
}

TEST(Rest, AnUnchangedObjectComesFromTheCache) {
  Script script{{replied(200, R"({"a": 1})", {{"etag", "\"x\""}}), replied(304, "")}};
  Rest rest(script.options());
  const Json first = rest.find("/thing");
  EXPECT_EQ(rest.find("/thing"), first);
  EXPECT_EQ(script.requests.back().headers.back(), "If-None-Match: \"x\"");
}

TEST(Rest, WritesAreSpacedOut) {
  Script script{{replied(201, ""), replied(201, "")}};
  RestOptions options = script.options();
  options.write_interval = Duration(50);
  Rest rest(options);
  const Stopwatch watch;
  rest.call({"POST", "/a"});
  rest.call({"POST", "/b"});
  EXPECT_GE(watch.elapsed(), Duration(50));
}

TEST(Rest, ARefusalNamesThePermission) {
  Script script{
      {replied(403, R"({"message": "No"})", {{"x-accepted-github-permissions", "checks=write"}})}};
  EXPECT_TRUE(refused([&] { return Rest(script.options()).call({"POST", "/a"}); },
                      "answered 403: No; THE_TOKEN needs the permission checks=write"));
}

// sorenlouv/backport#502
TEST(Github, ThePullRequestThatLandedACommitIsNotAnOpenOneThatContainsIt) {
  const CommitId commit(std::string(40, 'a'));
  const Json open = {{"number", 7}, {"state", "open"}, {"merge_commit_sha", commit}};
  const Json later = {
      {"number", 8}, {"merged_at", "x"}, {"merge_commit_sha", std::string(40, 'b')}};
  const Json landed = {{"number", 3}, {"merged_at", "x"}, {"merge_commit_sha", commit}};
  Script script{{replied(200, dump_json({open, later, landed})),
                 replied(200, dump_json(Json::array({open})))}};
  const auto client = github::make_client("a/b", script.options());
  EXPECT_EQ(client->pull_request_that_landed(commit)->number, 3);
  EXPECT_FALSE(client->pull_request_that_landed(commit));
}

// As a Gitea answers that pages the timeline even when no page is named.
TEST(Gitea, AnEmptyPageDoesNotEndATimeline) {
  const auto labelled_by = [](const char* user) {
    const Json event = {
        {"type", "label"}, {"body", "1"}, {"label", {{"name", "x"}}}, {"user", {{"login", user}}}};
    return replied(200, dump_json(Json::array({event})));
  };
  Script script{{labelled_by("ann"), labelled_by("ann"), replied(200, "null"), replied(200, "[]"),
                 labelled_by("bob")}};
  script.replies.resize(25, replied(200, "null"));
  EXPECT_EQ(gitea::make_client("a/b", script.options())->labelling(1, "x")->user, "bob");
}

TEST(Gitea, AForksBranchOfTheSameNameIsNotAdopted) {
  const auto from = [](int number, const char* repo) {
    return Json{{"number", number},
                {"head", {{"ref", "x"}, {"repo", {{"full_name", repo}}}}},
                {"base", {{"ref", "rel"}, {"repo", {{"full_name", "a/b"}}}}}};
  };
  Script script{{replied(200, dump_json({from(1, "stranger/b"), from(2, "a/b")}))}};
  EXPECT_EQ(gitea::make_client("a/b", script.options())->find_open_pull_request("x", "rel")->number,
            2);
}

}  // namespace
}  // namespace regraft::forge
