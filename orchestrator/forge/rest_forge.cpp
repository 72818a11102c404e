#include "forge/rest_forge.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "forge/replies.hpp"
#include "forge/url.hpp"

namespace regraft::forge {
namespace {

constexpr std::size_t kMaxDescriptionBytes = 140;
constexpr std::array kStatusWords = {"pending", "success", "failure", "error"};

}  // namespace

RestOptions rest_options(const config::SiteRepo& repo, const Connection& connection) {
  return {.api_url = repo.api_url,
          .transport = curl_transport(repo.api_timeout, connection.cancel),
          .headers = {"Accept: application/json"},
          .token = [token = connection.token](bool /*renew*/) { return token; },
          .credential_name = repo.token_env,
          .write_interval = repo.write_interval.value_or(Duration::zero()),
          .patience = connection.patience,
          .cancel = connection.cancel};
}

std::string RestForge::path(std::string_view tail) const {
  return fmt::format("/repos/{}{}", name_, tail);
}

RepositoryInfo RestForge::repository() {
  const Call call{"GET", path("")};
  const HttpReply reply = rest_.send(call);
  const Json repository = rest_.parse_reply(call, reply);
  id_ = integer_at(repository, "id");
  const std::string today = text_at(repository, "full_name");
  return {today.empty() ? name_ : today, text_at(repository, "default_branch"),
          lacking(repository, reply.headers)};
}

std::string RestForge::login() {
  const std::scoped_lock lock(login_mutex_);
  if (login_.empty()) login_ = ask_login();
  return login_;
}

std::string RestForge::ask_login() { return text_at(rest_.call({"GET", "/user"}), "login"); }

Permission RestForge::permission(const std::string& user) {
  if (user.empty()) return Permission::kNone;  // A deleted account.
  const std::string word = text_at(
      rest_.find(path("/collaborators/" + percent_encode(user) + "/permission")), "permission");
  if (word == "admin" || word == "owner") return Permission::kAdmin;
  if (word == "write") return Permission::kWrite;
  return word == "read" ? Permission::kRead : Permission::kNone;
}

std::optional<PullRequest> RestForge::pull_request(Number number) {
  const Json pull = rest_.find(path(fmt::format("/pulls/{}", number)));
  if (pull.is_null()) return std::nullopt;
  return read_pull_request(pull, name_);
}

std::optional<PullRequest> RestForge::first_between(const std::string& tail,
                                                    const std::string& head_branch,
                                                    const std::string& base_branch) {
  std::optional<PullRequest> found;
  rest_.for_each(path(tail), [&](const Json& item) {
    PullRequest pull = read_pull_request(item, name_);
    // Anybody can open one from a fork's branch of the same name.
    if (pull.head_repo == name_ && pull.head_branch == head_branch &&
        pull.base_branch == base_branch) {
      found = std::move(pull);
    }
    return !found;
  });
  return found;
}

std::vector<PullRequest> RestForge::newest_until(const std::string& tail, UnixTime time) {
  std::vector<PullRequest> pulls;
  rest_.for_each(path(tail), [&](const Json& item) {
    if (time_at(item, "updated_at") < time) return false;
    pulls.push_back(read_pull_request(item, name_));
    return true;
  });
  return pulls;
}

std::vector<Comment> RestForge::comments_at(const std::string& tail, Paging paging) {
  std::vector<Comment> found;
  const auto keep = [&](const Json& item) {
    found.push_back(read_comment(item));
    return true;
  };
  rest_.for_each(path(tail), keep, paging);
  return found;
}

// Only the list of issues can be filtered. Each forge ignores the other's parameters, and Gitea
// also a label that it does not know, so the items are checked here.
std::vector<Number> RestForge::pull_requests_with(const std::string& label,
                                                  const std::string& milestone) {
  const std::string all = "?state=all&per_page=100&limit=50";
  std::string query = all;
  if (!label.empty() && !contains(label, ",")) query += "&labels=" + percent_encode(label);
  if (!milestone.empty()) {
    const std::vector<Json> known = rest_.list(path("/milestones" + all));
    const auto named = std::ranges::find(known, milestone,
                                         [](const Json& item) { return text_at(item, "title"); });
    if (named == known.end()) throw input_error("{} has no milestone \"{}\"", name_, milestone);
    query += fmt::format("&milestone={}&milestones={}", integer_at(*named, "number"),
                         percent_encode(milestone));
  }
  std::vector<Number> numbers;
  rest_.for_each(path("/issues" + query), [&](const Json& item) {
    const auto is_wanted = [&](const Json& put) {
      return to_lower(text_at(put, "name")) == to_lower(label);
    };
    const Json& labels = value_at(item, "labels");
    if (!value_at(item, "pull_request").is_null() &&
        (label.empty() || std::any_of(labels.begin(), labels.end(), is_wanted)) &&
        (milestone.empty() || text_at(item, "milestone.title") == milestone)) {
      numbers.push_back(integer_at(item, "number"));
    }
    return true;
  });
  return numbers;
}

PullRequest RestForge::create_pull_request(const NewPullRequest& request) {
  Json body = {{"title", request.title},
               {"body", request.body},
               {"head", request.head_branch},
               {"base", request.base_branch}};
  const auto post = [this](const Json& json) {
    return read_pull_request(rest_.call({"POST", path("/pulls"), dump_json(json), false}), name_);
  };
  if (!request.is_draft) return post(body);
  if (has_draft_flag()) {
    Json draft = body;
    draft["draft"] = true;
    try {
      return post(draft);
    } catch (const Error& error) {  // Some plans have no drafts in private repositories.
      if (!contains(error.what(), "Draft pull requests are not supported")) throw;
    }
  }
  constexpr std::size_t kMaxTitleBytes = 250;
  body["title"] = fmt::format("WIP: {}", truncate_utf8(request.title, kMaxTitleBytes));
  return post(body);
}

std::int64_t RestForge::create_comment(Number number, const std::string& body) {
  const Call call{"POST", path(fmt::format("/issues/{}/comments", number)),
                  dump_json({{"body", body}}), false};
  return integer_at(rest_.call(call), "id");
}

bool RestForge::edit_comment(std::int64_t id, const std::string& body) {
  const Call call{"PATCH", path(fmt::format("/issues/comments/{}", id)),
                  dump_json({{"body", body}})};
  const HttpReply reply = rest_.send(call);
  if (!reply.ok() && reply.status != 404) throw rest_.refusal(call, reply);
  return reply.ok();
}

std::vector<Issue> RestForge::issues_at(const std::string& tail) {
  std::vector<Issue> found;
  rest_.for_each(path(tail), [&](const Json& item) {
    found.push_back({integer_at(item, "number"), text_at(item, "title"), text_at(item, "body"),
                     text_at(item, "state") == "open", text_at(item, "user.login")});
    return true;
  });
  return found;
}

Number RestForge::create_issue(const Issue& issue) {
  const Call call{"POST", path("/issues"),
                  dump_json({{"title", issue.title}, {"body", issue.body}}), false};
  const Number number = integer_at(rest_.call(call), "number");
  if (number <= 0) throw external_error("the forge gave the new issue no number");
  return number;
}

bool RestForge::edit_issue(const Issue& issue) {
  const Call call{"PATCH", path(fmt::format("/issues/{}", issue.number)),
                  dump_json({{"body", issue.body}, {"state", issue.is_open ? "open" : "closed"}})};
  const HttpReply reply = rest_.send(call);
  if (!reply.ok() && reply.status != 404 && reply.status != 410) throw rest_.refusal(call, reply);
  return reply.ok();
}

void RestForge::close_pull_request(Number number) {
  rest_.call({"PATCH", path(fmt::format("/pulls/{}", number)), dump_json({{"state", "closed"}})});
}

void RestForge::add_labels(Number number, const std::vector<std::string>& labels) {
  rest_.call(
      {"POST", path(fmt::format("/issues/{}/labels", number)), dump_json({{"labels", labels}})});
}

void RestForge::set_status(const CommitId& commit, const CommitStatus& status) {
  Json body = {{"context", status.context},
               {"state", kStatusWords.at(static_cast<std::size_t>(status.state))},
               {"description", truncate_utf8(status.description, kMaxDescriptionBytes)}};
  if (!status.url.empty()) body["target_url"] = status.url;
  rest_.call({"POST", path("/statuses/" + commit), dump_json(body)});
}

}  // namespace regraft::forge
