// Opening a repository, and running git in it. Its questions are in repository_queries.cpp.
#include "git/repository.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "git/object_store.hpp"
#include "git/remote_url.hpp"

namespace regraft::git {
namespace {

// A hook or an alias leaves these set for another repository than the one we were given.
Environment environment_for_git() {
  Environment environment = current_environment();
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE",
                           "GIT_PREFIX", "GIT_OBJECT_DIRECTORY", "GIT_GLOB_PATHSPECS",
                           "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"}) {
    environment.erase(name);
  }
  environment["GIT_NO_REPLACE_OBJECTS"] = "1";  // We read objects as they are stored.
  environment["LANGUAGE"] = "en";               // Some of its messages are recognised.
  return environment;
}

std::string what_git_said(const Captured& result) {
  const std::string_view said = trim(result.errors);
  return said.empty() ? result.exit.describe() : without_credentials(std::string(said));
}

std::optional<Object> read_with_git(Repository& repository, const ObjectId& id) {
  const std::string request = id + "\n";
  std::string reply = repository.run({"cat-file", "--batch"}, {.input = request});
  const std::size_t end = reply.find('\n');
  const auto header = split_words(std::string_view(reply).substr(0, end));
  if (header.size() != 3) return std::nullopt;
  return make_object(std::string(header[1]), reply.substr(end + 1, reply.size() - end - 2));
}

}  // namespace

Repository::Repository(Cancel cancel, Credentials credentials)
    : cancel_(std::move(cancel)),
      credentials_(std::move(credentials)),
      environment_(environment_for_git()) {}

Repository::~Repository() = default;

std::unique_ptr<Repository> Repository::find(const Path& directory, const Cancel& cancel,
                                             const Credentials& credentials) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(directory, ignored)) {
    throw input_error("{} is not a folder", directory.string());
  }
  std::unique_ptr<Repository> found(new Repository(cancel, credentials));
  // The last question alone fails in a bare repository.
  const Captured asked =
      found->try_run({"rev-parse", "--path-format=absolute", "--show-object-format", "--git-dir",
                      "--git-common-dir", "--show-toplevel"},
                     {.directory = directory});
  const auto answers = split_lines(asked.output);
  if (answers.size() < 3) {
    if (contains(asked.errors, "not a git repository (or any")) return nullptr;
    throw input_error("git cannot open {}: {}", directory.string(), what_git_said(asked));
  }
  if (answers[0] != "sha1" && answers[0] != "sha256") {
    throw input_error("Regraft needs git 2.38 or later, and SHA-1 or SHA-256 object names");
  }
  found->git_dir_ = answers[1];
  found->common_dir_ = answers[2];
  if (answers.size() > 3) found->work_tree_ = answers[3];
  found->open_objects(answers[0] == "sha256");
  return found;
}

std::unique_ptr<Repository> Repository::open(const Path& directory, const Cancel& cancel,
                                             const Credentials& credentials) {
  if (auto found = find(directory, cancel, credentials)) return found;
  throw input_error("{} is not in a git repository",
                    std::filesystem::weakly_canonical(directory).string());
}

void Repository::open_objects(bool sha256) {
  objects_ = std::make_unique<ObjectStore>(
      common_dir_ / "objects", sha256 ? HashKind::kSha256 : HashKind::kSha1,
      [this](const ObjectId& id) { return read_with_git(*this, id); });
}

void Repository::adopt_object_format(const std::string& remote) {
  if (!run({"for-each-ref", "--count=1"}).empty()) return;
  const std::string listing = run({"ls-remote", "--heads", "--", remote}, {.may_prompt = true});
  if (listing.find('\t') != 64) return;
  run({"config", "core.repositoryformatversion", "1"});
  run({"config", "extensions.objectformat", "sha256"});
  open_objects(true);
}

bool Repository::is_shallow() const { return std::filesystem::exists(common_dir_ / "shallow"); }

void Repository::check_time() const {
  cancel_.check();
  if (budget_ != nullptr && budget_->spent()) throw Error(Error::Kind::kCancelled, "out of time");
}

