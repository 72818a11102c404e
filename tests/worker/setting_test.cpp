#include "worker/artifact/setting.hpp"

#include <gtest/gtest.h>

#include "runner/artifact.hpp"

namespace regraft::worker {
namespace {

TEST(LibrariesOfAnArtifact, BlameTheRunnerOnlyForOneFromOutsideTheBuild) {
  const runner::ArtifactEntries entries = {{"t/b/libours.so.1", {}}};
  for (const std::string failure :
       {"./t: error while loading shared libraries: libcudart.so.12: cannot open shared object "
        "file",
        "E   ImportError: libcudnn.so.9: cannot open shared object file: No such file or directory",
        "./t: /lib/libc.so.6: version `GLIBC_2.38' not found (required by ./t)"}) {
    EXPECT_THROW(check_libraries(failure, entries), runner::CannotTravel) << failure;
  }
  for (const std::string failure :
       {"./t: error while loading shared libraries: libours.so.1: cannot open shared object file",
        "./t: b/libours.so.1: version `OURS_2' not found (required by ./t)",
        "dlerror: libplugin.so: cannot open shared object file", "expected 1, got 2"}) {
    EXPECT_NO_THROW(check_libraries(failure, entries)) << failure;
  }
}

}  // namespace
}  // namespace regraft::worker
