// Sizes past 2^31 and past the limits of a grid.
#include "runtime/memory.hpp"
#include "softmax/kernels.hpp"
#include "testing/described_device.hpp"
#include "testing/device_test.hpp"
#include "testing/softmax_check.hpp"

namespace regraft::kernels::testing {
namespace {

constexpr DType kHalf = DType::kFloat16;

DeviceProperties gpu_with(Backend backend, int warp_size, std::size_t shared_bytes) {
  DeviceProperties device = described_device(backend, warp_size);
  device.max_shared_bytes_per_block = shared_bytes;
  device.shared_bytes_per_multiprocessor = shared_bytes;
  device.max_grid = {INT32_MAX, 65535, 65535};
  return device;
}

void expect_launchable(softmax::Problem problem, const DeviceProperties& device, int clusters) {
  SCOPED_TRACE(std::string(name_of(problem.dtype)) + " x " + std::to_string(problem.columns));
  const softmax::Plan plan = require(softmax::plan_for(problem, device, clusters));
  problem.rows = std::min(problem.rows, plan.launch_rows);
  const LaunchShape shape = softmax::shape_of(problem, plan);
  EXPECT_EQ(shape.block.x * shape.block.y % device.warp_size, 0);
  EXPECT_LE(shape.block.x * shape.block.y, softmax::kMaxThreads);
  EXPECT_LE(shape.shared_bytes, device.max_shared_bytes_per_block);
  EXPECT_LE(shape.cluster_blocks, shape.block.x > device.warp_size ? clusters : 1);
  EXPECT_LE(shape.grid.x, device.max_grid[0]);
  EXPECT_LE(shape.grid.x * shape.block.x, UINT32_MAX);
  EXPECT_EQ(shape.grid.x % shape.cluster_blocks, 0);
}

TEST(SoftmaxPlan, FitsEveryDeviceAtEverySize) {
  softmax::Problem problem;
  for (problem.columns = 1; problem.columns < std::int64_t{1} << 40;
       problem.columns += 1 + problem.columns / 5) {
    for (const DType dtype : {kHalf, DType::kFloat32, DType::kFloat64}) {
      for (const auto direction : {softmax::Direction::kForward, softmax::Direction::kBackward}) {
        problem.dtype = dtype;
        problem.direction = direction;
        problem.rows = (std::int64_t{1} << 40) / problem.columns;
        // Gaps between the rows keep short ones out of tiles.
        problem.values.stride = problem.columns + (dtype == DType::kFloat32 ? 1 : 0);
        problem.gradients.stride = problem.results.stride = problem.columns;
        expect_launchable(problem, gpu_with(Backend::kCuda, 32, 227 << 10), 8);
        expect_launchable(problem, gpu_with(Backend::kCuda, 32, 227 << 10), 16);
        expect_launchable(problem, gpu_with(Backend::kCuda, 32, 99 << 10), 1);
        expect_launchable(problem, gpu_with(Backend::kHip, 32, 64 << 10), 1);
        expect_launchable(problem, gpu_with(Backend::kHip, 64, 64 << 10), 1);
      }
    }
  }
}

TEST(SoftmaxPlan, SpreadsFewWideRowsOverNoMoreBlocksThanRunAtOnce) {
  DeviceProperties device = gpu_with(Backend::kCuda, 32, 227 << 10);
  softmax::Problem problem;
  problem.columns = 1 << 22;
  for (const int multiprocessors : {16, 132, 1000}) {
    device.multiprocessors = multiprocessors;
    for (problem.rows = 1; problem.rows < 3000; problem.rows += 1 + problem.rows / 4) {
      const softmax::Plan plan = require(softmax::plan_for(problem, device, 16));
      const auto spread = softmax::spread_out(problem, device, plan);
      if (!spread) {
        EXPECT_GT(problem.rows * plan.cluster_blocks, multiprocessors);
        continue;
      }
      const LaunchShape shape = softmax::shape_of(problem, *spread);
      EXPECT_TRUE(shape.cooperative);
      EXPECT_LE(shape.grid.x, shape.block.x);
      EXPECT_LE(shape.grid.x * shape.grid.y * shape.block.x,
                multiprocessors * softmax::kMaxThreads);
    }
  }
}

TEST(SoftmaxPlan, NeverGuessesAWarpSize) {
  softmax::Problem problem;
  problem.rows = problem.columns = 100;
  EXPECT_FALSE(softmax::plan_for(problem, gpu_with(Backend::kHip, 0, 64 << 10), 1).ok());
}

class LargeSoftmax : public DeviceTest {};

// pytorch/pytorch#146704 put a batch on a grid axis that ends at 65,535.
TEST_F(LargeSoftmax, TakesMoreThan65535Rows) {
  EXPECT_TRUE(softmax_is_right({SoftmaxOp::kForward, kHalf, 65537, 4}));
}

// For softmax, forward or backward. `planner` stands in for plan_for().
template <class Planner>
::testing::AssertionResult is_right_as_planned(const SoftmaxCase& spec, Planner planner) {
  const bool forward = spec.op == SoftmaxOp::kForward;
  const SoftmaxInputs inputs = random_softmax_inputs(spec);
  const GuardedArray values(spec.dtype, inputs.values);
  const GuardedArray gradients(spec.dtype, forward ? inputs.values : inputs.gradients);
  const GuardedArray results = GuardedArray::of_nans(spec.dtype, inputs.values.size());
  const softmax::Problem problem{
      .operation = "test",
      .direction = forward ? softmax::Direction::kForward : softmax::Direction::kBackward,
      .dtype = spec.dtype,
      .rows = spec.rows,
      .columns = spec.columns,
      .values = {values.data(), spec.columns},
      .gradients = {gradients.data(), spec.columns},
      .results = {results.data(), spec.columns}};
  const auto completed = completes(softmax::run(problem, planner(problem), {}));
  return completed ? matches_softmax_reference(spec, inputs, results.read()) : completed;
}

TEST_F(LargeSoftmax, SplitsRowsThatExceedOneGrid) {
  DeviceProperties small_grid = device();
  small_grid.max_grid[0] = 3;
  small_grid.multiprocessors = 1;
  for (const std::int64_t columns : {31, 301}) {
    const LaunchProbe probe;
    EXPECT_TRUE(is_right_as_planned(
        {SoftmaxOp::kBackward, kHalf, 500, columns},
        [&](const auto& problem) { return require(softmax::plan_for(problem, small_grid, 1)); }));
    EXPECT_GT(probe.launches().size(), 1U);
  }
}

// Rows that need a cluster, or are streamed, are too long for compute-sanitizer's racecheck.
TEST_F(LargeSoftmax, TheTeamsOfTheWidestRowsAlsoTakeShortOnes) {
  const int most = require(softmax::kernels_have_clusters()) ? device().max_blocks_per_cluster : 1;
  for (int blocks = 1; blocks <= most; blocks *= 2) {
    for (const bool held : {true, false}) {
      const softmax::Plan plan{.method = held ? softmax::Method::kHeld : softmax::Method::kStreamed,
                               .row_threads = 128,
                               .cluster_blocks = blocks,
                               .launch_rows = 2};
      for (const DType dtype : {kHalf, DType::kFloat32, DType::kFloat64}) {
        for (const SoftmaxOp op : {SoftmaxOp::kForward, SoftmaxOp::kBackward}) {
          EXPECT_TRUE(is_right_as_planned({op, dtype, 2, 2051}, [&](const auto&) { return plan; }))
              << blocks << " blocks, held " << held;
        }
      }
    }
  }
}

TEST_F(LargeSoftmax, AGridThatSpreadsTheWidestRowsAlsoTakesShortOnes) {
  const softmax::Plan plan{.method = softmax::Method::kStreamed,
                           .row_threads = 64,
                           .spread_blocks = 3,
                           .launch_rows = 2};
  for (const DType dtype : {kHalf, DType::kFloat32, DType::kFloat64}) {
    for (const SoftmaxOp op : {SoftmaxOp::kForward, SoftmaxOp::kBackward}) {
      // Other backends must refuse, since their blocks would not wait for each other.
      const auto right =
          is_right_as_planned({op, dtype, 2, 2051}, [&](const auto&) { return plan; });
      EXPECT_EQ(static_cast<bool>(right), device().backend == Backend::kCuda) << right.message();
    }
  }
}

// The last row starts past element 2^31, yet only three pages are touched.
TEST_F(LargeSoftmax, IndexesRowsWith64Bits) {
  constexpr std::int64_t kStride = (std::int64_t{1} << 30) + 1;
  for (const SoftmaxOp op : kSoftmaxOps) {
    const SoftmaxCase spec{op, kHalf, 3, 2};
    SoftmaxInputs inputs = random_softmax_inputs(spec);
    inputs.gradients = inputs.values;
    GuardedArray data = GuardedArray::untouched(kHalf, 2 * kStride + 2);
    for (int row = 0; row < 3; ++row) {
      data.write(row * kStride, {inputs.values[2 * row], inputs.values[2 * row + 1]});
    }
    const OutputTensor<2> view(data.data(), kHalf, {3, 2}, {kStride, 1});
    ASSERT_TRUE(completes(call_softmax(op, view, view, view)));
    std::vector<double> results;
    for (int row = 0; row < 3; ++row) {
      for (const double value : data.read(row * kStride, 2)) results.push_back(value);
    }
    EXPECT_TRUE(matches_softmax_reference(spec, inputs, results));
  }
}

#ifndef REGRAFT_EMULATED  // Emulating billions of elements would take many minutes.

// pytorch/pytorch#52715, at its reported size.
TEST_F(LargeSoftmax, TheLastOf1100MillionRowsAreRight) {
  constexpr std::int64_t kRows = 1'100'000'000;
  for (const SoftmaxOp op : {SoftmaxOp::kLogForward, SoftmaxOp::kLogBackward}) {
    const SoftmaxCase last{op, kHalf, 100, 2};
    SoftmaxInputs inputs = random_softmax_inputs(last);
    inputs.gradients = inputs.values;
    GuardedArray data = GuardedArray::of_nans(kHalf, 2 * kRows);
    data.write(2 * kRows - 200, inputs.values);
    const OutputTensor<2> view(data.data(), kHalf, {kRows, 2});
    ASSERT_TRUE(completes(call_softmax(op, view, view, view)));
    EXPECT_TRUE(matches_softmax_reference(last, inputs, data.read(2 * kRows - 200, 200)));
  }
}

TEST_F(LargeSoftmax, ARowOfMoreThan2To31ColumnsIsRight) {
  constexpr std::int64_t kColumns = (std::int64_t{1} << 31) + 1001;
  GuardedArray data = GuardedArray::untouched(kHalf, kColumns);
  require(fill_bytes("test", data.data(), 0, 2 * kColumns));
  data.write(0, {100});
  data.write(kColumns - 1, {100});
  const OutputTensor<2> view(data.data(), kHalf, {1, kColumns});
  ASSERT_TRUE(completes(softmax_forward(view, view)));
  EXPECT_TRUE(all_close(data.read(0, 2), {0.5, 0}, {}));
  EXPECT_TRUE(all_close(data.read(kColumns - 2, 2), {0, 0.5}, {}));
}

#endif

}  // namespace
}  // namespace regraft::kernels::testing
