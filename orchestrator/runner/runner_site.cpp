#include "runner/runner_site.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "runner/detect.hpp"
#include "runner/environment.hpp"

namespace regraft::runner {
namespace {

// With no site file: two jobs at once, or one for each GPU.
constexpr int kDefaultSlots = 2;

std::vector<std::string> secret_variables_of(const config::Site& site) {
  std::vector<std::string> names = {"GITHUB_TOKEN", "GH_TOKEN", "GITEA_TOKEN", "JENKINS_API_TOKEN"};
  for (const config::SiteRepo& repo : site.repos) {
    names.insert(names.end(),
                 {repo.token_env, repo.webhook_secret_env, repo.finishing.chat_webhook_env});
  }
  for (const config::SiteJenkins& server : site.jenkins) names.push_back(server.token_env);
  for (const config::SiteSignIn& forge : site.sign_ins) names.push_back(forge.client_secret_env);
  std::erase(names, "");
  return names;
}

}  // namespace

RunnerSite::RunnerSite(PoolOptions options, std::unique_ptr<RunnerRecords> records,
                       Progress& progress, Cancel cancel)
    : options_(std::move(options)),
      records_(std::move(records)),
      progress_(progress),
      cancel_(std::move(cancel)),
      runners_(options_.site.runners),
      secret_variables_(secret_variables_of(options_.site)),
      masker_(protocol::secrets_in(current_environment(), secret_variables_)),
      artifacts_(options_.state_dir / "artifacts", options_.site.max_artifacts) {
  if (runners_.empty()) runners_.push_back({.name = "local", .slots = kDefaultSlots});
}

const Inventory& RunnerSite::own_inventory() {
  const std::scoped_lock lock(inventory_mutex_);
  if (!inventory_) inventory_ = detect_inventory(cancel_);
  return *inventory_;
}

bool RunnerSite::fits(const config::SiteRunner& runner, const Labels& needs) {
  return satisfies(runner.labels, needs) ||
         (detects_labels(runner) && satisfies(detected_labels(own_inventory()), needs));
}

int RunnerSite::slots_of(const config::SiteRunner& runner) {
  if (!options_.site.runners.empty()) return runner.slots;
  return std::max(runner.slots, static_cast<int>(own_inventory().devices.size()));
}

Launch RunnerSite::launch(const config::SiteRunner& runner, const std::string& job_name) const {
  return plan_launch(runner, {.own_program = own_executable(),
                              .environment = without(current_environment(), secret_variables_),
                              .restricted = options_.unattended,
                              .job_name = job_name});
}

OpenRequest RunnerSite::open_request(const config::SiteRunner& runner) const {
  OpenRequest request{
      .labels = runner.labels,
      .gpus = {.shared_by = options_.site.runners.empty() ? GpuClaim::kOnlyAsNeeded : runner.slots,
               .allocated = runner.slurm.has_value()},
      .silence_timeout = runner.silence_timeout,
      .ends_on_silence = !runner.is_local(),
      .work_dir = runner.work_dir.empty() && runner.is_local() ? (state_dir() / "work").string()
                                                               : runner.work_dir,
      .max_disk = runner.max_disk,
      .repository = options_.repository,
      .restricted = options_.unattended,
      .pass_env = runner.pass_env,
      .sandbox = runner.sandbox.value_or(options_.unattended && runner.is_local()),
      .sandbox_paths = runner.sandbox_paths,
      .user_checkout = options_.user_checkout};
  std::vector<Path> hidden = options_.hidden_paths;
  hidden.insert(hidden.end(), {state_dir(), options_.site.file});
  for (const config::SiteRepo& repo : options_.site.repos) hidden.emplace_back(repo.app_key_file);
  for (const Path& path : hidden) {
    if (!path.empty()) request.hidden_paths.push_back(std::filesystem::absolute(path));
  }
  return request;
}

void RunnerSite::update_records(const std::function<void(RunnerRecords&)>& write) noexcept {
  try {
    write(*records_);
  } catch (const std::exception& error) {
    progress_.warn(fmt::format("cannot update a runner's record: {}", error.what()));
  }
}

}  // namespace regraft::runner
