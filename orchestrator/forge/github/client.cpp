#include <nlohmann/json.hpp>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "forge/github/app.hpp"
#include "forge/github/github.hpp"
#include "forge/replies.hpp"
#include "forge/rest_forge.hpp"
#include "forge/url.hpp"

namespace regraft::forge::github {
namespace {

constexpr std::int64_t kMaxListedCommits = 250;
constexpr std::size_t kMaxSummaryBytes = 65535;
constexpr std::size_t kMaxKeyBytes = std::size_t{64} << 10U;

// `neutral` would satisfy a required check, so an undecided run must not be given it.
std::string_view check_conclusion(const CommitStatus& status) {
  if (status.state == CommitStatus::State::kSuccess) return "success";
  const bool can_ask_for_action =
      status.state == CommitStatus::State::kError && !status.url.empty();
  return can_ask_for_action ? "action_required" : "failure";
}

Json check_run_body(const CommitStatus& status) {
  const std::string& summary = status.details.empty() ? status.description : status.details;
  Json body = {
      {"name", status.context},
      {"status", "in_progress"},
      {"output",
       {{"title", status.description}, {"summary", truncate_utf8(summary, kMaxSummaryBytes)}}}};
  if (!status.url.empty()) body["details_url"] = status.url;
  if (status.state != CommitStatus::State::kPending) {
    body["status"] = "completed";
    body["conclusion"] = check_conclusion(status);
  }
  return body;
}

class Client final : public RestForge {
 public:
  Client(std::string name, RestOptions options, std::shared_ptr<App> app)
      : RestForge(std::move(name), std::move(options)), app_(std::move(app)) {}

  std::string token(GitAccess access) override {
    return app_ && access == GitAccess::kCheckOut ? app_->read_token() : rest().token();
  }

  std::optional<PullRequest> pull_request(Number number) override {
    return with_merge_commit(RestForge::pull_request(number));
  }

  std::vector<PullCommit> commits_of(Number number) override {
    const std::string pull = path(fmt::format("/pulls/{}", number));
    const std::int64_t count = integer_at(rest().call({"GET", pull}), "commits");
    if (count > kMaxListedCommits) {
      throw TooManyCommits(fmt::format(
          "pull request #{} has {} commits and GitHub lists only {}; name them as a range", number,
          count, kMaxListedCommits));
    }
    std::vector<PullCommit> commits = read_commits(rest().list(pull + "/commits?per_page=100"));
    if (std::ssize(commits) < count) {
      throw external_error("GitHub listed {} of the {} commits of #{}", commits.size(), count,
                           number);
    }
    return commits;
  }

  std::optional<PullRequest> pull_request_that_landed(const CommitId& commit) override {
    std::optional<PullRequest> rebased;  // Only its last commit is its merge commit.
    for (const Json& item : rest().list(path("/commits/" + commit + "/pulls?per_page=100"))) {
      auto pull = with_merge_commit(read_pull_request(item, name()));
      if (pull->merge_commit == commit) return pull;
      if (pull->state == PullRequest::State::kMerged &&
          (!rebased || pull->closed_at < rebased->closed_at)) {
        rebased = std::move(pull);
      }
    }
    return rebased;
  }

  std::optional<PullRequest> find_open_pull_request(const std::string& head_branch,
                                                    const std::string& base_branch) override {
    const std::string today = repository().name;  // The filter follows no transfer.
    const std::string head = today.substr(0, today.find('/')) + ":" + head_branch;
    return first_between(fmt::format("/pulls?state=open&per_page=100&head={}&base={}",
                                     percent_encode(head), percent_encode(base_branch)),
                         head_branch, base_branch);
  }

  std::vector<PullRequest> pull_requests_updated_since(UnixTime time) override {
    return newest_until("/pulls?state=all&sort=updated&direction=desc&per_page=50", time);
  }

  std::optional<Labelling> labelling(Number number, const std::string& label) override {
    std::optional<Labelling> last;
    for (const Json& event : events(number)) {
      if (text_at(event, "event") == "labeled" && text_at(event, "label.name") == label) {
        last = {text_at(event, "actor.login"), time_at(event, "created_at")};
      }
    }
    return last;
  }

  std::vector<Comment> comments(Number number) override {
    return comments_at(fmt::format("/issues/{}/comments?per_page=100", number));
  }

  std::vector<Issue> issues_updated_since(UnixTime time) override {
    return issues_at("/issues?state=all&per_page=100&since=" + percent_encode(format_time(time)));
  }

  std::vector<Comment> comments_since(UnixTime time) override {
    return comments_at("/issues/comments?per_page=100&since=" + percent_encode(format_time(time)));
  }

  [[nodiscard]] std::optional<MergeGroup> merge_group_at(const std::string& branch,
                                                         const CommitId& tip) const override {
    return github::merge_group_at(branch, tip);
  }

  void set_status(const CommitId& commit, const CommitStatus& status) override {
    app_ ? set_check_run(commit, status) : RestForge::set_status(commit, status);
  }

  std::vector<Number> open_pull_requests_into(const std::string& branch) override {
    return numbers_into("/pulls?state=open&per_page=100&base=", branch);
  }

  // Somebody who is only invited is `pending`.
  bool is_team_member(const std::string& org, const std::string& team,
                      const std::string& user) override {
    const std::string membership =
        fmt::format("/orgs/{}/teams/{}/memberships/{}", percent_encode(org), percent_encode(team),
                    percent_encode(user));
    return text_at(rest().find(membership), "state") == "active";
  }

