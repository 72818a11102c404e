#include "report/health.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "report/json.hpp"

namespace regraft::report {
namespace {

Json platform_health_json(const policy::PlatformHealth& platform, policy::Position tip) {
  Json tests = Json::array();
  for (const policy::TestTrouble& trouble : platform.troubles) {
    tests.push_back({{"id", trouble.name},
                     {"suite", trouble.suite},
                     {"state", name_of(trouble.state)},
                     {"run", trouble.run},
                     {"commit", trouble.commit.hex()},
                     {"tested_at", format_time(trouble.time)},
                     {"behind", tip - trouble.position},
                     {"since", text_or_null(trouble.since)}});
  }
  const auto if_run = [&](Json value) { return platform.run == 0 ? Json() : std::move(value); };
  return {{"name", platform.name},
          {"emulated", platform.emulated},
          {"optional", platform.optional},
          {"state", name_of(platform.state)},
          {"reason", platform.reason},
          {"run", if_run(platform.run)},
          {"commit", text_or_null(platform.commit)},
          {"tested_at", if_run(format_time(platform.tested_at))},
          {"behind", if_run(platform.behind)},
          {"tests", tests}};
}

}  // namespace

Json health_json(const std::vector<policy::BranchHealth>& branches) {
  Json list = Json::array();
  for (const policy::BranchHealth& branch : branches) {
    Json platforms = Json::array();
    for (const policy::PlatformHealth& platform : branch.platforms) {
      platforms.push_back(platform_health_json(platform, branch.tip_position));
    }
    list.push_back({{"name", branch.name},
                    {"state", name_of(branch.state)},
                    {"reason", branch.reason},
                    {"tip", text_or_null(branch.tip)},
                    {"platforms", platforms}});
  }
  return {{"branches", list}};
}

std::string commits_ago(policy::Position behind) {
  return behind <= 0 ? "" : ", " + count_of(static_cast<std::size_t>(behind), "commit") + " ago";
}

std::string describe(const policy::TestTrouble& trouble, const policy::BranchHealth& branch) {
  if (trouble.rewritten) {
    return fmt::format("failed at {}, which was rewritten", short_id(trouble.commit));
  }
  const std::string_view began =
      trouble.state == policy::HealthState::kRegression ? "broke" : "first failed";
  std::string text;
  if (trouble.state == policy::HealthState::kUndecided) {
    text = name_of(trouble.verdict);
  } else if (!trouble.good.empty()) {
    text = fmt::format("{} in {}..{}, last failed", began, short_id(trouble.good),
                       short_id(trouble.since));
  } else if (trouble.since == trouble.commit) {
    text = began;
  } else if (trouble.since.empty()) {
    text = "last failed";
  } else {
    text = fmt::format("{} at {}, last failed", began, short_id(trouble.since));
  }
  text += fmt::format(" at {}", short_id(trouble.commit));
  text += commits_ago(branch.tip_position - trouble.position);
  return trouble.passed_over ? text + ", and skipped or absent since" : text;
}

std::vector<HealthHint> hints(const policy::BranchHealth& branch) {
  std::vector<HealthHint> hints;
  if (branch.has_unplaced_runs) {
    hints.push_back(
        {"Some runs are of commits that no clone has shown on this branch, so only "
         "their failures count. Fetch, then run",
         shell_join({"regraft", "health", branch.name})});
  }
  if (std::ranges::any_of(branch.platforms, &policy::PlatformHealth::lacks_a_suite)) {
    hints.push_back({"To run every suite", shell_join({"regraft", "verify", branch.name, "--branch",
                                                       branch.name, "--all"})});
  }
  const std::string forget = shell_join({"regraft", "health", branch.name, "--forget", "REASON"});
  if (std::ranges::any_of(branch.platforms, [](const policy::PlatformHealth& platform) {
        return std::ranges::any_of(platform.troubles, &policy::TestTrouble::passed_over);
      })) {
    hints.push_back({"For a test that is gone for good", forget + " --test ID"});
  }
  constexpr policy::Position kLongBehind = 10;
  if (std::ranges::any_of(branch.platforms, [](const policy::PlatformHealth& platform) {
        return platform.behind >= kLongBehind;
      })) {
    hints.push_back({"For a platform that is gone for good", forget + " --platform NAME"});
  }
  return hints;
}

}  // namespace regraft::report
