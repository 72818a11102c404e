#include "worker/artifact/unpack.hpp"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include <random>

#include "base/digest.hpp"

namespace regraft::worker {
namespace {

using FileTexts = std::map<std::string, std::string>;  // A text that starts with @ is a link.

class Unpacking : public testing::Test {
 protected:
  runner::ArtifactEntries entries_of(const FileTexts& files) {
    runner::ArtifactEntries entries;
    for (const auto& [path, text] : files) {
      for (Path above = Path(path).parent_path(); !above.empty(); above = above.parent_path()) {
        entries[above] = {.mode = S_IFDIR};
      }
      if (text.starts_with('@')) {
        entries[path] = {.mode = S_IFLNK | 0777, .modified = time_, .target = text.substr(1)};
        continue;
      }
      entries[path] = {.mode = S_IFREG | 0750, .modified = time_, .size = std::ssize(text)};
      for (std::size_t at = 0; at < text.size(); at += runner::kBlockBytes) {
        const std::string block = text.substr(at, runner::kBlockBytes);
        blocks_[entries[path].blocks.emplace_back(sha256_hex(block))] = block;
      }
    }
    return entries;
  }

  // Checks that the tree then holds just these files, and returns how many bytes were fetched.
  std::size_t unpack(const std::string& name, const FileTexts& files) {
    const TreeFolder tree(root_.path() / name);
    make_directories(tree.folder());
    std::size_t fetched = 0;
    const BlockSources sources{[&] { return children_of(root_.path()); },
                               [&](const auto& hashes, const auto& sink) {
                                 for (const std::string& hash : hashes) {
                                   fetched += blocks_.at(hash).size();
                                   sink(blocks_.at(hash));
                                 }
                               }};
    const runner::ArtifactEntries wanted = entries_of(files);
    Contents held = load_contents(tree.folder());
    unpack_artifact(tree, wanted, held, sources, {});

    const FileStates states = scan_parts(tree);
    EXPECT_EQ(states.size(), wanted.size());
    for (const auto& [path, text] : files) {
      const Path file = tree.folder() / path;
      EXPECT_EQ(states.at(path).mode, wanted.at(path).mode) << path;
      EXPECT_EQ(states.at(path).modified, time_) << path;
      const std::string found = text.starts_with('@')
                                    ? "@" + std::filesystem::read_symlink(file).native()
                                    : read_file(file, text.size());
      EXPECT_TRUE(found == text) << path;
    }
    return fetched;
  }

  TempDir root_;
  std::int64_t time_ = 1'000'000'000'000'000'000;
  std::map<std::string, std::string> blocks_;
};

TEST_F(Unpacking, FetchesOnlyBlocksThatNoTreeHereHas) {
  const std::string first(runner::kBlockBytes, 'a');
  EXPECT_EQ(unpack("r0", {{"t/big", first + first + "end"}, {"t/a/same", "end"}}),
            first.size() + 3);
  EXPECT_EQ(unpack("r0", {{"t/big", first + "other"}, {"t/moved", "end"}}), 5U);
  EXPECT_EQ(unpack("r1", {{"t/big", first + "other"}, {"home/new", "new"}}), 3U);
}

TEST_F(Unpacking, TrustsNoFileThatATestHasChanged) {
  const FileTexts files = {{"t/a/data", "right"}, {"t/link", "@a/data"}};
  unpack("r0", files);
  write_file(root_.path() / "r0/t/a/data", "wrong");
  set_modified(root_.path() / "r0/t/a/data", time_);
  write_file(root_.path() / "r0/t/litter/file", "");
  EXPECT_EQ(unpack("r1", files), 5U);
  EXPECT_EQ(unpack("r0", files), 0U);
}

TEST_F(Unpacking, WritesNothingThroughALinkThatATestLeft) {
  const TempDir outside;
  unpack("r0", {{"t/a/data", "right"}});
  write_file(outside.path() / "data", "theirs");
  remove_tree(root_.path() / "r0/t/a");
  std::filesystem::create_symlink(outside.path(), root_.path() / "r0/t/a");
  unpack("r0", {{"t/a/data", "right"}});
  EXPECT_EQ(read_file(outside.path() / "data", 100), "theirs");
}

TEST_F(Unpacking, TurnsAnyTreeIntoAnyOther) {
  std::mt19937 random(1);
  const std::vector<std::string> texts = {"", "one", "two", "@a", "@../b"};
  for (int round = 0; round < 40; ++round) {
    FileTexts files;
    for (const std::string name : {"t/a", "t/a.b", "t/b"}) {
      const auto shape = random() % 4;
      if (shape > 0)
        files[shape == 1   ? name
              : shape == 2 ? name + "/a"
                           : name + "/a/b"] = texts[random() % texts.size()];
    }
    time_ += static_cast<std::int64_t>(random() % 2) * 1'000'000'000;
    unpack("r0", files);
  }
}

}  // namespace
}  // namespace regraft::worker
