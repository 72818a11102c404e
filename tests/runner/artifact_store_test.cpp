#include "runner/artifact_store.hpp"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include <random>

#include "base/compress.hpp"
#include "base/digest.hpp"

namespace regraft::runner {
namespace {

constexpr std::int64_t kPart = 100'000;

// Incompressible, so that it takes up its size.
std::string noise_block(unsigned seed) {
  std::mt19937 random(seed);
  std::string bytes(kPart, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

ArtifactManifest manifest_of(const std::vector<unsigned>& seeds) {
  ArtifactManifest manifest{.setting = {.folder = "/work/b0"},
                            .entries = {{"t", {.mode = S_IFDIR}}}};
  for (const unsigned seed : seeds) {
    manifest.entries["t/" + std::to_string(seed)] = {
        .mode = S_IFREG, .size = kPart, .blocks = {sha256_hex(noise_block(seed))}};
  }
  return manifest;
}

BuildRequest request_for(char digit, const std::string& platform = "cuda") {
  return {.source = {.commit = CommitId(std::string(40, digit))}, .platform = {.name = platform}};
}

// It has room for three blocks. An artifact is named by one digit, which also makes its commit's
// id.
class ArtifactCache : public testing::Test {
 protected:
  static ArtifactKey key_of(char digit) { return {std::string(1, digit), "gcc 12"}; }

  StoredArtifactPtr begin(char digit, const ArtifactManifest& manifest) {
    return store_.begin(scope_, key_of(digit), {}, "builder", pack_manifest(manifest));
  }

  StoredArtifactPtr add(char digit, const std::vector<unsigned>& seeds,
                        const BuildDependencies& dependencies = {}) {
    ArtifactManifest manifest = manifest_of(seeds);
    manifest.dependencies = dependencies;
    StoredArtifactPtr artifact = begin(digit, manifest);
    for (const unsigned seed : seeds) put(seed);
    store_.mark_used(*artifact, request_for(digit).source);
    store_.finish(*artifact);
    return artifact;
  }

  void put(unsigned seed) {
    EXPECT_TRUE(
        store_.put_block(scope_, sha256_hex(noise_block(seed)), compress(noise_block(seed))));
  }

  [[nodiscard]] bool has_block(unsigned seed) const {
    return store_.block(scope_, sha256_hex(noise_block(seed))).has_value();
  }

  [[nodiscard]] std::string found() const {
    std::string digits;
    for (char digit = '1'; digit <= '9'; ++digit) {
      if (!store_.find(scope_, key_of(digit)).empty()) digits += digit;
    }
    return digits;
  }

  TempDir folder_;
  ArtifactStore store_{folder_.path(), 3 * kPart + kPart / 2};
  ArtifactScope scope_ = ArtifactScope::of("repo", true, "main");
};

TEST_F(ArtifactCache, AsksOnlyForBlocksThatItLacksAndShowsNothingUnfinished) {
  add('1', {1, 2});
  const StoredArtifactPtr second = begin('2', manifest_of({2, 3}));
  EXPECT_EQ(store_.lacking(*second), std::vector{sha256_hex(noise_block(3))});
  put(3);
  EXPECT_EQ(found(), "1");
  store_.finish(*second);
  EXPECT_EQ(found(), "12");
}

TEST_F(ArtifactCache, RefusesABlockThatIsNotWhatItsHashNames) {
  EXPECT_FALSE(store_.put_block(scope_, sha256_hex(noise_block(1)), compress(noise_block(2))));
  EXPECT_FALSE(store_.put_block(scope_, sha256_hex(noise_block(1)), "no frame"));
  EXPECT_FALSE(has_block(1));
}

TEST_F(ArtifactCache, ForgetsWhatNeedsADamagedBlock) {
  add('1', {1});
  for (const auto& file :
       std::filesystem::recursive_directory_iterator(folder_.path() / "blocks")) {
    if (file.is_regular_file()) std::filesystem::resize_file(file, 100);
  }
  EXPECT_FALSE(has_block(1));
  EXPECT_EQ(found(), "");
}

TEST_F(ArtifactCache, EvictsTheOneUnusedForLongestButNoSharedBlock) {
  add('1', {1});
  add('2', {2, 3});
  store_.mark_used(*store_.find(scope_, key_of('1')).at(0), request_for('1').source);
  add('3', {3, 4});
  EXPECT_EQ(found(), "13");
  EXPECT_FALSE(has_block(2));
}

TEST_F(ArtifactCache, EvictsNothingThatIsHeldOrArriving) {
  StoredArtifactPtr held = add('1', {1, 2});
  store_.withdraw(held->id);
  StoredArtifactPtr arriving = begin('2', manifest_of({3, 4}));
  put(3);
  add('3', {5, 6, 7, 8});  // Larger than the cache.
  EXPECT_EQ(found(), "3");
  EXPECT_TRUE(has_block(1) && has_block(2) && has_block(3));

  held.reset();
  arriving.reset();  // As when its process is killed.
  add('4', {9});
  EXPECT_EQ(found(), "4");
  EXPECT_FALSE(has_block(1) || has_block(3) || has_block(5));
}

TEST_F(ArtifactCache, SharesNothingWithOutsidersOrOtherRepositories) {
  scope_ = ArtifactScope::of("repo", false, "pull/1");
  add('1', {1});
  for (const ArtifactScope& other :
       {ArtifactScope::of("repo", true, "pull/1"), ArtifactScope::of("repo", false, "pull/2"),
        ArtifactScope::of("other", false, "pull/1")}) {
    scope_ = other;
    EXPECT_EQ(found(), "");
    EXPECT_FALSE(has_block(1));
  }
  EXPECT_EQ(ArtifactScope::of("repo", true, "a").name, ArtifactScope::of("repo", true, "b").name);
}

TEST_F(ArtifactCache, FindsABuildByTheToolchainOfAnother) {
  const ArtifactPtr head = add('1', {}, {.programs = {{"/bin/cc", {1, 1}}, {"/bin/ld", {1, 1}}}});
  const ArtifactPtr base = add('2', {}, {.programs = {{"/bin/cc", {1, 1}}}});
  add('3', {}, {.programs = {{"/bin/cc", {1, 2}}}});
  add('4', {}, {.platform = "rocm"});
  ASSERT_TRUE(store_.find_like(request_for('2'), head));
  EXPECT_EQ(store_.find_like(request_for('2'), head)->id, base->id);
  EXPECT_FALSE(store_.find_like(request_for('3'), head));
  EXPECT_FALSE(store_.find_like(request_for('4'), head));
  EXPECT_TRUE(store_.find_like(request_for('4', "rocm"), head));
  EXPECT_FALSE(store_.find_like(request_for('5'), head));
  BuildRequest other = request_for('2');
  other.afresh = true;
  EXPECT_FALSE(store_.find_like(other, head));
  other = request_for('2');
  other.platform.env["USE_CUDA"] = "0";
  EXPECT_FALSE(store_.find_like(other, head));
}

TEST_F(ArtifactCache, GivesATurnToOneAtATime) {
  const Cancel impatient;
  impatient.request();
  Descriptor turn = store_.take_turn(scope_, key_of('1'), impatient);
  EXPECT_THROW(static_cast<void>(store_.take_turn(scope_, key_of('1'), impatient)), Error);
  EXPECT_TRUE(store_.take_turn(scope_, key_of('2'), impatient).is_open());
  turn.close();
  EXPECT_TRUE(store_.take_turn(scope_, key_of('1'), impatient).is_open());
}

TEST(ArtifactManifests, RefuseEntriesThatLeadOutOfTheirFolder) {
  ArtifactManifest sound = manifest_of({1});
  sound.entries["t/link"] = {.mode = S_IFLNK, .target = "/elsewhere"};
  EXPECT_EQ(unpack_manifest(pack_manifest(sound)).entries.size(), 3U);
  const std::map<std::string, ArtifactEntry> unsound = {
      {"t/..", {.mode = S_IFDIR}},     {"/t", {.mode = S_IFDIR}},
      {"t/link/a", {.mode = S_IFREG}}, {"t/absent/a", {.mode = S_IFREG}},
      {"t/device", {.mode = S_IFCHR}}, {"t/short", {.mode = S_IFREG, .size = 1}}};
  for (const auto& entry : unsound) {
    ArtifactManifest manifest = sound;
    manifest.entries.insert(entry);
    EXPECT_THROW(static_cast<void>(unpack_manifest(pack_manifest(manifest))), Error) << entry.first;
  }
}

}  // namespace
}  // namespace regraft::runner
