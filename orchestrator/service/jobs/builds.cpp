#include "service/jobs/builds.hpp"

#include <algorithm>
#include <set>

#include "base/digest.hpp"
#include "base/encoding.hpp"
#include "base/process.hpp"
#include "ci/build.hpp"
#include "ci/choice.hpp"
#include "flow/ingest/fetched.hpp"
#include "service/jobs/backoff.hpp"
#include "service/log.hpp"
#include "store/checks.hpp"
#include "store/jobs.hpp"

namespace regraft::service {
namespace {

// Why it did not ask. Throws where the request may or may not have arrived.
std::string ask_for_rerun(ci::Build& build, const CommitId& commit) {
  const ci::Summary& summary = build.summary();
  if (!summary.built(commit)) return summary.url + " did not build this commit";
  if (summary.state == ci::State::kRunning) return "";  // Somebody else has asked.
  if (summary.state == ci::State::kCancelled) return "somebody cancelled the build";
  if (summary.state == ci::State::kPassed) return "no job of the build failed";
  return build.rerun_failed() ? "" : "this CI cannot be asked for one";
}

}  // namespace

ci::Server ci_server(const config::SiteJenkins& jenkins,
                     const std::vector<std::string>& download_hosts) {
  return {.kind = ci::Kind::kJenkins,
          .url = jenkins.url,
          .user = jenkins.user,
          .token = [name = jenkins.token_env] { return environment_variable(name).value_or(""); },
          .credential_name = jenkins.token_env,
          .download_hosts = download_hosts};
}

std::vector<ci::Server> ci_servers(const config::Site& site, const config::SiteRepo& repo,
                                   forge::Forge& forge) {
  const std::string root = config::web_root_of(repo.api_url);
  std::vector<ci::Server> servers{
      {.kind = repo.forge == config::ForgeKind::kGithub ? ci::Kind::kGithub : ci::Kind::kGitea,
       .url = root.empty() ? repo.api_url : root,
       .api_url = repo.api_url,
       .token = [&forge] { return forge.token(forge::GitAccess::kPush); },
       .credential_name = repo.token_env,
       .download_hosts = site.download_hosts}};
  for (const config::SiteJenkins& jenkins : site.jenkins) {
    servers.push_back(ci_server(jenkins, site.download_hosts));
  }
  return servers;
}

std::vector<policy::CiBuild> BuildFetcher::builds_of(const store::CiKey& key,
                                                     const config::OtherCi& ci,
                                                     const std::vector<WordingRule>& wording,
                                                     const Comparison& comparison) {
  std::vector<policy::CiBuild> builds;
  try {
    builds = ci.workflow.empty()
                 ? ci::choose_statuses(forge_.reported_statuses(key.commit), ci.status, key.subject)
                 : ci::choose_runs(forge_.workflow_runs(key.commit), ci.workflow, key.subject,
                                   comparison);
  } catch (const Error& error) {
    if (!is_refusal(error)) throw;
    return {
        {.name = "", .problem = "its builds cannot be listed: " + without_secrets(error.what())}};
  }
  const std::vector<policy::CiBuild> before = store::load_ci_results(store_.open(), key).builds;
  for (policy::CiBuild& build : builds) {
    const auto known = std::ranges::find(before, build.name, &policy::CiBuild::name);
    if (known != before.end()) build.run = known->run;
    if (!build.awaited.empty()) continue;
    if (known != before.end() && *known == build && build.run) continue;  // It has been read.
    try {
      fetch(build, key, ci, wording, comparison.trusted);
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kCancelled) throw;
      const bool is_outage = error.kind() != Error::Kind::kInput;
      if (is_outage) outage_ = std::current_exception();
      (is_outage ? build.awaited : build.problem) =
          "its build cannot be read: " + without_secrets(error.what());
    }
  }
  return builds;
}

void BuildFetcher::await_build_of(policy::CiBuild& upload) {
  const std::optional<ci::Address> address = reachable(upload.url);
  if (!address) return;
  try {
    const ci::Summary summary = ci::open_build(address->url(), servers_, cancel_)->summary();
    const bool runs = summary.state == ci::State::kRunning;
    upload.version += runs ? " running" : fmt::format(" attempt {}", summary.attempt);
    is_early_ = is_early_ || runs;
    if (runs && upload.awaited.empty()) upload.awaited = ci::kStillRunning;
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kCancelled) throw;
    if (error.kind() == Error::Kind::kInput) return;  // Uploads need no right to read the CI.
    outage_ = std::current_exception();
    upload.awaited = "its build cannot be read: " + without_secrets(error.what());
  }
}

