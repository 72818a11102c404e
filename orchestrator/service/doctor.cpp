#include "service/doctor.hpp"

#include <re2/re2.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "ci/client.hpp"
#include "forge/connect.hpp"
#include "git/project_file.hpp"
#include "git/repository.hpp"
#include "runner/pool.hpp"
#include "runner/probe.hpp"
#include "service/intake.hpp"
#include "service/jobs/builds.hpp"
#include "service/jobs/chat.hpp"
#include "service/jobs/mirror.hpp"
#include "service/log.hpp"
#include "service/service.hpp"
#include "service/web/sign_in.hpp"

namespace regraft::service {
namespace {

using Grade = Finding::Grade;

constexpr std::size_t kShortestGoodSecret = 16;
constexpr Duration kDoctorPatience = std::chrono::seconds(5);

struct Diagnosis {
  std::string detail;
  Grade grade = Grade::kOk;
};

Diagnosis examine_secret(const config::SiteRepo& repo) {
  if (webhook_secret(repo).size() >= kShortestGoodSecret)
    return {repo.webhook_secret_env + " is set"};
  return {repo.webhook_secret_env + " is short enough to guess; use `openssl rand -hex 32`",
          Grade::kWarning};
}

Diagnosis examine_name(forge::Forge& forge) {
  const std::string today = forge.repository().name;
  if (to_lower(today) == to_lower(forge.name())) return {"the forge calls it " + today};
  return {fmt::format("it was renamed or transferred to {}; that is followed only until another "
                      "repository takes the old name",
                      today),
          Grade::kWarning};
}

Diagnosis examine_permissions(forge::Forge& forge) {
  const std::vector<std::string> lacking = forge.repository().lacking;
  if (!lacking.empty()) return {"lacks " + join(lacking, ", "), Grade::kMistake};
  static_cast<void>(forge.permission(forge.name().substr(0, forge.name().find('/'))));
  return {"may write, and may ask who else can"};
}

Diagnosis examine_jenkins(const config::SiteJenkins& jenkins, const Cancel& cancel) {
  const std::string token = environment_variable(jenkins.token_env).value_or("");
  add_secret(token);
  if (!jenkins.token_env.empty() && token.empty()) {
    return {jenkins.token_env + " is unset", Grade::kMistake};
  }
  static_cast<void>(ci::Client(ci_server(jenkins, {}), cancel).get("/api/json?tree=mode"));
  return {jenkins.user.empty() ? "can be read anonymously" : "can be read as " + jenkins.user};
}

class Examination {
 public:
  explicit Examination(Workspace& workspace) : workspace_(workspace) {}

  std::vector<Finding> run() {
    WorkspaceOptions options;
    const bool has_state = check("site", "database", [&] {
      options = service_options(workspace_);
      const store::Transaction can_write(workspace_.database());
      return Diagnosis{options.database};
    });
    for (const config::SiteRepo& repo : workspace_.site().repos) examine_repo(repo, options);
    for (const config::SiteSignIn& sign_in : workspace_.site().sign_ins) {
      check(sign_in.name, "sign-in", [&] { return examine_sign_in(sign_in); });
    }
    for (const config::SiteJenkins& jenkins : workspace_.site().jenkins) {
      check(jenkins.url, "jenkins", [&] { return examine_jenkins(jenkins, workspace_.cancel()); });
    }
    check("site", "settings", [&] { return examine_settings(); });
    if (has_state) examine_runners(options);
    return std::move(findings_);
  }

 private:
  // False where what comes after cannot be tried.
  bool check(const std::string& subject, const std::string& name,
             const std::function<Diagnosis()>& examine) {
    workspace_.progress().step(fmt::format("Checking {}: {}", subject, name));
    Diagnosis found;
    try {
      found = examine();
    } catch (const Error& error) {
      workspace_.cancel().check();
      found = {error.what(),
               error.kind() == Error::Kind::kInput ? Grade::kMistake : Grade::kOutage};
    }
    findings_.push_back({subject, name, found.grade, without_secrets(found.detail)});
    return found.grade <= Grade::kWarning;
  }

  [[nodiscard]] Diagnosis examine_sign_in(const config::SiteSignIn& sign_in) const {
    const config::Site& site = workspace_.site();
    oauth_client(site, sign_in)
        .check_credentials(forge::curl_transport(std::chrono::seconds(15), workspace_.cancel()));
    return {fmt::format("{} knows the application; its callback must be {}{}{}", sign_in.web_url,
                        site.service.public_url, kCallbackPath, sign_in.name)};
  }

