// Sizes at which grids, 32-bit indices and memory give out.
#include <algorithm>
#include <cmath>

#include "attention/dispatch.hpp"
#include "testing/attention/run.hpp"

namespace regraft::kernels::testing {
namespace {

using AttentionLimits = DeviceTest;

// pytorch/pytorch#146704 and flashinfer-ai/flashinfer#3125 put the batch on a grid axis that ends
// at 65,535. The emulator has the same limit, and gets smaller sequences than the report's.
TEST_F(AttentionLimits, MoreSequencesThanAGridAxisHolds) {
  constexpr std::size_t kBatch = 65536;
  AttentionCase one{.dtype = DType::kFloat16,
                    .layout = Layout::kRowsOuter,
                    .queries = {1},
                    .keys = {1},
                    .head_size = 1};
  if (device().backend != Backend::kEmulated) {
    one.queries = one.keys = {4};
    one.key_heads = 8;
    one.head_size = 64;
  }
  const AttentionInputs inputs = random_inputs(one);
  const std::vector<double> reference = reference_attention(one, inputs).out.values;
  const DeviceTensor::Form form{one.dtype, one.layout, 1, 0, {}};
  const DeviceTensor q(form, inputs.q);
  const DeviceTensor k(form, inputs.k);
  const DeviceTensor v(form, inputs.v);
  const auto repeated = [](OutputTensor<4> view) {
    view.sizes[0] = kBatch;
    view.strides[0] = 0;
    return view;
  };
  const auto expect_right = [&] {
    const GuardedArray out = GuardedArray::of_nans(one.dtype, kBatch * reference.size());
    ASSERT_TRUE(completes(attention_forward(
        {repeated(q.dense()),
         repeated(k.dense()),
         repeated(v.dense()),
         {out.data(), one.dtype, repeated(q.dense()).sizes, q.dense().strides}})));
    for (const std::size_t batch : {std::size_t{0}, kBatch - 2, kBatch - 1}) {
      EXPECT_TRUE(
          all_close(out.read(batch * reference.size(), reference.size()), reference, {2e-3}));
    }
  };
  // At head size 1, every path comes to the portable kernels.
  if (one.head_size == 1) return expect_right();
  on_every_attention_path(expect_right);
}

// To keep the emulator quick, it gets 40 where a GPU gets 65,537.
TEST_F(AttentionLimits, ManySequencesOrHeadsInBothPasses) {
  const int many = device().backend == Backend::kEmulated ? 40 : 65537;
  const std::vector lengths(many, 2);
  for (const Layout layout : {Layout::kHeadsOuter, Layout::kPacked}) {
    EXPECT_TRUE(matches_reference({.dtype = DType::kFloat16,
                                   .layout = layout,
                                   .queries = lengths,
                                   .keys = lengths,
                                   .head_size = 8}));
  }
  EXPECT_TRUE(matches_reference(
      {.dtype = DType::kFloat16, .queries = {2}, .keys = {2}, .key_heads = many, .head_size = 8}));
}

TEST_F(AttentionLimits, BlocksStrideOverMoreWorkThanTheGridHolds) {
  DeviceProperties small = device();
  small.max_grid[0] = 512;       // Counted in threads, as HIP does.
  small.compute_capability = 0;  // For the portable kernels.
  const attention::AssumedDevice assumed(small);
  const AttentionCase problem{.queries = {70, 70, 70}, .keys = {66, 66, 66}, .key_heads = 2};
  const AttentionInputs inputs = random_inputs(problem);
  const LaunchProbe probe;
  const AttentionResults results = run_attention(problem, inputs);
  EXPECT_EQ(describe_mismatch(problem.dtype, results, reference_attention(problem, inputs)), "");
  for (const SeenLaunch& seen : probe.launches()) EXPECT_EQ(seen.shape.grid, (Extent{2, 1, 1}));
}

// Tensors of [2, 2, 3, 64] that share one allocation, and have one axis reach past 2^31 elements.
class FarTensors {
 public:
  explicit FarTensors(std::size_t far_axis) {
    strides_[far_axis] = far_axis == 2 ? kFar / 2 : kFar;
  }

  [[nodiscard]] OutputTensor<4> view(int slot) const {
    return {memory_.data<std::uint16_t>() + slot * kSlot, DType::kFloat16, {2, 2, 3, 64}, strides_};
  }

  void write(int slot, const HostTensor& tensor) {
    for (int row = 0; row < 12; ++row) {
      const double* values = &tensor.values[std::size_t{64} * row];
      memory_.write(start_of(slot, row), {values, values + 64});
    }
  }

  void read(int slot, HostTensor& tensor) const {
    for (int row = 0; row < 12; ++row) {
      std::ranges::copy(memory_.read(start_of(slot, row), 64),
                        &tensor.values[std::size_t{64} * row]);
    }
  }

 private:
  static constexpr std::int64_t kFar = (std::int64_t{1} << 31) + 65536;
  static constexpr std::int64_t kSlot = 1024;

  [[nodiscard]] std::size_t start_of(int slot, int row) const {
    return slot * kSlot + row / 6 * strides_[0] + row % 2 * strides_[1] + row / 2 % 3 * strides_[2];
  }

