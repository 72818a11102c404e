#include "git/libgit2.hpp"

#include <git2/common.h>
#include <git2/errors.h>
#include <git2/global.h>

#include <mutex>

#include "base/error.hpp"

namespace regraft::git {

void start_libgit2() {
  static std::once_flag started;
  std::call_once(started, [] {
    constexpr std::size_t kMiB = std::size_t{1} << 20U;
    constexpr std::string_view kWhat = "cannot start libgit2";
    check_libgit2(git_libgit2_init(), kWhat);
    // Like git, trust a pack's checksums instead of hashing each object that is read.
    check_libgit2(git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0), kWhat);
    // Mapped packs count as our memory, however large the repository is.
    check_libgit2(git_libgit2_opts(GIT_OPT_SET_MWINDOW_SIZE, 8 * kMiB), kWhat);
    check_libgit2(git_libgit2_opts(GIT_OPT_SET_MWINDOW_MAPPED_LIMIT, 256 * kMiB), kWhat);
  });
}

void check_libgit2(int status, std::string_view what) {
  if (status >= 0) return;
  const git_error* error = git_error_last();
  throw external_error("{}: {}", what, error != nullptr ? error->message : "unknown error");
}

}  // namespace regraft::git
