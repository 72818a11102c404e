// Softmax against the fp64 reference, over types, widths, layouts and special values.
#include <algorithm>
#include <cmath>
#include <limits>

#include "testing/device_test.hpp"
#include "testing/softmax_check.hpp"

namespace regraft::kernels::testing {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

class Softmax : public DeviceTest, public ::testing::WithParamInterface<DType> {
 protected:
  static std::int64_t element_bytes() { return static_cast<std::int64_t>(size_of(GetParam())); }

  static MatrixLayout layout(std::int64_t offset, std::int64_t padding) {
    return MatrixLayout{Placement::offset_by(offset * element_bytes()), padding};
  }

  // One width for each kind of team: part of a warp, a warp, a block, a cluster if the device has
  // them, and a row too wide to hold.
  [[nodiscard]] std::vector<std::int64_t> team_widths() const {
    const auto block = static_cast<std::int64_t>(device().max_shared_bytes_per_block);
    const bool clusters = device().max_blocks_per_cluster > 1;
    std::vector<std::int64_t> bytes{120, 2500, 4500, 20000,
                                    block * (clusters ? kMaxClusterBlocks : 1)};
    if (clusters) bytes.insert(bytes.end(), {150000, 1000000});
    for (std::int64_t& width : bytes) width = width / element_bytes() | 1;
    return bytes;
  }

  [[nodiscard]] std::int64_t tiled_rows() const { return 64 * device().multiprocessors + 131; }

