#include "flow/backport/resolutions.hpp"

#include "git/branches.hpp"

namespace regraft::flow {
namespace {

constexpr const char* kResolutionRefs = "refs/regraft/resolutions/";

std::string resolutions_folder(const CommitId& source) { return kResolutionRefs + source + "/"; }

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

std::vector<StoredResolution> all_resolutions(git::Repository& repository) {
  std::vector<StoredResolution> all;
  for (const auto& [ref, commit] : repository.refs({kResolutionRefs})) {
    const std::string name = ref.substr(std::string_view(kResolutionRefs).size());
    const std::size_t slash = name.find('/');
    if (slash != std::string::npos)
      all.push_back({CommitId(name.substr(0, slash)), name.substr(slash + 1), commit});
  }
  return all;
}

}  // namespace regraft::flow
