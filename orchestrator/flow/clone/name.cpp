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

// `ingest --repo` can add other repositories, so only a name that was the clone's is taken over.
// Empty unless its records are under another name than `name`.
std::string former_name(store::Database& database, const std::string& name,
                        const std::string& remembered) {
  const std::vector<std::string> known = store::repository_names(database);
  if (std::ranges::count(known, name) > 0) return "";
  if (!remembered.empty()) return std::ranges::count(known, remembered) > 0 ? remembered : "";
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
    const std::string former = former_name(store.open(), name, remembered);
    if (!former.empty() && hosted.empty()) name = former;
    if (!former.empty() && !hosted.empty()) store::rename_repository(store.open(), former, name);
  } else if (!hosted.empty()) {
    return name;
  }
  // A clone that may not be written to can still be read.
  static_cast<void>(repository.try_run({"config", "--local", "--", kNameSetting, name}));
  return name;
}

}  // namespace regraft::flow
