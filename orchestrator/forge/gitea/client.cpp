#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/json.hpp"
#include "base/text.hpp"
#include "forge/gitea/gitea.hpp"
#include "forge/replies.hpp"
#include "forge/rest_forge.hpp"
#include "forge/url.hpp"

namespace regraft::forge::gitea {
namespace {

// As many as this in a row are taken for the end of a timeline.
constexpr int kEmptyPagesAtEnd = 20;

std::string member_path(const Json& team, const std::string& user) {
  return fmt::format("/teams/{}/members/{}", integer_at(team, "id"), percent_encode(user));
}

class Client final : public RestForge {
 public:
  using RestForge::RestForge;

  bool has_draft_flag() const override { return false; }
  bool has_check_runs() const override { return false; }
  std::string_view longest_page() const override { return "limit=50"; }

  // Gitea's own answer leaves out what a team may do to the code alone.
  Permission permission(const std::string& user) override {
    const Permission own = RestForge::permission(user);
    return own < Permission::kWrite && !user.empty() && writes_through_team(user)
               ? Permission::kWrite
               : own;
  }

  std::vector<PullCommit> commits_of(Number number) override {
    return read_commits(rest().list(
        path(fmt::format("/pulls/{}/commits?limit=50&verification=false&files=false", number))));
  }

  std::optional<PullRequest> pull_request_that_landed(const CommitId& commit) override {
    const Json pull = rest().find(path("/commits/" + commit + "/pull"));
    if (pull.is_null()) return std::nullopt;
    return read_pull_request(pull, name());
  }

  std::optional<PullRequest> find_open_pull_request(const std::string& head_branch,
                                                    const std::string& base_branch) override {
    return first_between("/pulls?state=open&limit=50&base_branch=" + percent_encode(base_branch),
                         head_branch, base_branch);
  }

  std::vector<PullRequest> pull_requests_updated_since(UnixTime time) override {
    return newest_until("/pulls?state=all&sort=recentupdate&limit=20", time);
  }

  std::optional<Labelling> labelling(Number number, const std::string& label) override {
    std::optional<Labelling> last;
    for (const Json& event : timeline(number)) {
      const bool added = text_at(event, "type") == "label" && text_at(event, "body") == "1";
      if (added && text_at(event, "label.name") == label) {
        last = {text_at(event, "user.login"), time_at(event, "created_at")};
      }
    }
    return last;
  }

  // This list comes whole.
  std::vector<Comment> comments(Number number) override {
    return comments_at(fmt::format("/issues/{}/comments?limit=50", number));
  }

  std::vector<Issue> issues_updated_since(UnixTime time) override {
    return issues_at("/issues?state=all&type=issues&limit=50&since=" +
                     percent_encode(format_time(time)));
  }

  std::vector<Comment> comments_since(UnixTime time) override {
    return comments_at("/issues/comments?limit=50&since=" + percent_encode(format_time(time)),
                       {.empty_pages_at_end = 1});
  }

  std::vector<Number> open_pull_requests_into(const std::string& branch) override {
    return numbers_into("/pulls?state=open&limit=50&base_branch=", branch);
  }

  bool is_team_member(const std::string& org, const std::string& team,
                      const std::string& user) override {
    const std::string teams = fmt::format("/orgs/{}/teams?limit=50", percent_encode(org));
    for (const Json& each : rest().list(teams, {.empty_pages_at_end = 1})) {
      if (to_lower(text_at(each, "name")) != to_lower(team)) continue;
      return !rest().find(member_path(each, user)).is_null();
    }
    return false;
  }

  // Other people's unsent reviews are dropped once the pages are cut, so a page can be empty.
  std::vector<Review> reviews(Number number) override {
    return reviews_of(number, {.empty_pages_at_end = 2});
  }

  // Without `force_merge`, the protections hold for an administrator too.
  std::optional<std::string> merge(Number number, const CommitId& head,
                                   MergeMethod method) override {
    const Json body = {{"Do", kMergeMethodNames.at(static_cast<std::size_t>(method))},
                       {"head_commit_id", head.hex()}};
    return ask_to_merge(
        {"POST", path(fmt::format("/pulls/{}/merge", number)), dump_json(body), false});
  }

 private:
  // Only the teams that we are in show us their members, and a user's repository has no teams.
  bool writes_through_team(const std::string& user) {
    const HttpReply teams = rest().send({"GET", path("/teams")});
    if (!teams.ok()) return false;
    return std::ranges::any_of(parse_json(teams.body, "the forge's teams"), [&](const Json& team) {
      const Json& units = value_at(team, "units_map");
      return units.is_object() && units.value("repo.code", Json()) == "write" &&
             rest().send({"GET", member_path(team, user)}).ok();
    });
  }

  std::vector<std::string> lacking(const Json& repository, const Headers& /*headers*/) override {
    if (flag_at(repository, "permissions.admin")) return {};
    return {"admin access, without which Gitea will not say who may write"};
  }

  UnixTime retargeted_at(Number number) override {
    UnixTime last = 0;
    for (const Json& event : timeline(number)) {
      if (text_at(event, "type") == "change_target_branch") last = time_at(event, "created_at");
    }
    return last;
  }

  // Gitea cuts the pages first, and then drops review comments and mentions from repositories that
  // we cannot see. So any page can be empty, and its count of the whole is no help.
  std::vector<Json> timeline(Number number) {
    const std::string list = path(fmt::format("/issues/{}/timeline?limit=", number));
    // Gitea 1.25 gives all of it, whatever the limit, unless a page is named.
    const Json whole = rest().call({"GET", list + "1"});
    if (whole.is_array() && whole.size() > 1) return whole;
    return rest().list(list + "50", {kEmptyPagesAtEnd});
  }
};

}  // namespace

std::unique_ptr<Forge> make_client(std::string name, RestOptions options) {
  return std::make_unique<Client>(std::move(name), std::move(options));
}

std::unique_ptr<Forge> connect(const config::SiteRepo& repo, const Connection& connection) {
  return make_client(repo.name, rest_options(repo, connection));
}

std::optional<std::string> find_api(const std::string& root, const Transport& transport) {
  std::string api = root + "/api/v1";
  const HttpReply reply = transport({"GET", api + "/version"});
  const bool wants_sign_in = reply.status == 403 && contains(reply.body, "Only signed in user");
  if ((reply.ok() && reply.body.starts_with(R"({"version")")) || wants_sign_in) return api;
  return std::nullopt;
}

std::string token_variable() { return "GITEA_TOKEN"; }

}  // namespace regraft::forge::gitea
