// The test support itself: a comparison or a margin that cannot fail would hide every other bug.
#include <cmath>
#include <limits>

#include "portability/element.hpp"
#include "runtime/memory.hpp"
#include "testing/device_test.hpp"

namespace regraft::kernels::testing {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInf = std::numeric_limits<double>::infinity();

TEST(Comparison, FailsOnNanWhateverTheTolerance) {
  EXPECT_FALSE(all_close({1, kNan}, {1, 2}, {kInf, 1}));
  EXPECT_FALSE(all_close({1, 2}, {1, kNan}, {kInf, 1}));
  EXPECT_FALSE(all_close({kNan}, {kNan}, {kInf, 1}));
}

TEST(Comparison, MatchesAnInfinityOnlyWithItself) {
  EXPECT_TRUE(all_close({kInf, -kInf}, {kInf, -kInf}, {}));
  EXPECT_FALSE(all_close({-kInf}, {kInf}, {1, 1}));
  EXPECT_FALSE(all_close({1e300}, {kInf}, {1, 1}));
}

TEST(Comparison, AppliesBothTolerancesAndSaysWhatDiffers) {
  EXPECT_TRUE(all_close({101.5}, {100}, {0.5, 0.01}));
  EXPECT_FALSE(all_close({101.6}, {100}, {0.5, 0.01}));
  EXPECT_FALSE(all_close({1}, {1, 1}, {1, 1}));
  EXPECT_EQ(describe_mismatch({1, 5, 7}, {1, 2, 3}, {}),
            "2 of 3 elements differ; element 1 is 5, but the reference is 2");
}

// Every finite value survives the round trip, and every midpoint goes to its even neighbour.
template <class T>
void expect_nearest_even(unsigned infinity_bits) {
  for (unsigned bits = 0; bits + 1 < infinity_bits; ++bits) {
    const float low = widen(T{static_cast<std::uint16_t>(bits)});
    const float high = widen(T{static_cast<std::uint16_t>(bits + 1)});
    const float middle = low + (high - low) / 2;
    ASSERT_EQ(narrow<T>(-low).bits, bits | 0x8000U);
    ASSERT_EQ(narrow<T>(middle).bits, bits + bits % 2);
    ASSERT_EQ(narrow<T>(std::nextafter(middle, high)).bits, bits + 1);
  }
  EXPECT_EQ(narrow<T>(kInf).bits, infinity_bits);
  EXPECT_TRUE(std::isnan(widen(narrow<T>(kNan))));
}

TEST(Elements, RoundToNearestEven) {
  expect_nearest_even<Float16>(0x7c00);
  expect_nearest_even<BFloat16>(0x7f80);
  EXPECT_EQ(widen(Float16{0x3c00}), 1.0F);
  EXPECT_EQ(widen(Float16{0x0001}), 0x1p-24F);
  EXPECT_EQ(rounded_to(DType::kFloat16, 65519), 65504);
  EXPECT_EQ(rounded_to(DType::kFloat16, 65520), kInf);
}

class Buffers : public DeviceTest {};

TEST_F(Buffers, NoticeAWriteToEitherMargin) {
  for (const int offset : {-1, 8}) {
    const GuardedBuffer buffer(8, Placement::offset_by(4));
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(buffer.data()) % 16, 4U);
    EXPECT_TRUE(buffer.margins_intact());
    require(fill_bytes("test", buffer.data<char>() + offset, 0, 1));
    EXPECT_FALSE(buffer.margins_intact());
  }
}

TEST_F(Buffers, AnUnwrittenOutputFailsTheComparison) {
  EXPECT_FALSE(all_close(GuardedArray::of_nans(DType::kBFloat16, 1).read(), {0}, {kInf, 0}));
}

}  // namespace
}  // namespace regraft::kernels::testing