  static std::vector<double> forward(SoftmaxOp op, const std::vector<double>& row) {
    const GuardedArray data(GetParam(), row);
    const OutputTensor<2> view(data.data(), GetParam(), {1, std::ssize(row)});
    require(call_softmax(op, view, view, view));
    return data.read();
  }
};

INSTANTIATE_TEST_SUITE_P(, Softmax,
                         ::testing::Values(DType::kFloat16, DType::kBFloat16, DType::kFloat32,
                                           DType::kFloat64),
                         [](const auto& type) { return std::string(name_of(type.param)); });

TEST_P(Softmax, GivesKnownValues) {
  const Tolerance tolerance{0, 2 * epsilon_of(GetParam())};
  EXPECT_TRUE(all_close(forward(SoftmaxOp::kForward, {0, 1}),
                        {0.2689414213699951, 0.7310585786300049}, tolerance));
  EXPECT_TRUE(all_close(forward(SoftmaxOp::kLogForward, {0, 1}),
                        {-1.3132616875182228, -0.31326168751822286}, tolerance));
}

// With nine rows, an odd width starts at every alignment.
TEST_P(Softmax, IsRightAtEveryNarrowWidthAgainstEitherGuard) {
  for (std::int64_t columns = 1; columns <= 40; ++columns) {
    for (const SoftmaxOp op : {SoftmaxOp::kForward, SoftmaxOp::kLogBackward}) {
      const Guard guard =
          (op == SoftmaxOp::kForward) == (columns % 4 < 2) ? Guard::kAfter : Guard::kBefore;
      ASSERT_TRUE(softmax_is_right(SoftmaxCase{op, GetParam(), 9, columns}.laid_out({{guard}})));
    }
  }
}

// Enough rows for tiles, and a last tile that is neither full nor a whole number of packets.
TEST_P(Softmax, IsRightInTilesOfShortRowsAgainstEitherGuard) {
  int turn = 0;
  for (const std::int64_t columns :
       {1, 2, 3, 4, 6, 7, 8, 12, 15, 16, 24, 31, 32, 33, 64, 100, 199}) {
    if (columns * element_bytes() > 400) continue;
    for (const SoftmaxOp op : kSoftmaxOps) {
      const Guard guard = turn++ % 3 == 0 ? Guard::kBefore : Guard::kAfter;
      const LaunchProbe probe;
      ASSERT_TRUE(
          softmax_is_right(SoftmaxCase{op, GetParam(), tiled_rows(), columns}.laid_out({{guard}})));
      EXPECT_EQ(probe.launches().at(0).shape.block.y, 1) << columns;  // Teams would lie along y.
    }
  }
}

TEST_P(Softmax, TilesTakeAnyAlignmentButNoGapsBetweenRows) {
  const std::array layouts{layout(0, 0), layout(1, 0), layout(3, 0), layout(0, 1)};
  for (const std::int64_t columns : {5, 8}) {
    for (std::size_t i = 0; i < layouts.size(); ++i) {
      for (const SoftmaxOp op : {SoftmaxOp::kForward, SoftmaxOp::kBackward}) {
        EXPECT_TRUE(softmax_is_right({op, GetParam(), tiled_rows(), columns, layouts.at(i),
                                      layouts.at((i + 1) % 4), layouts.at((i + 2) % 4)}));
        EXPECT_TRUE(softmax_is_right({op, GetParam(), tiled_rows(), columns, layouts.at(i % 3),
                                      layouts.at((i + 1) % 3), layouts.at((i + 2) % 3)}));
      }
    }
  }
}

TEST_P(Softmax, KeepsANanToItsOwnRowOfATile) {
  for (const std::int64_t columns : {2, 8}) {
    std::vector<double> values(tiled_rows() * columns, 3);
    values[columns] = std::nan("");
    const GuardedArray data(GetParam(), values);
    const OutputTensor<2> view(data.data(), GetParam(), {tiled_rows(), columns});
    ASSERT_TRUE(completes(softmax_forward(view, view)));
    const std::vector<double> results = data.read();
    EXPECT_EQ(std::ranges::count(results, 1.0 / static_cast<double>(columns)),
              std::ssize(results) - columns);
    EXPECT_TRUE(std::isnan(results[2 * columns - 1]));
  }
}

TEST_P(Softmax, IsRightAroundEveryPowerOfTwo) {
  for (std::int64_t power = 64; power <= 16384; power *= 2) {
    for (const std::int64_t columns : {power - 1, power, power + 1}) {
      ASSERT_TRUE(softmax_is_right({SoftmaxOp::kForward, GetParam(), 2, columns}));
      ASSERT_TRUE(softmax_is_right({SoftmaxOp::kBackward, GetParam(), 2, columns}));
    }
  }
}

// pytorch/pytorch#186229: a 64-lane reduction on a 32-lane device halved the results.
TEST_P(Softmax, DoesNotAssumeAWarpSize) {
  EXPECT_TRUE(softmax_is_right({SoftmaxOp::kForward, GetParam(), 5, 1000}));
  EXPECT_TRUE(softmax_is_right({SoftmaxOp::kForward, GetParam(), 5, 2048}));
}

TEST_P(Softmax, IsRightInEveryKindOfTeam) {
  for (const std::int64_t columns : team_widths()) {
    for (const SoftmaxOp op : kSoftmaxOps) {
      ASSERT_TRUE(softmax_is_right({op, GetParam(), 3, columns}));
    }
  }
}

// pytorch/pytorch#183484 judged alignment by strides alone.
TEST_P(Softmax, TakesTensorsThatAreEachAlignedDifferently) {
  for (const std::int64_t columns : team_widths()) {
    for (const SoftmaxOp op : {SoftmaxOp::kForward, SoftmaxOp::kBackward}) {
      ASSERT_TRUE(softmax_is_right(
          {op, GetParam(), 2, columns + 1, layout(1, 0), layout(2, 3), layout(3, 5)}));
    }
  }
}

// Short rows of whole packets get fewer threads, but only if every row is aligned.
TEST_P(Softmax, AWidthOfWholePacketsMayStillBeMisaligned) {
  const MatrixLayout aligned{Placement::offset_by(0)};
  const MatrixLayout shifted{Placement::offset_by(element_bytes())};
  const MatrixLayout padded{Placement::offset_by(0), 1};
  for (const std::int64_t columns : {8, 128}) {
    for (const SoftmaxOp op : {SoftmaxOp::kForward, SoftmaxOp::kBackward}) {
      EXPECT_TRUE(softmax_is_right({op, GetParam(), 9, columns, aligned, shifted, padded}));
      EXPECT_TRUE(softmax_is_right({op, GetParam(), 9, columns, shifted, aligned, aligned}));
      EXPECT_TRUE(softmax_is_right({op, GetParam(), 9, columns, padded, aligned, aligned}));
    }
  }
}

TEST_P(Softmax, WorksInPlace) {
  for (const std::int64_t columns : team_widths()) {
    const SoftmaxCase spec{SoftmaxOp::kBackward, GetParam(), 2, columns};
    const SoftmaxInputs inputs = random_softmax_inputs(spec);
    const GuardedArray values(GetParam(), inputs.values);
    const GuardedArray gradients(GetParam(), inputs.gradients);
    const OutputTensor<2> both(gradients.data(), GetParam(), {2, columns});
    ASSERT_TRUE(completes(softmax_backward({values.data(), GetParam(), {2, columns}}, both, both)));
    ASSERT_TRUE(matches_softmax_reference(spec, inputs, gradients.read()));
  }
}

// Most threads see nothing but -inf, and the rest values whose plain exponential overflows.
TEST_P(Softmax, GivesMaskedPlacesZeroAndSurvivesHugeValues) {
  const double huge = rounded_to(GetParam(), GetParam() == DType::kFloat16 ? 6e4 : 3e38);
  for (const std::int64_t columns : team_widths()) {
    for (const SoftmaxOp op : {SoftmaxOp::kForward, SoftmaxOp::kLogForward}) {
      SoftmaxInputs inputs{std::vector<double>(2 * columns, -kInfinity), {}};
      inputs.values[columns / 2] = inputs.values[columns - 1] = huge;
      inputs.values[columns] = -huge;
      ASSERT_TRUE(softmax_is_right({op, GetParam(), 2, columns}, inputs));
    }
  }
}

TEST_P(Softmax, TurnsARowWithoutAFiniteMaximumIntoNans) {
  const auto is_nan = [](double x) { return std::isnan(x); };
  for (const std::int64_t columns : team_widths()) {
    for (const double special : {kInfinity, -kInfinity, std::nan("")}) {
      std::vector<double> row(columns, special < 0 ? special : 1);
      row[columns / 3] = special;
      EXPECT_TRUE(std::ranges::all_of(forward(SoftmaxOp::kForward, row), is_nan)) << columns;
      EXPECT_TRUE(std::ranges::all_of(forward(SoftmaxOp::kLogForward, row), is_nan)) << columns;
    }
  }
}

TEST_P(Softmax, KeepsANanToItsOwnRow) {
  const GuardedArray data(GetParam(), {0, 0, std::nan(""), 0, 3, 3});
  const OutputTensor<2> view(data.data(), GetParam(), {3, 2});
  ASSERT_TRUE(completes(softmax_forward(view, view)));
  EXPECT_TRUE(all_close(data.read(0, 2), {0.5, 0.5}, {}));
  EXPECT_TRUE(all_close(data.read(4, 2), {0.5, 0.5}, {}));
}

// In fp32, where the sum over a row must add no error to that of the exponentials.
class Fp32Softmax : public Softmax {
 protected:
  // Rows and columns: of a tile, and of each kind of team.
  [[nodiscard]] std::vector<std::array<std::int64_t, 2>> shapes() const {
    std::vector<std::array<std::int64_t, 2>> all{{tiled_rows(), 15}, {tiled_rows(), 16}};
    for (const std::int64_t columns : team_widths()) all.push_back({2, columns});
    return all;
  }

