// The tensor-core kernels for masks, decoding, unequal head sizes and a deterministic dq.
#include <cfloat>
#include <cmath>

#include "attention/dispatch.hpp"
#include "attention/fast_path.hpp"
#include "attention/tiled/passes.hpp"
#include "emulator/tally.hpp"
#include "testing/attention/run.hpp"

namespace regraft::kernels::testing {
namespace {

constexpr std::array kCausal{Causal::kNone, Causal::kTopLeft, Causal::kBottomRight};
using Sizes = std::array<std::int64_t, 4>;

class TensorCoreVariants : public DeviceTest {
 protected:
  // On each tuned path, and with so few multiprocessors that a block takes several tiles. A pass
  // that goes wrong with a NaN is redone another way, which would hide the fault, so that must not
  // have happened. Going forward, only the emulator can tell.
  void expect_right(const AttentionCase& problem, const AttentionInputs& inputs) {
    const AttentionResults reference = reference_attention(problem, inputs);
    for (attention::AttentionPath path : attention::fast::paths_of(device())) {
      SCOPED_TRACE(describe(problem) + " on " + path.name);
      if (std::max(problem.head_size, problem.value_columns()) > 128 &&
          path.device.max_shared_bytes_per_block < attention::fast::kLargeSharedBytes) {
        continue;
      }
      path.device.multiprocessors = 2;
      const attention::AssumedDevice assumed(path.device);
      AttentionRun run(problem, inputs);
      emulator::slow_paths_taken = 0;
      ASSERT_TRUE(completes(run.forward()));
      EXPECT_EQ(emulator::slow_paths_taken, 0) << "rows were recomputed";
      ASSERT_TRUE(completes(run.backward()));
      EXPECT_EQ(describe_mismatch(problem.dtype, run.results(), reference), "");
      EXPECT_EQ(run.workspace().read<int>()[0], 0) << "it was redone";
    }
  }

  [[nodiscard]] bool emulated() const { return device().backend == Backend::kEmulated; }

  // Each kind of mask: the same for all queries, with aligned rows if `keys` allows, and so on.
  // The emulator is slow, so it takes every fifth of a test's combinations.
  void expect_right_under_masks(const AttentionCase& problem, std::initializer_list<Sizes> shapes) {
    AttentionInputs inputs = random_inputs(problem);
    for (const DType dtype : {DType::kBool, problem.dtype, DType::kFloat32}) {
      for (const Sizes& sizes : shapes) {
        if (emulated() && combinations_++ % 5 != 0) continue;
        SCOPED_TRACE(std::string(name_of(dtype)) + " mask " + ::testing::PrintToString(sizes));
        inputs.mask = random_mask(dtype, sizes);
        expect_right(problem, inputs);
      }
    }
  }