Captured Repository::try_run(const Args& args, const RunOptions& options) {
  check_time();
  ProcessSpec spec{.argv = {"git"},
                   .directory = options.directory.empty() ? home() : options.directory,
                   .environment = environment_,
                   .own_group = !options.may_prompt};
  spec.argv.insert(spec.argv.end(), args.begin(), args.end());
  // Outside the terminal's process group a prompt would stop git for ever.
  if (!options.may_prompt) (*spec.environment)["GIT_TERMINAL_PROMPT"] = "0";
  if (options.needs_credentials && credentials_) {
    for (const auto& [name, value] : credentials_()) (*spec.environment)[name] = value;
  }
  for (const auto& [name, value] : options.environment) (*spec.environment)[name] = value;

  CaptureOptions how{.input = options.input, .cancel = cancel_, .on_output = options.on_output};
  if (budget_ != nullptr) how.timeout = budget_->left() + Duration(1);
  Captured result = capture(spec, how);
  if (!result.ok()) check_time();
  return result;
}

std::string Repository::run(const Args& args, const RunOptions& options) {
  Captured result = try_run(args, options);
  if (result.ok()) return std::move(result.output);
  std::size_t command = 0;
  while (command + 2 < args.size() && args[command] == "-c") command += 2;
  throw external_error("git {} failed: {}", args.at(command), what_git_said(result));
}

const std::map<std::string, std::string>& Repository::settings() {
  if (!settings_) {
    const std::string listing = run({"config", "--list", "-z"});
    settings_.emplace();
    for (const std::string_view entry : split(listing, '\0')) {
      const std::size_t end = entry.find('\n');
      (*settings_)[std::string(entry.substr(0, end))] =
          end == std::string_view::npos ? "true" : entry.substr(end + 1);
    }
  }
  return *settings_;
}

std::optional<std::string> Repository::setting(const std::string& name) {
  const auto found = settings().find(name);
  if (found == settings().end()) return std::nullopt;
  return found->second;
}

bool Repository::is_enabled(const std::string& name) {
  const std::string value = to_lower(setting(name).value_or(""));
  return value == "true" || value == "yes" || value == "on" ||
         parse_integer(value).value_or(0) != 0;
}

std::vector<Remote> Repository::remotes() {
  constexpr std::string_view kStart = "remote.";
  constexpr std::string_view kEnd = ".url";
  std::vector<Remote> found;
  for (const auto& [key, url] : settings()) {
    if (key.size() <= kStart.size() + kEnd.size()) continue;
    if (!key.starts_with(kStart) || !key.ends_with(kEnd)) continue;
    const std::string name = key.substr(kStart.size(), key.size() - kStart.size() - kEnd.size());
    found.insert(name == "origin" ? found.begin() : found.end(), {name, url});
  }
  return found;
}

std::optional<std::string> Repository::remote_url(const std::string& name) {
  return setting("remote." + name + ".url");
}

void Repository::fetch(const std::string& remote, const std::vector<std::string>& refspecs,
                       const Args& options, const Environment& environment) {
  Args args = {"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"};
  args.insert(args.end(), options.begin(), options.end());
  args.insert(args.end(), {"--", remote});
  args.insert(args.end(), refspecs.begin(), refspecs.end());
  run(args, {.environment = environment, .may_prompt = true});
}

void Repository::push(const std::string& remote, const std::vector<std::string>& refspecs,
                      const Args& options, const Environment& environment) {
  Args args = {"push", "--quiet"};
  args.insert(args.end(), options.begin(), options.end());
  args.insert(args.end(), {"--", remote});
  args.insert(args.end(), refspecs.begin(), refspecs.end());
  run(args, {.environment = environment, .may_prompt = true});
}

Repository::Budget::Budget(Repository& repository, Duration limit)
    : repository_(repository), limit_(limit) {
  repository_.budget_ = this;
}

Repository::Budget::~Budget() { repository_.budget_ = nullptr; }

}  // namespace regraft::git