std::optional<ci::Address> BuildFetcher::reachable(const std::string& url) const {
  std::optional<ci::Address> address = ci::parse_address(url);
  // The forge's links have its public name, and the site file may reach it by another.
  if (address && !address->is_jenkins) address->root = servers_.front().url;
  return address && ci::server_of(*address, servers_) != nullptr ? address : std::nullopt;
}

void BuildFetcher::fetch(policy::CiBuild& build, const store::CiKey& key, const config::OtherCi& ci,
                         const std::vector<WordingRule>& wording, bool trusted) {
  const std::optional<ci::Address> address = reachable(build.url);
  if (!address || address->is_jenkins == ci.status.empty()) {
    throw input_error("\"{}\" is no build on {} of the site file", truncate_utf8(build.url, 200),
                      ci.status.empty() ? "the forge" : "a [[jenkins]]");
  }
  const std::unique_ptr<ci::Build> opened = ci::open_build(address->url(), servers_, cancel_);
  if (opened->summary().state == ci::State::kRunning) {
    is_early_ = true;
    build.awaited = ci::kStillRunning;
    return;
  }
  if (!opened->summary().built(key.commit)) {
    throw input_error("{} did not build {}", build.url, short_id(key.commit));
  }
  const auto* branch = std::get_if<subject::Branch>(&key.subject);
  flow::IngestRequest request{.commit = key.commit,
                              .platform = key.platform,
                              .repo = key.repo,
                              .branch = branch == nullptr ? "" : branch->name,
                              .url = build.url,
                              .wording = wording};
  request.trusted = trusted;
  // One key makes a later build the next attempts of an earlier one.
  request.key = "fetched " + sha256_hex(fmt::format("{}\n{}\n{}\n{}", key_of(key.subject),
                                                    key.commit, key.platform, build.name));
  build.run = flow::ingest(&repository_, store_, cancel_, request, *opened, {ci.jobs, ci.artifacts})
                  .stored.run;
}

void BuildFetcher::retry(const job::RetryBuild& job) {
  store::Database& database = store_.open();
  const store::CiKey key{forge_.name(), job.subject, job.commit, job.platform};
  // Only from the state `from`: news since then has made the request needless.
  const auto move = [&](policy::Retry from, policy::Retry to, const std::string& refusal = "") {
    store::Transaction transaction(database);
    policy::CiResults results = store::load_ci_results(database, key);
    if (results.retry != from) return false;
    results.retry = to;
    results.refusal = refusal;
    store::save_ci_results(database, key, results);
    if (!refusal.empty()) store::enqueue(database, key.repo, job::LookAtResults{job.commit});
    transaction.commit();
    return true;
  };
  const policy::Check check = store::load_check(database, key.repo, job.subject);
  const policy::CiResults results = store::load_ci_results(database, key);
  if (results.retry != policy::Retry::kWanted) return;
  if (!policy::is_active(check) || check.comparison.head != job.commit) {
    move(policy::Retry::kWanted, policy::Retry::kRefused, "it was no longer wanted");
    return;
  }
  std::string refusal = "no upload gave the `url` of a build on the forge or on a [[jenkins]]";
  std::set<std::string> urls;
  for (const policy::CiBuild& build : results.builds) {
    if (const auto address = reachable(build.url)) urls.insert(address->url());
  }
  bool has_asked = false;
  policy::Retry state = policy::Retry::kWanted;
  try {
    std::vector<std::unique_ptr<ci::Build>> builds;
    builds.reserve(urls.size());
    for (const std::string& url : urls) builds.push_back(ci::open_build(url, servers_, cancel_));
    if (!move(state, policy::Retry::kSent)) return;
    state = policy::Retry::kSent;
    for (const std::unique_ptr<ci::Build>& build : builds) {
      const std::string why = ask_for_rerun(*build, job.commit);
      if (why.empty()) {
        has_asked = true;
      } else {
        refusal = why;
      }
    }
  } catch (const Error& error) {
    // Once it is marked as sent, only the wait's time-out can tell that it never arrived.
    if (error.kind() != Error::Kind::kInput) throw;
    refusal = without_secrets(error.what());
  }
  if (!has_asked) move(state, policy::Retry::kRefused, refusal);
}

}  // namespace regraft::service