 private:
  int combinations_ = 0;
};

TEST_F(TensorCoreVariants, EveryKindOfMaskByEveryRoute) {
  const int queries = emulated() ? 70 : 150;
  int turn = 0;
  for (const int head_size : {64, 128, 136}) {
    for (const int keys : {144, 141}) {
      ++turn;
      expect_right_under_masks({.dtype = turn % 4 < 2 ? DType::kFloat16 : DType::kBFloat16,
                                .queries = {queries, queries},
                                .keys = {keys, keys},
                                .group = 2,
                                .head_size = head_size,
                                .causal = kCausal.at(turn % 3),
                                .guard = turn % 2 == 0 ? Guard::kAfter : Guard::kBefore},
                               {{2, 1, 1, keys}, {1, 2, queries, keys}});
    }
  }
}

// Under this causal mask the first sequence has queries that see no key, and the mask counts them.
TEST_F(TensorCoreVariants, MasksOfPackedSequencesAreIndexedByPosition) {
  for (const bool deterministic : {false, true}) {
    expect_right_under_masks({.dtype = DType::kFloat16,
                              .layout = Layout::kPacked,
                              .queries = {200, 0, 3, 70},
                              .keys = {131, 5, 272, 0},
                              .head_size = deterministic ? 128 : 64,
                              .causal = Causal::kBottomRight,
                              .deterministic = deterministic},
                             {{4, 1, 200, 272}, {4, 1, 1, 272}, {1, 1, 200, 1}});
  }
}

TEST_F(TensorCoreVariants, WhatAMaskHidesHasNoEffect) {
  for (const int queries : {6, 40}) {  // Decoding, and not.
    for (const DType dtype : {DType::kBool, DType::kBFloat16}) {
      for (const int mask_rows : {1, queries}) {
        const AttentionCase problem{.dtype = DType::kBFloat16,
                                    .queries = {queries},
                                    .keys = {80},
                                    .head_size = 64,
                                    .deterministic = mask_rows == 1};
        AttentionInputs inputs = random_inputs(problem);
        HostMask& mask = inputs.mask.emplace(random_mask(dtype, {1, 1, mask_rows, 80}));
        for (int i = 0; i < mask_rows * 80; ++i) {
          if (i / 80 == 2 || i % 80 == 3) mask.values[i] = dtype == DType::kBool ? 0 : -INFINITY;
        }
        expect_right(problem, inputs);
        for (const auto input : {&AttentionInputs::k, &AttentionInputs::v}) {
          AttentionInputs spoiled = inputs;
          (spoiled.*input).fill(3, 4, dtype == DType::kBool ? NAN : INFINITY);
          EXPECT_TRUE(matches_reference(problem, spoiled));
        }
        if (mask_rows == 1) continue;
        for (HostTensor* tensor : {&inputs.q, &inputs.dout}) tensor->fill(2, 3, NAN);
        EXPECT_TRUE(matches_reference(problem, inputs));
      }
    }
  }
}

TEST_F(TensorCoreVariants, TheLargestBiasesSwallowTheScores) {
  const AttentionCase problem{
      .dtype = DType::kFloat16, .queries = {20}, .keys = {70}, .head_size = 64};
  for (const double bias : {-FLT_MAX, FLT_MAX}) {
    AttentionInputs inputs = random_inputs(problem);
    inputs.mask = HostMask{DType::kFloat32, {1, 1, 20, 1}, std::vector<double>(20)};
    inputs.mask->values[7] = bias;
    EXPECT_TRUE(matches_reference(problem, inputs)) << bias;
  }
}

TEST_F(TensorCoreVariants, ValuesMayBeOfAnotherSizeThanKeys) {
  int turn = 0;
  for (const auto& [head_size, value_size] :
       {std::pair{192, 128}, {192, 128}, {192, 128}, {136, 72}, {64, 128}, {128, 8}, {40, 256}}) {
    ++turn;
    const AttentionCase problem{.dtype = turn % 2 == 0 ? DType::kFloat16 : DType::kBFloat16,
                                .layout = Layout::kPacked,
                                .queries = {emulated() ? 40 : 270, 65},
                                .keys = {emulated() ? 20 : 200, 97},
                                .group = 1 + turn % 2,
                                .head_size = head_size,
                                .value_size = value_size,
                                .causal = kCausal.at(turn % 3),
                                .padding = 8};
    expect_right(problem, random_inputs(problem));
  }
}

TEST_F(TensorCoreVariants, ADeterministicPassIsRightAndRepeatsItsBits) {
  for (const int head_size : {64, 128}) {
    for (const Causal causal : kCausal) {
      const AttentionCase problem{.dtype = DType::kBFloat16,
                                  .layout = Layout::kPacked,
                                  .queries = {emulated() ? 70 : 150, 33},
                                  .keys = {emulated() ? 50 : 100, emulated() ? 130 : 520},
                                  .group = 2,
                                  .head_size = head_size,
                                  .causal = causal,
                                  .deterministic = true};
      const AttentionInputs inputs = random_inputs(problem);
      expect_right(problem, inputs);
      if (emulated()) continue;  // Its blocks always run in one order.
      EXPECT_EQ(run_attention(problem, inputs).dq.values, run_attention(problem, inputs).dq.values);
    }
  }
}

// Only CUDA has kernels for decoding.
#ifdef REGRAFT_CUDA
TEST_F(TensorCoreVariants, DecodingTakesAGroupsQueriesTogether) {
  int turn = 0;
  for (const int head_size : {40, 128, 256}) {
    for (const int group : {1, 5}) {
      const AttentionCase problem{.dtype = ++turn % 2 == 0 ? DType::kFloat16 : DType::kBFloat16,
                                  .layout = Layout::kPacked,
                                  .queries = {1, 7, 0, 3, 2},
                                  .keys = {333, 64, 9, 2, 0},
                                  .key_heads = 2,
                                  .group = group,
                                  .head_size = head_size,
                                  .causal = kCausal.at(turn % 3),
                                  .padding = 8};
      expect_right(problem, random_inputs(problem));
    }
  }
  expect_right_under_masks(
      {.dtype = DType::kFloat16, .queries = {3, 3}, .keys = {99, 99}, .group = 4, .head_size = 64},
      {{2, 1, 1, 99}, {1, 4, 3, 99}});
}

TEST_F(TensorCoreVariants, DecodingSplitsLongKeysAmongTheBlocksOfACluster) {
  for (const int keys : {520, 4200}) {
    const AttentionCase problem{.dtype = DType::kBFloat16,
                                .layout = Layout::kPacked,
                                .queries = {3, 1},
                                .keys = {keys, 70},  // The second leaves most blocks without keys.
                                .group = 4,
                                .head_size = 64,
                                .causal = Causal::kBottomRight};
    AttentionInputs inputs = random_inputs(problem);
    const LaunchProbe probe;
    EXPECT_TRUE(matches_reference(problem, inputs));
    if (device().max_blocks_per_cluster > 1 &&
        require(attention::fast::mma_kernels().capability()) >= 90) {
      EXPECT_GT(probe.launches().at(0).shape.cluster_blocks, 1);
    }
    const HostTensor out = reference_attention(problem, inputs).out;
    inputs.v.fill(keys - 1, keys, NAN);  // Only the third query sees it.
    const HostTensor spoiled = run_attention(problem, inputs).out;
    EXPECT_TRUE(all_close(spoiled.positions(0, 2), out.positions(0, 2), {0.01}));
    EXPECT_TRUE(std::isnan(spoiled.positions(2, 3)[0]));
  }
}
#endif

}  // namespace
}  // namespace regraft::kernels::testing
