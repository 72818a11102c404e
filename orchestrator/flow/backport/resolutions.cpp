#include "flow/backport/resolutions.hpp"

#include "git/branches.hpp"

namespace regraft::flow {
namespace {

std::string resolutions_folder(const CommitId& source) {
  return "refs/regraft/resolutions/" + source + "/";
}

}  // namespace

void remember_resolution(git::Repository& repository, const CommitId& source,
                         const std::string& branch, const CommitId& resolution) {
  repository.run({"update-ref", resolutions_folder(source) + git::as_ref_name(branch), resolution});
}

std::map<std::string, CommitId> resolutions_of(git::Repository& repository,
                                               const CommitId& source) {
  const std::string folder = resolutions_folder(source);
  std::map<std::string, CommitId> by_branch;
  for (const auto& [ref, commit] : repository.refs({folder})) {
    by_branch[ref.substr(folder.size())] = commit;
  }
  return by_branch;
}

}  // namespace regraft::flow
