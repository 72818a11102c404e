#include "worker/install/watch.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <thread>

#include "base/files.hpp"

namespace regraft::worker {
namespace {

TEST(Watch, SeesEachWriteOfAFileThatIsRemovedMeanwhile) {
  if (!can_watch()) GTEST_SKIP() << "this system cannot watch a build";
  constexpr int kWrites = 3'000;
  const TempDir folder;
  const Path file = std::filesystem::canonical(folder.path()) / "installed";
  const std::jthread remover([&](const std::stop_token& stop) {
    for (std::error_code ignored; !stop.stop_requested();) {
      std::ofstream(file).close();
      std::filesystem::remove(file, ignored);
    }
  });
  const auto write = [&] {
    for (int i = 0; i < kWrites; ++i) std::ofstream(file).close();
  };
  int seen = 0;
  const auto count = [&](const std::string& path) { seen += path == file ? 1 : 0; };
  EXPECT_TRUE(watch_processes(write, {count, {}, {}}));
  EXPECT_EQ(seen, kWrites);
}

}  // namespace
}  // namespace regraft::worker