  [[nodiscard]] Diagnosis examine_settings() const {
    static const RE2 kLoopback(R"(^(https?://)?(127\.[\d.]+|localhost|\[::1\])(:|/|$))");
    const config::Site& site = workspace_.site();
    std::vector<std::string> remarks;
    if (site.repos.empty()) remarks.emplace_back("no [[repo]], so only the dashboard is served");
    if (!site.repos.empty() && site.service.public_url.empty()) {
      remarks.emplace_back(
          "no `public_url`, so comments and statuses will not link to the dashboard");
    }
    if (!site.service.read_needs_token && !RE2::PartialMatch(site.service.listen, kLoopback)) {
      remarks.emplace_back("it listens beyond loopback without `read_needs_token`");
    }
    const std::string& address =
        site.service.public_url.empty() ? site.service.listen : site.service.public_url;
    if (site.has_sign_in() && !address.starts_with("https:") &&
        !RE2::PartialMatch(address, kLoopback)) {
      remarks.emplace_back("`public_url` is not https, so sessions travel unencrypted");
    }
    for (const config::SiteRepo& repo : site.repos) {
      if (repo.api_url.starts_with("http:") && !RE2::PartialMatch(repo.api_url, kLoopback)) {
        remarks.push_back(fmt::format("the token for {} travels unencrypted", repo.name));
      }
    }
    if (remarks.empty()) return {"listens on " + site.service.listen};
    return {join(remarks, "; "), Grade::kWarning};
  }

  void examine_repo(const config::SiteRepo& repo, WorkspaceOptions options) {
    add_secret(environment_variable(repo.token_env).value_or(""));
    check(repo.name, "webhook secret", [&] { return examine_secret(repo); });
    if (!repo.finishing.chat_webhook_env.empty()) {
      check(repo.name, "chat", [&] {
        static_cast<void>(chat_address(repo));
        return Diagnosis{repo.finishing.chat_webhook_env + " holds an address"};
      });
    }
    std::unique_ptr<forge::Forge> forge;
    const bool signed_in = check(repo.name, "credentials", [&] {
      forge = forge::connect(repo, workspace_.cancel(), kDoctorPatience);
      return Diagnosis{"signed in as " + forge->login()};
    });
    if (!signed_in || !check(repo.name, "permissions", [&] { return examine_permissions(*forge); }))
      return;
    check(repo.name, "name", [&] { return examine_name(*forge); });

    const TempDir scratch;  // The service may be using its own mirror.
    options.directory = scratch.path();
    options.git_credentials = forge::git_credentials(repo.clone_url, *forge);
    Workspace clone(options, workspace_.progress(), workspace_.cancel());
    const bool fetched = check(repo.name, "git", [&] {
      prepare_mirror(scratch.path(), repo.clone_url);
      clone.repository().adopt_object_format("origin");
      const std::string ref = "refs/heads/" + forge->repository().default_branch;
      clone.repository().fetch("origin", {ref + ":refs/heads/probe"}, {"--depth=1"});
      clone.repository().push("origin", {"probe:refs/heads/regraft-doctor"}, {"--dry-run"});
      return Diagnosis{"can fetch from and push to " + repo.clone_url};
    });
    if (fetched) check(repo.name, ".regraft.toml", [&] { return examine_project(clone, *forge); });
  }

  static Diagnosis examine_project(Workspace& clone, forge::Forge& forge) {
    const CommitId tip = clone.repository().resolve("probe");
    const auto project = git::project_at(clone.repository(), tip);
    if (!project)
      return {"the default branch has none; a branch without its own is not verified",
              Grade::kWarning};
    if (project->platforms.empty()) return {"it has no platform, so the service only picks"};
    const runner::SitePool runners = clone.pool();
    std::vector<std::string> stranded;
    for (const config::Platform& platform : project->platforms) {
      if (!platform.ci && !platform.optional && !runners.serves(platform)) {
        stranded.push_back(platform.name);
      }
      if (platform.ci && !platform.ci->status.empty() && clone.site().jenkins.empty()) {
        return {fmt::format("the builds of {} cannot be fetched: the site file has no [[jenkins]]",
                            platform.name),
                Grade::kMistake};
      }
      if (platform.ci && !platform.ci->uploads()) {  // Throws if the token may not list them.
        platform.ci->status.empty() ? static_cast<void>(forge.workflow_runs(tip))
                                    : static_cast<void>(forge.reported_statuses(tip));
      }
    }
    if (!stranded.empty()) {
      return {"every run would be undecided: no runner fits " + join(stranded, ", "),
              Grade::kMistake};
    }
    return {count_of(project->platforms.size(), "platform") + ", " +
            count_of(project->suites.size(), "suite")};
  }

  void examine_runners(const WorkspaceOptions& options) {
    Workspace unattended(options, workspace_.progress(), workspace_.cancel());
    for (const runner::RunnerProbe& probe : unattended.probe_runners()) {
      check(probe.name, "runner", [&]() -> Diagnosis {
        if (!probe.ok()) return {probe.problem, Grade::kOutage};
        return {fmt::format("{}, {}; labels: {}", probe.launcher,
                            probe.sandbox ? "sandboxed" : "not sandboxed",
                            probe.labels.empty() ? "none" : join(probe.labels, " "))};
      });
    }
  }

  Workspace& workspace_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> examine_site(Workspace& workspace) { return Examination(workspace).run(); }

}  // namespace regraft::service