  std::array<std::int64_t, 4> strides_{384, 192, 64, 1};
  GuardedArray memory_ = GuardedArray::untouched(DType::kFloat16, kFar + 8 * kSlot);
};

AttentionResults run_far_apart(const AttentionCase& problem, const AttentionInputs& inputs,
                               std::size_t far_axis) {
  AttentionResults results = zero_results(problem);
  FarTensors far(far_axis);
  int slot = 0;
  for (const HostTensor* tensor : std::initializer_list<const HostTensor*>{
           &inputs.q, &inputs.k, &inputs.v, &inputs.dout, &results.out, &results.dq, &results.dk,
           &results.dv}) {
    far.write(slot++, *tensor);
  }
  const DeviceTensor lse({DType::kFloat32, Layout::kHeadsOuter, 2, 0, {}}, results.lse);
  const OutputTensor<3> lse_view(lse.dense().data, DType::kFloat32, {2, 2, 3});
  const AttentionBackwardTensors<4> all{far.view(0), far.view(1), far.view(2),
                                        far.view(4), lse_view,    far.view(3),
                                        far.view(5), far.view(6), far.view(7)};
  const std::size_t bytes = require(attention_workspace_bytes(all));
  const GuardedBuffer workspace(bytes, Placement::offset_by(0));
  require(attention_forward({all.q, all.k, all.v, far.view(4), lse_view}));
  require(attention_backward(all, {workspace.data(), bytes}));
  require(synchronize());
  slot = 4;
  for (HostTensor* tensor : {&results.out, &results.dq, &results.dk, &results.dv}) {
    far.read(slot++, *tensor);
  }
  results.lse = lse.read();
  return results;
}

TEST_F(AttentionLimits, OffsetsPast2To31AlongEachAxis) {
  const AttentionCase problem{
      .dtype = DType::kFloat16, .queries = {3, 3}, .keys = {3, 3}, .key_heads = 2, .head_size = 64};
  const AttentionInputs inputs = random_inputs(problem);
  const AttentionResults reference = reference_attention(problem, inputs);
  on_every_attention_path([&] {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      EXPECT_EQ(describe_mismatch(problem.dtype, run_far_apart(problem, inputs, axis), reference),
                "")
          << "axis " << axis;
    }
  });
}

TEST_F(AttentionLimits, WorkspaceGrowsLinearlyWithLength) {
  const auto bytes_for = [](std::int64_t length) {
    const OutputTensor<4> t(nullptr, DType::kBFloat16, {1, 8, length, 128});
    const OutputTensor<3> lse(nullptr, DType::kFloat32, {1, 8, length});
    return require(attention_workspace_bytes({t, t, t, t, lse, t, t, t, t}));
  };
  EXPECT_GT(bytes_for(1024), 0U);
  EXPECT_LE(bytes_for(1 << 28), bytes_for(1024) << 18);
}

TEST_F(AttentionLimits, UncheckedOffsetsNeverLeadOutsideTheTensors) {
  const bool was_debugging = debug_mode();
  set_debug_mode(false);
  for (const Guard guard : {Guard::kAfter, Guard::kBefore}) {
    const AttentionCase problem{.dtype = DType::kFloat16,
                                .layout = Layout::kPacked,
                                .queries = {5, 9},
                                .keys = {9, 5},
                                .head_size = 64,
                                .causal = Causal::kBottomRight,
                                .guard = guard};
    for (const auto& offsets : std::vector<std::vector<std::int32_t>>{
             {0, 5, 4000}, {-4000, 5, 14}, {14, 9, 0}, {INT32_MIN, INT32_MAX, INT32_MIN}}) {
      const GuardedBuffer bad(offsets);
      on_every_attention_path([&] {
        AttentionRun run(problem, random_inputs(problem));
        run.sequences.cu_seqlens_q = run.sequences.cu_seqlens_k = bad.data<std::int32_t>();
        EXPECT_TRUE(completes(run.forward()));
        EXPECT_TRUE(completes(run.backward()));
        EXPECT_NO_THROW(static_cast<void>(run.results()));
      });
    }
  }
  set_debug_mode(was_debugging);
}

// Dao-AILab/flash-attention#2562. The emulator gets one query where the report has hundreds.
TEST_F(AttentionLimits, LongSequencesOfKeysWithNoQueriesHaveZeroGradients) {
  const bool emulated = device().backend == Backend::kEmulated;
  const AttentionCase problem{.dtype = DType::kBFloat16,
                              .layout = Layout::kPacked,
                              .queries = {0, emulated ? 1 : 1208, emulated ? 1 : 840, 0},
                              .keys = {2538, 1742, 840, 3072},
                              .group = 4,
                              .head_size = 256};
  const AttentionResults results = run_attention(problem, random_inputs(problem));
  const auto zero = [](double x) { return x == 0; };
  for (const HostTensor* tensor : {&results.dq, &results.dk, &results.dv}) {
    EXPECT_TRUE(std::ranges::all_of(tensor->values, [](double x) { return std::isfinite(x); }));
    EXPECT_FALSE(std::ranges::all_of(tensor->values, zero));
  }
  for (const HostTensor* tensor : {&results.dk, &results.dv}) {
    EXPECT_TRUE(std::ranges::all_of(tensor->positions(0, 2538), zero));
    EXPECT_TRUE(std::ranges::all_of(tensor->positions(5120, 8192), zero));
  }
}

}  // namespace
}  // namespace regraft::kernels::testing
