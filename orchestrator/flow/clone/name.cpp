#include "flow/clone/name.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "git/remote_url.hpp"
#include "store/names.hpp"

namespace regraft::flow {
namespace {

constexpr const char* kNameSetting = "regraft.name";

// The same for every work tree of a repository, and for a bare clone of it.
std::string folder_name(const git::Repository& repository) {
  const Path& folder = repository.common_dir();
  if (folder.filename() == ".git") return folder.parent_path().filename();
  return folder.extension() == ".git" ? folder.stem() : folder.filename();
}

// A name is remembered only once there is a database, so the first records may be under a folder's
// name that nothing else recalls.
std::string name_of_sole_folder(const std::vector<std::string>& known) {
  return known.size() == 1 && !contains(known.front(), "/") ? known.front() : "";
}

}  // namespace

std::string name_of_clone(git::Repository& repository, store::LazyDatabase& store) {
  const std::string hosted = git::hosted_name(repository.remote_url("origin").value_or(""));
  const std::string remembered = repository.setting(kNameSetting).value_or("");
  std::string name = !hosted.empty()       ? hosted
                     : !remembered.empty() ? remembered
                                           : folder_name(repository);
  if (name == remembered || name.empty()) return name;
  if (Path(store.file()).parent_path() == repository.common_dir() / "regraft") {
    if (store.find() == nullptr) return name;
    const std::vector<std::string> known = store::repository_names(store.open());
    const auto is_known = [&](const std::string& one) {
      return std::ranges::count(known, one) > 0;
    };
    const std::string former = remembered.empty() ? folder_name(repository) : remembered;
    if (hosted.empty()) {
      if (std::string sole = name_of_sole_folder(known); !sole.empty()) name = std::move(sole);
    } else if (!is_known(hosted) && is_known(former) && !contains(former, "/")) {
      // Not another hosted repository's records: their pull requests' numbers mean others here.
      store::rename_repository(store.open(), former, hosted);
    }
  } else if (!hosted.empty()) {
    return name;
  }
  // A clone that may not be written to can still be read.
  static_cast<void>(repository.try_run({"config", "--local", "--", kNameSetting, name}));
  return name;
}

}  // namespace regraft::flow
