// The first line is a build's address, and each other is the body of the server's next reply. An
// empty one is a 404.

#include <algorithm>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "ci/actions.hpp"
#include "ci/jenkins.hpp"
#include "forge/url.hpp"
#include "target.hpp"

void regraft::fuzz(std::string_view input) {
  const std::vector<std::string_view> lines = split(input, '\n');
  const ci::Address address = ci::required_address(lines.empty() ? "" : lines.front());
  std::size_t served = 0;
  const auto answer = [&](const forge::HttpRequest& request) {
    require(forge::origin_of(request.url) == forge::origin_of(address.root), "one host is asked");
    const std::string_view body = ++served < lines.size() ? lines[served] : "";
    return forge::HttpReply{.status = body.empty() ? 404 : 200, .body = std::string(body)};
  };
  const ci::Kind kind = address.is_jenkins                ? ci::Kind::kJenkins
                        : contains(address.root, "gitea") ? ci::Kind::kGitea
                                                          : ci::Kind::kGithub;
  ci::Client client({.kind = kind, .url = address.root, .api_url = address.root}, {}, answer);
  const auto build = address.is_jenkins ? ci::open_jenkins_build(std::move(client), address)
                                        : ci::open_actions_run(std::move(client), address);
  if (build->summary().state == ci::State::kRunning) return;  // Nobody asks for its results.
  const std::vector<results::Part> parts = build->results({});
  bool has_result = false;
  bool has_trouble = false;
  for (const results::Part& part : parts) {
    has_result = has_result || part.size() > 0;
    has_trouble = has_trouble || part.has_final_failure() || !part.doubts.empty();
    require(is_utf8(join(part.doubts, "")), "a doubt is UTF-8");
  }
  require(has_trouble || (has_result && build->summary().state == ci::State::kPassed),
          "only a build that passed, with results, reads as a pass");
  static_cast<void>(build->rerun_failed());
}
