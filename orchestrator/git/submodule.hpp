// Finding a repository that holds a submodule's commit.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "git/repository.hpp"

namespace regraft::git {

struct Submodule {
  std::string name;
  std::string path;
  std::string url;  // Never relative.
};

// What `.gitmodules` at `commit` says about `path`. Nothing if git would leave its folder empty.
[[nodiscard]] std::optional<Submodule> find_submodule(Repository& parent,
                                                      const std::string& parent_url,
                                                      const CommitId& commit,
                                                      const std::string& path);

struct SubmoduleAccess {
  Path cache;
  Credentials credentials;
  Cancel cancel;
};

// The parent's own clone if it has the commit, else a repository in the cache, fetched into.
[[nodiscard]] std::unique_ptr<Repository> open_submodule(Repository& parent,
                                                         const Submodule& submodule,
                                                         const CommitId& commit,
                                                         const SubmoduleAccess& access);

}  // namespace regraft::git