  std::vector<Review> reviews(Number number) override { return reviews_of(number); }

  std::optional<std::string> merge(Number number, const CommitId& head,
                                   MergeMethod method) override {
    const std::string pull = path(fmt::format("/pulls/{}", number));
    // An account that may bypass the protections would do so without being asked.
    const std::string state = text_at(rest().call({"GET", pull}), "mergeable_state");
    if (state == "blocked") return "The branch's protections are not met";
    if (state == "behind") return "The branch's protections want it to be up to date";
    if (state == "unknown") return "GitHub is still working out whether it can be merged";
    const Json body = {{"sha", head.hex()},
                       {"merge_method", kMergeMethodNames.at(static_cast<std::size_t>(method))}};
    return ask_to_merge({"PUT", pull + "/merge", dump_json(body), false});
  }

 private:
  std::vector<std::string> lacking(const Json& repository, const Headers& headers) override {
    std::vector<std::string> names;
    if (app_) {
      for (const std::string name :
           {"contents", "pull_requests", "issues", "checks", "workflows"}) {
        if (!app_->may_write(name)) names.push_back(name + ": write");
      }
      return names;
    }
    if (!flag_at(repository, "permissions.push")) names.emplace_back("write access");
    // Only a classic token has scopes.
    const std::string scopes = header_of(headers, "x-oauth-scopes");
    if (!scopes.empty() && !contains(scopes, "workflow"))
      names.emplace_back("the scope `workflow`");
    return names;
  }

  std::string ask_login() override {
    if (app_) return app_->login();
    const Call call{"GET", "/user"};
    const HttpReply reply = rest().send(call);
    if (reply.status == 403) return "github-actions[bot]";  // A workflow's token has no user.
    if (!reply.ok()) throw rest().refusal(call, reply);
    return text_at(parse_json(reply.body, "GitHub's reply"), "login");
  }

  // The automatic change follows the merge of the branch that it was stacked on.
  UnixTime retargeted_at(Number number) override {
    UnixTime last = 0;
    for (const Json& event :
         rest().list(path(fmt::format("/issues/{}/timeline?per_page=100", number)))) {
      const std::string kind = text_at(event, "event");
      if (kind == "base_ref_changed" || kind == "automatic_base_change_succeeded") {
        last = time_at(event, "created_at");
      }
    }
    return last;
  }

  std::vector<Json> events(Number number) {
    return rest().list(path(fmt::format("/issues/{}/events?per_page=100", number)));
  }

  // Later versions of the API leave `merge_commit_sha` out; the `merged` event still has it.
  std::optional<PullRequest> with_merge_commit(std::optional<PullRequest> pull) {
    if (!pull || pull->state != PullRequest::State::kMerged || !pull->merge_commit.empty()) {
      return pull;
    }
    for (const Json& event : events(pull->number)) {
      if (text_at(event, "event") == "merged") pull->merge_commit = commit_at(event, "commit_id");
    }
    return pull;
  }

  // Updates our latest check run of that name. A completed one cannot be started again.
  void set_check_run(const CommitId& commit, const CommitStatus& status) {
    const Json reply = rest().call(
        {"GET", path(fmt::format("/commits/{}/check-runs?filter=latest&check_name={}&app_id={}",
                                 commit, percent_encode(status.context), app_->id()))});
    Json body = check_run_body(status);
    for (const Json& run : value_at(reply, "check_runs")) {
      if (status.state == CommitStatus::State::kPending && text_at(run, "status") == "completed")
        continue;
      rest().call(
          {"PATCH", path(fmt::format("/check-runs/{}", integer_at(run, "id"))), dump_json(body)});
      return;
    }
    body["head_sha"] = commit;
    rest().call({"POST", path("/check-runs"), dump_json(body), false});
  }

  std::shared_ptr<App> app_;  // Null for a plain token.
};

RestOptions api_options(const config::SiteRepo& repo, const Connection& connection) {
  RestOptions options = rest_options(repo, connection);
  options.headers = {"Accept: application/vnd.github+json", "X-GitHub-Api-Version: 2022-11-28"};
  options.write_interval = repo.write_interval.value_or(std::chrono::seconds(1));
  if (!repo.app_id.empty()) options.credential_name = "GitHub App " + repo.app_id;
  return options;
}

}  // namespace

std::unique_ptr<Forge> make_client(std::string name, RestOptions options) {
  return std::make_unique<Client>(std::move(name), std::move(options), nullptr);
}

std::unique_ptr<Forge> connect(const config::SiteRepo& repo, const Connection& connection) {
  RestOptions options = api_options(repo, connection);
  if (repo.app_id.empty()) return make_client(repo.name, std::move(options));
  const auto app = std::make_shared<App>(
      api_options(repo, connection), repo.app_id,
      decode_text(read_file(repo.app_key_file, kMaxKeyBytes), repo.app_key_file), repo.name);
  options.token = [app](bool renew) { return app->token(renew); };
  return std::make_unique<Client>(repo.name, std::move(options), app);
}

std::optional<std::string> find_api(const std::string& root, const Transport& transport) {
  std::string api = root + "/api/v3";
  if (transport({"GET", api + "/meta"}).header("x-github-request-id").empty()) return std::nullopt;
  return api;
}

std::string token_variable() {
  const bool only_gh = !environment_variable("GITHUB_TOKEN") && environment_variable("GH_TOKEN");
  return only_gh ? "GH_TOKEN" : "GITHUB_TOKEN";
}

}  // namespace regraft::forge::github