  static std::vector<double> run(const SoftmaxCase& spec, const SoftmaxInputs& inputs) {
    const GuardedArray values(spec.dtype, inputs.values);
    const GuardedArray gradients(spec.dtype, inputs.gradients);
    const OutputTensor<2> both(gradients.data(), spec.dtype, {spec.rows, spec.columns});
    require(call_softmax(spec.op, {values.data(), spec.dtype, both.sizes}, both, both));
    return gradients.read();
  }

  static constexpr double kOneRounding = 1.01 * 0x1p-24;
};

INSTANTIATE_TEST_SUITE_P(, Fp32Softmax, ::testing::Values(DType::kFloat32));

// Three weights are exactly 1, and each of the others is too small to change a float of 1.
TEST_P(Fp32Softmax, TheLargestProbabilityIsRoundedOnce) {
  for (const auto& [rows, columns] : shapes()) {
    std::vector<double> x(rows * columns, -17);
    for (auto row = x.begin(); row != x.end(); row += columns) {
      row[0] = row[columns / 2] = row[columns - 1] = 0;
    }
    const double exact = 1 / (3 + static_cast<double>(columns - 3) * std::exp(-17.0));
    const double result = run({SoftmaxOp::kForward, GetParam(), rows, columns}, {x, x}).back();
    EXPECT_NEAR(result, exact, kOneRounding * exact) << columns;
  }
}

// Log-softmax gets results of 0, whose exponentials are exact. It may also round g, which is
// under 1.
TEST_P(Fp32Softmax, GradientsAreRoundedOnce) {
  for (const auto& [rows, columns] : shapes()) {
    for (const SoftmaxOp op : {SoftmaxOp::kBackward, SoftmaxOp::kLogBackward}) {
      const SoftmaxCase spec{op, GetParam(), rows, columns};
      SoftmaxInputs inputs = random_softmax_inputs(spec);
      auto& [y, g] = inputs;
      const bool plain = op == SoftmaxOp::kBackward;
      if (!plain) std::ranges::fill(y, 0);
      std::vector<double> exact;
      for (std::int64_t first = 0; first < rows * columns; first += columns) {
        double sum = 0;
        for (auto i = first; i < first + columns; ++i) sum += plain ? g[i] * y[i] : g[i];
        for (auto i = first; i < first + columns; ++i) {
          exact.push_back((plain ? y[i] : 1) * (g[i] - sum));
        }
      }
      const Tolerance tolerance{plain ? 1e-13 : kOneRounding, kOneRounding};
      EXPECT_TRUE(all_close(run(spec, inputs), exact, tolerance)) << columns;
    }
  }
}

TEST_P(Fp32Softmax, AnInfiniteGradientGivesTheOthersInfinitiesAndNotNans) {
  for (const SoftmaxOp op : {SoftmaxOp::kBackward, SoftmaxOp::kLogBackward}) {
    const std::vector<double> results =
        run({op, GetParam(), 1, 3}, {{0.25, 0.25, 0.5}, {1, kInfinity, 2}});
    EXPECT_TRUE(all_close({results[0], results[2]}, {-kInfinity, -kInfinity}, {}));
  }
}

}  // namespace
}  // namespace regraft::kernels::testing
