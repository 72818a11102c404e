// The first line is an event's name, and the second its webhook's body. From the second on, the
// lines are also the replies to each question that a client asks. After them comes an empty list.

#include "base/text.hpp"
#include "forge/gitea/gitea.hpp"
#include "forge/github/github.hpp"
#include "target.hpp"

namespace regraft {
namespace {

// These reach git's command line.
void require_id(const CommitId& commit) {
  require(commit.hex().find_first_not_of("0123456789abcdef") == std::string::npos,
          "a commit is named by its id");
}

void check_event(const ForgeEvent& event) {
  std::visit(
      [](const auto& news) {
        if constexpr (requires { news.commit; }) require_id(news.commit);
        if constexpr (requires { news.number; }) require(news.number > 0, "it has a number");
        if constexpr (requires { news.group; }) {
          require_id(news.group.head);
          require_id(news.group.base);
        }
      },
      event);
}

void ask_everything(forge::Forge& client, std::size_t& served) {
  const CommitId commit(std::string(40, 'a'));
  const auto ask = [&](const auto& question) {
    served = 0;
    unless_refused([&] { static_cast<void>(question()); });
  };
  ask([&] { require_id(client.pull_request(1).value_or(forge::PullRequest()).head_commit); });
  ask([&] {
    for (const forge::PullCommit& each : client.commits_of(1)) require_id(each.id);
  });
  ask([&] { return client.repository(); });
  ask([&] { return client.permission("ann"); });
  ask([&] { return client.is_team_member("org", "team", "ann"); });
  ask([&] { return client.pull_request_that_landed(commit); });
  ask([&] { return client.pull_requests_with("label", "1.0"); });
  ask([&] { return client.labelling(1, "label"); });
  ask([&] { return client.comments(1); });
  ask([&] { return client.issues_updated_since(0); });
  ask([&] { return client.reviews(1); });
  ask([&] { return client.workflow_runs(commit); });
  ask([&] { return client.reported_statuses(commit); });
}

}  // namespace

void fuzz(std::string_view input) {
  const std::vector<std::string_view> lines = split(input, '\n');
  if (lines.size() < 2) return;
  for (const forge::Provider& provider : forge::providers()) {
    unless_refused([&] {
      if (const auto event = provider.decode(lines[0], lines[1]).event) check_event(*event);
    });
  }
  std::size_t served = 0;
  const auto answer = [&](const forge::HttpRequest& /*request*/) {
    return forge::HttpReply{.status = 200,
                            .body = std::string(++served < lines.size() ? lines[served] : "[]")};
  };
  for (const auto make_client : {forge::github::make_client, forge::gitea::make_client}) {
    ask_everything(*make_client("a/b", {"https://forge.example.com", answer}), served);
  }
}

}  // namespace regraft
