// The part of RestForge that takes a pull request through its review to its merge.
#include <nlohmann/json.hpp>

#include "forge/replies.hpp"
#include "forge/rest_forge.hpp"
#include "forge/url.hpp"

namespace regraft::forge {

bool RestForge::has_branch(const std::string& branch) {
  return text_at(rest_.find(path("/branches/" + percent_encode(branch))), "name") == branch;
}

void RestForge::assign(Number number, const std::string& user) {
  rest_.call({"PATCH", path(fmt::format("/issues/{}", number)),
              dump_json({{"assignees", Json::array({user})}})});
}

void RestForge::request_review(Number number, const std::string& reviewer) {
  const std::size_t slash = reviewer.find('/');
  const Json body = slash == std::string::npos
                        ? Json{{"reviewers", Json::array({reviewer})}}
                        : Json{{"team_reviewers", Json::array({reviewer.substr(slash + 1)})}};
  rest_.call(
      {"POST", path(fmt::format("/pulls/{}/requested_reviewers", number)), dump_json(body), false});
}

void RestForge::set_milestone(Number number, std::int64_t milestone) {
  rest_.call(
      {"PATCH", path(fmt::format("/issues/{}", number)), dump_json({{"milestone", milestone}})});
}

std::vector<Number> RestForge::numbers_into(const std::string& tail, const std::string& branch) {
  std::vector<Number> numbers;
  rest_.for_each(path(tail + percent_encode(branch)), [&](const Json& item) {
    if (text_at(item, "base.ref") == branch) numbers.push_back(integer_at(item, "number"));
    return true;
  });
  return numbers;
}

// GitHub has a state for a dismissed review, and Gitea a flag.
std::vector<Review> RestForge::reviews_of(Number number, Paging paging) {
  const std::string tail = fmt::format("/pulls/{}/reviews?{}", number, longest_page());
  std::optional<UnixTime> retargeted;  // Asked only once there is an approval.
  std::vector<Review> found;
  for (const Json& item : rest_.list(path(tail), paging)) {
    const std::string word = text_at(item, "state");
    Review review{text_at(item, "user.login"), Review::State::kDismissed,
                  commit_at(item, "commit_id"), time_at(item, "submitted_at")};
    if (word == "APPROVED") {
      if (!retargeted) retargeted = retargeted_at(number);
      if (*retargeted == 0 || review.submitted_at > *retargeted)
        review.state = Review::State::kApproved;
    } else if (word == "CHANGES_REQUESTED" || word == "REQUEST_CHANGES") {
      review.state = Review::State::kChangesRequested;
    } else if (word != "DISMISSED") {
      continue;
    }
    if (flag_at(item, "dismissed")) review.state = Review::State::kDismissed;
    found.push_back(std::move(review));
  }
  return found;
}

std::optional<std::string> RestForge::ask_to_merge(const Call& call) {
  const HttpReply reply = rest_.send(call);
  if (reply.ok()) return std::nullopt;
  const std::string message = error_message(reply.body);
  return message.empty() ? fmt::format("HTTP {}", reply.status) : message;
}

}  // namespace regraft::forge
