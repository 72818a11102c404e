#include "git/prefetch.hpp"

#include <set>

#include "base/text.hpp"
#include "git/object_store.hpp"

namespace regraft::git {
namespace {

std::optional<std::string> promisor_remote(Repository& repository) {
  for (const Remote& remote : repository.remotes()) {
    if (repository.is_enabled("remote." + remote.name + ".promisor")) return remote.name;
  }
  return std::nullopt;
}

}  // namespace

bool is_partial_clone(Repository& repository) { return promisor_remote(repository).has_value(); }

void prefetch(Repository& repository, const std::vector<ObjectId>& blobs) {
  const std::optional<std::string> remote = promisor_remote(repository);
  if (!remote) return;
  std::set<ObjectId> absent;
  for (const ObjectId& id : blobs) {
    if (!id.empty() && !repository.objects().find_at_hand(id)) absent.insert(id);
  }
  if (absent.empty()) return;
  const std::string request = join({absent.begin(), absent.end()}, "\n") + "\n";
  // As git asks for them itself.
  static_cast<void>(
      repository.try_run({"-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags",
                          "--no-auto-gc", "--no-write-fetch-head", "--no-recurse-submodules",
                          "--filter=blob:none", "--stdin", "--", *remote},
                         {.input = request}));
}

}  // namespace regraft::git
