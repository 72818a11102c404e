// Reads the objects that a worker asks for: a repository's own, its submodules', and the content
// of LFS files in place of their pointers. What is not here yet is fetched here, so a runner needs
// no credentials. One thread's.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "git/submodule.hpp"
#include "model/source.hpp"

namespace regraft::git {

class Exporter {
 public:
  using Sink = std::function<void(std::string_view)>;

  // `cache` holds the submodules that the repository has not cloned itself.
  Exporter(Path directory, Path cache, Credentials credentials, Cancel cancel);

  // Gives `sink` the content, in pieces. A submodule that git would not check out has an empty
  // commit. One that cannot be had, like LFS content that cannot, is an Error.
  void read(const Lineage& lineage, const ObjectName& object, const Sink& sink);

 private:
  struct Module {
    std::unique_ptr<Repository> repository;  // Null where it is not to be checked out.
    std::string url{};
  };

  [[nodiscard]] Module& module_at(const Lineage& lineage);

  Path directory_;
  SubmoduleAccess access_;
  std::map<std::string, Module> modules_;
};

}  // namespace regraft::git
