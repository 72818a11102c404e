#include "git/submodule.hpp"

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "git/object_store.hpp"
#include "git/remote_url.hpp"

namespace regraft::git {
namespace {

std::map<std::string, std::string> gitmodules_at(Repository& repository, const CommitId& commit) {
  std::map<std::string, std::string> settings;
  if (!repository.read_file(commit, ".gitmodules")) return settings;
  const std::string listing = repository.run(
      {"config", "--no-includes", "--blob", commit + ":.gitmodules", "--list", "-z"});
  for (const std::string_view entry : split(listing, '\0')) {
    if (const std::size_t end = entry.find('\n'); end != std::string_view::npos) {
      settings[std::string(entry.substr(0, end))] = entry.substr(end + 1);
    }
  }
  return settings;
}

std::unique_ptr<Repository> open_if_it_holds(const Path& directory, const CommitId& commit,
                                             const SubmoduleAccess& access) {
  try {
    auto repository = Repository::find(directory, access.cancel, access.credentials);
    if (repository && repository->objects().find(commit)) return repository;
  } catch (const Error&) {  // A clone that is absent or half removed is one not to use.
    access.cancel.check();
  }
  return nullptr;
}

void fetch_submodule_commit(Repository& clone, const CommitId& commit) {
  // As in `git submodule`: a URL that a commit chose may not name a local path or a helper.
  const Environment guard = {{"GIT_PROTOCOL_FROM_USER", "0"}};
  try {
    clone.fetch("origin", {fmt::format("{0}:refs/wanted/{0}", commit)}, {"--depth=1"}, guard);
  } catch (const Error&) {  // Not every server gives out commits by id.
    clone.check_time();
    clone.fetch("origin", {"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"},
                clone.is_shallow() ? Args{"--unshallow"} : Args{}, guard);
  }
}

// A URL that starts with `./` or `../` is relative to the parent's, taken as a folder.
std::string resolve_submodule_url(std::string parent_url, std::string_view url) {
  if (!url.starts_with("./") && !url.starts_with("../")) return std::string(url);
  while (parent_url.ends_with('/')) parent_url.pop_back();
  for (; url.starts_with("./") || url.starts_with("../"); url.remove_prefix(url.find('/') + 1)) {
    if (url.starts_with("./")) continue;
    const std::size_t end = parent_url.find_last_of("/:");
    if (end != std::string::npos) parent_url.resize(parent_url[end] == ':' ? end + 1 : end);
  }
  return fmt::format("{}{}{}", parent_url, parent_url.ends_with(':') ? "" : "/", url);
}

}  // namespace

std::optional<Submodule> find_submodule(Repository& parent, const std::string& parent_url,
                                        const CommitId& commit, const std::string& path) {
  constexpr std::string_view kStart = "submodule.";
  constexpr std::string_view kEnd = ".path";
  const auto settings = gitmodules_at(parent, commit);
  for (const auto& [key, value] : settings) {
    if (!key.starts_with(kStart) || !key.ends_with(kEnd) ||
        key.size() <= kStart.size() + kEnd.size())
      continue;
    if (value != path && value != path + "/") continue;
    const std::string section = key.substr(0, key.size() - kEnd.size());
    const auto setting = [&](const std::string& name) {
      const auto committed = settings.find(section + name);
      return parent.setting(section + name)
          .value_or(committed == settings.end() ? "" : committed->second);
    };
    if (setting(".update") == "none") return std::nullopt;
    return Submodule{section.substr(kStart.size()), path,
                     resolve_submodule_url(parent_url, setting(".url"))};
  }
  return std::nullopt;
}

std::unique_ptr<Repository> open_submodule(Repository& parent, const Submodule& submodule,
                                           const CommitId& commit, const SubmoduleAccess& access) {
  const auto& [cache, credentials, cancel] = access;
  std::vector<Path> clones;
  if (!contains(submodule.name, "..") && !submodule.name.starts_with('/')) {
    clones = {parent.git_dir() / "modules" / submodule.name,
              parent.common_dir() / "modules" / submodule.name};
  }
  if (parent.work_tree()) clones.push_back(*parent.work_tree() / submodule.path);
  for (const Path& clone : clones) {
    if (auto found = open_if_it_holds(clone, commit, access)) return found;
  }

  const Path folder = std::filesystem::absolute(cache) / sha256_hex(submodule.url).substr(0, 20);
  std::optional<FileLock> lock;
  while (!(lock = FileLock::try_acquire(folder.string() + ".lock"))) {
    if (!cancel.sleep(Duration(100))) cancel.check();
  }
  try {
    parent.run({"init", "--quiet", "--bare", "--template=", folder,
                commit.hex().size() == 40 ? "--object-format=sha1" : "--object-format=sha256"});
    auto clone = Repository::open(folder, cancel, credentials);
    clone->run({"config", "--", "remote.origin.url", submodule.url});
    if (!clone->objects().find(commit)) fetch_submodule_commit(*clone, commit);
    if (!clone->objects().find(commit)) throw external_error("it has no such commit");
    return clone;
  } catch (const Error& error) {
    cancel.check();
    throw external_error("cannot get commit {} of the submodule {} from {}: {}", short_id(commit),
                         submodule.path, without_credentials(submodule.url), error.what());
  }
}

}  // namespace regraft::git
