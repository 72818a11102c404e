#include "config/site_repo.hpp"

#include <re2/re2.h>

#include <limits>

#include "config/table.hpp"

namespace regraft::config {
namespace {

void read_repo_addresses(Table& table, SiteRepo& repo) {
  if (repo.forge == ForgeKind::kGithub) repo.api_url = "https://api.github.com";
  table.get_address("api_url", repo.api_url,
                    "must be an http or https address with no credentials in it, such as "
                    "\"https://gitea.example.com/api/v1\"");
  if (const std::string root = web_root_of(repo.api_url); !root.empty()) {
    repo.clone_url = root + "/" + repo.name + ".git";
    table.get("clone_url", repo.clone_url);
  } else {
    repo.clone_url = table.required("clone_url");
  }
  if (repo.clone_url.empty() || RE2::PartialMatch(repo.clone_url, "^-|^https?://[^/]*@")) {
    throw table.error("clone_url", "must be a git URL with no credentials in it");
  }
}

void read_repo_credentials(Table& table, SiteRepo& repo) {
  read_variable_name(table, "webhook_secret_env", repo.webhook_secret_env);
  if (!table.has("app_id") && !table.has("app_key_file")) {
    repo.token_env = repo.forge == ForgeKind::kGithub ? "GITHUB_TOKEN" : "GITEA_TOKEN";
    read_variable_name(table, "token_env", repo.token_env);
    return;
  }
  if (repo.forge != ForgeKind::kGithub) throw table.error("app_id", "is only for GitHub");
  if (table.has("token_env")) throw table.error("token_env", "cannot be used with a GitHub App");
  int app_id = 0;
  table.get("app_id", app_id, 1, std::numeric_limits<int>::max());
  if (app_id == 0) throw table.error("app_key_file", "needs an `app_id` beside it");
  repo.app_id = std::to_string(app_id);
  repo.app_key_file = table.required("app_key_file");
}

void read_repo_triggers(Table& table, SiteRepo& repo) {
  table.get("release_branches", repo.release_branches);
  repo.watch = repo.release_branches;
  table.get("watch", repo.watch);
  table.get("label_pattern", repo.label_pattern);
  table.get("label_target", repo.label_target);
  const RE2 pattern(repo.label_pattern, RE2::Quiet);
  if (!pattern.ok()) throw table.error("label_pattern", "is not valid: " + pattern.error());
  if (std::string problem; !pattern.CheckRewriteString(repo.label_target, &problem)) {
    throw table.error("label_pattern", "must have a (group) for each \\N of `label_target`");
  }
}

void read_template(Table& table, std::string_view key, std::string& text) {
  static const RE2 kPlaceholder(R"(\{(\w+)\})");
  table.get(key, text);
  re2::StringPiece rest(text);
  for (std::string name; RE2::FindAndConsume(&rest, kPlaceholder, &name);) {
    if (!RE2::FullMatch(name, "branch|title|origin|commits|body|author|requested_by")) {
      throw table.error(key, fmt::format("has the unknown placeholder {{{}}}; use branch, title, "
                                         "origin, commits, body, author or requested_by",
                                         name));
    }
  }
}

void read_group(Table& table, std::string_view key, std::vector<std::string>& branches) {
  table.get(key, branches);
  if (branches.empty()) throw table.error(key, "must name at least one branch");
  for (const std::string& branch : branches) {
    if (RE2::FullMatch(branch, R"([^-\s*?\[~^:\\][^\s*?\[~^:\\]*)")) continue;
    throw table.error(key, fmt::format("has \"{}\": it takes names, and no patterns", branch));
  }
}

void read_repo_groups(Table& table, SiteRepo& repo) {
  table.named_tables("group", [&](const std::string& name, Table& group) {
    if (name == "all") throw group.error("", "is set with `maintained_branches`");
    read_group(group, "branches", repo.groups[name]);
  });
  if (table.has("maintained_branches"))
    read_group(table, "maintained_branches", repo.groups["all"]);
}

}  // namespace

std::string web_root_of(const std::string& api_url) {
  static const RE2 kBelowRoot("(.+)/api/v[13]");
  if (api_url == "https://api.github.com") return "https://github.com";
  std::string root;
  return RE2::FullMatch(api_url, kBelowRoot, &root) ? root : std::string();
}

void read_variable_name(Table& table, std::string_view key, std::string& name) {
  table.get(key, name);
  const bool looks_like_token = RE2::PartialMatch(name, "^(gh[a-z]|github_pat)_|^[0-9a-f]{32,}$");
  if (table.has(key) && (looks_like_token || !RE2::FullMatch(name, R"([A-Za-z_]\w*)"))) {
    throw table.error(key, "must be the name of an environment variable, not its value");
  }
}

SiteRepo read_site_repo(Table& table) {
  SiteRepo repo{.name = table.required("name")};
  if (!RE2::FullMatch(repo.name, R"([\w-][\w.-]*/\.?[\w-][\w.-]*)")) {
    throw table.error("name", "must be OWNER/NAME, as the forge writes it");
  }
  repo.forge = static_cast<ForgeKind>(table.choice("forge", {"github", "gitea"}).value_or(0));
  read_repo_addresses(table, repo);
  read_repo_credentials(table, repo);
  table.get("api_timeout", repo.api_timeout);
  if (table.has("write_interval")) table.get("write_interval", repo.write_interval.emplace());
  read_repo_triggers(table, repo);
  read_template(table, "pull_request_title", repo.pull_request.title);
  if (repo.pull_request.title.empty()) throw table.error("pull_request_title", "cannot be empty");
  read_template(table, "pull_request_body", repo.pull_request.body);
  table.get("pull_request_labels", repo.pull_request.labels);
  table.get("adapt", repo.adapt);
  read_repo_groups(table, repo);
  repo.finishing = read_site_finishing(table);
  return repo;
}

std::vector<std::string> branches_named(const SiteRepo& repo, const std::string& name) {
  const auto group = repo.groups.find(name);
  return group == repo.groups.end() ? std::vector{name} : group->second;
}

std::vector<std::string> targets_of_label(const SiteRepo& repo, const std::string& label) {
  const RE2 whole("^(?:" + repo.label_pattern + ")$", RE2::Quiet);
  std::string target;
  if (!RE2::Extract(label, whole, repo.label_target, &target) || target.empty()) return {};
  return branches_named(repo, target);
}

}  // namespace regraft::config
