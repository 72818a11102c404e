#include "flow/runner_site.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "runner/detect.hpp"
#include "runner/environment.hpp"
#include "store/open.hpp"

namespace regraft::flow {
namespace {

// With no site file: two jobs at once, or one for each GPU.
constexpr int kDefaultSlots = 2;

std::vector<std::string> secret_variables_of(const config::Site& site) {
  std::vector<std::string> names = {"GITHUB_TOKEN", "GH_TOKEN", "GITEA_TOKEN"};
  for (const config::SiteRepo& repo : site.repos) {
    names.insert(names.end(), {repo.token_env, repo.webhook_secret_env});
  }
  std::erase(names, "");
  return names;
}

}  // namespace

RunnerSite::RunnerSite(Workspace& workspace)
    : options_(workspace.options()),
      progress_(workspace.progress()),
      cancel_(workspace.cancel()),
      state_dir_(std::filesystem::absolute(workspace.state_dir())),
      database_file_(std::filesystem::absolute(workspace.database_file())),
      repo_name_(workspace.repo_name()),
      runners_(options_.site.runners),
      secret_variables_(secret_variables_of(options_.site)),
      masker_(protocol::secrets_in(current_environment(), secret_variables_)) {
  if (runners_.empty()) runners_.push_back({.name = "local", .slots = kDefaultSlots});
}

const runner::Inventory& RunnerSite::own_inventory() {
  const std::scoped_lock lock(inventory_mutex_);
  if (!inventory_) inventory_ = runner::detect_inventory(cancel_);
  return *inventory_;
}

bool RunnerSite::fits(const config::SiteRunner& runner, const runner::Labels& needs) {
  return runner::satisfies(runner.labels, needs) ||
         (detects_labels(runner) &&
          runner::satisfies(runner::detected_labels(own_inventory()), needs));
}

int RunnerSite::slots_of(const config::SiteRunner& runner) {
  if (!options_.site.runners.empty()) return runner.slots;
  return std::max(runner.slots, static_cast<int>(own_inventory().devices.size()));
}

runner::Launch RunnerSite::launch(const config::SiteRunner& runner,
                                  const std::string& job_name) const {
  return runner::plan_launch(
      runner, {.own_program = own_executable(),
               .environment = runner::without(current_environment(), secret_variables_),
               .restricted = options_.unattended,
               .job_name = job_name});
}

runner::OpenRequest RunnerSite::open_request(const config::SiteRunner& runner) const {
  runner::OpenRequest request{
      .labels = runner.labels,
      .gpus = {.shared_by =
                   options_.site.runners.empty() ? runner::GpuClaim::kOnlyAsNeeded : runner.slots,
               .allocated = runner.slurm.has_value()},
      .silence_timeout = runner.silence_timeout,
      .ends_on_silence = !runner.is_local(),
      .work_dir = runner.work_dir.empty() && runner.is_local() ? (state_dir_ / "work").string()
                                                               : runner.work_dir,
      .max_disk = runner.max_disk,
      .repository = repo_name_,
      .restricted = options_.unattended,
      .pass_env = runner.pass_env,
      .sandbox = runner.sandbox.value_or(options_.unattended && runner.is_local()),
      .sandbox_paths = runner.sandbox_paths};
  std::vector<Path> hidden = {state_dir_, options_.directory, options_.site.file};
  for (const char* suffix : {"", "-wal", "-shm"})
    hidden.emplace_back(database_file_.string() + suffix);
  for (const config::SiteRepo& repo : options_.site.repos) hidden.emplace_back(repo.app_key_file);
  for (const Path& path : hidden) {
    if (!path.empty()) request.hidden_paths.push_back(std::filesystem::absolute(path));
  }
  return request;
}

void RunnerSite::with_database(const std::function<void(store::Database&)>& use) {
  const std::scoped_lock lock(database_mutex_);
  if (!database_) database_.emplace(store::open(database_file_));
  use(*database_);
}

void RunnerSite::note(const std::function<void(store::Database&)>& write) noexcept {
  try {
    with_database(write);
  } catch (const std::exception& error) {
    progress_.warn(fmt::format("cannot update a runner's record: {}", error.what()));
  }
}

}  // namespace regraft::flow
