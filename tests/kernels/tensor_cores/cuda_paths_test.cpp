// What is particular to some of CUDA's tensor-core paths: masks, wide heads and decoding.
#include "cuda_paths.hpp"

#include <cuda_runtime_api.h>

#include <array>
#include <cmath>
#include <deque>

#include "testing/recorded_graph.hpp"

namespace regraft::kernels::testing {
namespace {

TEST_F(CudaPaths, RaggedSequencesInFp32AndAtTheWidestHeads) {
  int turn = 0;
  for (const DType dtype : {DType::kFloat32, DType::kBFloat16, DType::kFloat16}) {
    for (const auto& [head_size, value_size] : {std::pair{256, 256},
                                                {200, 136},
                                                {40, 256},
                                                {192, 128},
                                                {128, 72},
                                                {136, 184},
                                                {64, 160}}) {
      ++turn;
      expect_right({.dtype = dtype,
                    .layout = Layout::kPacked,
                    .queries = {270, 0, 65, 17, 3},
                    .keys = {131, 5, 200, 17, 0},
                    .key_heads = 1 + turn % 2,
                    .group = 2 - turn % 2,
                    .head_size = head_size,
                    .value_size = value_size,
                    .causal = kAlignments.at(turn % 3),
                    .deterministic = head_size == 192,
                    .padding = 8,
                    .guard = turn % 2 == 0 ? Guard::kAfter : Guard::kBefore});
    }
  }
}

// With an odd number of keys, the rows start at every distance from a multiple of 16 bytes. The
// mask itself does start at one, as it has a multiple of 16 elements or follows its guard.
TEST_F(CudaPaths, MaskRowsMayStartAnywhere) {
  int turn = 0;
  for (const int head_size : {64, 128, 136}) {
    for (const DType dtype : {DType::kBool, DType::kBFloat16}) {
      for (const int keys : {7, 263, 266}) {
        expect_right_under({.dtype = DType::kBFloat16,
                            .queries = {276, 276},
                            .keys = {keys, keys},
                            .group = 2,
                            .head_size = head_size,
                            .causal = kAlignments.at(++turn / 2 % 3)},
                           dtype, {2, 2, 276, keys});
      }
    }
  }
}

TEST_F(CudaPaths, MasksAtTheWidestHeadsOverSeveralTiles) {
  int turn = 0;
  for (const DType dtype : {DType::kBool, DType::kBFloat16}) {
    for (const std::int64_t rows : {1, 270}) {
      ++turn;
      expect_right_under({.dtype = DType::kBFloat16,
                          .layout = Layout::kPacked,
                          .queries = {270, 0, 65},
                          .keys = {131, 5, 208},
                          .group = 2,
                          .head_size = turn % 2 == 0 ? 256 : 192,
                          .value_size = turn > 2 ? 256 : 128,
                          .causal = kAlignments.at(turn % 3)},
                         dtype, {3, 2, rows, 208});
    }
  }
}

// The mask hides every key from the second head, and key 3 from both.
TEST_F(CudaPaths, AMaskAtTheWidestHeadsMayHideAWholeHeadOrANan) {
  for (const DType kind : {DType::kBool, DType::kFloat32}) {
    const AttentionCase problem{.dtype = DType::kFloat16,
                                .queries = {140},
                                .keys = {150},
                                .group = 2,
                                .head_size = 200,
                                .deterministic = kind == DType::kBool};
    AttentionInputs inputs = random_inputs(problem);
    HostMask& mask = inputs.mask.emplace(random_mask(kind, {1, 2, 1, 150}));
    for (int i = 0; i < 2 * 150; ++i) {
      if (i == 3 || i >= 150) mask.values[i] = kind == DType::kBool ? 0 : -INFINITY;
    }
    expect_right(problem, inputs);
    for (const auto input : {&AttentionInputs::k, &AttentionInputs::v}) {
      AttentionInputs spoiled = inputs;
      (spoiled.*input).fill(3, 4, NAN);
      EXPECT_TRUE(matches_reference(problem, spoiled));
    }
  }
}

TEST_F(CudaPaths, ShortSequencesFollowEachOtherThroughOneBlock) {
  for (const Causal causal : kAlignments) {
    expect_right({.dtype = DType::kBFloat16,
                  .layout = Layout::kPacked,
                  .queries = {197, 256, 0, 17, 129, 64},
                  .keys = {197, 70, 9, 300, 0, 128},
                  .group = 3,
                  .head_size = 56,
                  .causal = causal});
  }
}

TEST_F(CudaPaths, ANanInTheFutureDoesNotReachThePast) {
  for (const auto& [dtype, head_size] :
       {std::pair{DType::kFloat32, 64}, {DType::kFloat32, 256}, {DType::kFloat16, 256}}) {
    const AttentionCase problem{.dtype = dtype,
                                .queries = {90},
                                .keys = {90},
                                .head_size = head_size,
                                .causal = Causal::kTopLeft};
    const AttentionResults clean = reference_attention(problem, random_inputs(problem));
    const auto expect_clean = [&](HostTensor AttentionInputs::* input,
                                  HostTensor AttentionResults::* result, int first, int end) {
      AttentionInputs inputs = random_inputs(problem);
      (inputs.*input).fill(25, 26, NAN);
      const AttentionResults results = run_attention(problem, inputs);
      EXPECT_TRUE(all_close((results.*result).positions(first, end),
                            (clean.*result).positions(first, end), {0.01}))
          << describe(problem);
      EXPECT_TRUE(std::isnan(results.dq.positions(25, 26)[0]));
    };
    expect_clean(&AttentionInputs::v, &AttentionResults::out, 0, 25);
    expect_clean(&AttentionInputs::k, &AttentionResults::dq, 0, 25);
    expect_clean(&AttentionInputs::q, &AttentionResults::dk, 26, 90);
    expect_clean(&AttentionInputs::dout, &AttentionResults::dv, 26, 90);
  }
}

// Each query is its own key, in signs alone, so at such scales it sees nothing else.
TEST_F(CudaPaths, HugeScoresInFp32AndAtTheWidestHeads) {
  for (const auto& [dtype, head_size] : {std::pair{DType::kFloat32, 64}, {DType::kFloat16, 256}}) {
    for (const float scale : {20.0F, 7e9F}) {
      const AttentionCase problem{
          .dtype = dtype, .queries = {70}, .keys = {70}, .head_size = head_size, .scale = scale};
      AttentionInputs inputs = random_inputs(problem);
      for (double& x : inputs.k.values) x = std::copysign(1.0, x);
      inputs.q = inputs.k;
      const AttentionResults results = run_attention(problem, inputs);
      const Tolerance close{dtype == DType::kFloat32 ? 1e-6 : 4e-3};
      EXPECT_TRUE(all_close(results.out.values, inputs.v.values, close)) << scale;
      EXPECT_TRUE(all_close(results.dv.values, inputs.dout.values, close)) << scale;
    }
  }
}

TEST_F(CudaPaths, WhatAMaskHidesHasNoEffectInFp32OrInUnalignedRows) {
  for (const DType dtype : {DType::kFloat32, DType::kFloat16}) {
    const AttentionCase problem{.dtype = dtype, .queries = {32}, .keys = {71}, .head_size = 64};
    for (const DType kind : {DType::kBool, dtype}) {
      AttentionInputs inputs = random_inputs(problem);
      HostMask& mask = inputs.mask.emplace(random_mask(kind, {1, 1, 32, 71}));
      for (int i = 0; i < 32 * 71; ++i) {
        if (i / 71 == 2 || i % 71 == 3) mask.values[i] = kind == DType::kBool ? 0 : -INFINITY;
      }
      for (HostTensor* tensor : {&inputs.q, &inputs.dout}) tensor->fill(2, 3, NAN);
      for (HostTensor* tensor : {&inputs.k, &inputs.v}) tensor->fill(3, 4, INFINITY);
      EXPECT_TRUE(matches_reference(problem, inputs));
    }
  }
}

TEST_F(CudaPaths, DecodingSpreadsFewHeadsOverTheDevice) {
  for (const int head_size : {40, 128, 256}) {
    const AttentionCase problem{.dtype = DType::kFloat16,
                                .layout = Layout::kPacked,
                                .queries = {3, 0},  // Some blocks have no rows.
                                .keys = {head_size == 40 ? 33000 : 17000, 70},
                                .group = head_size == 128 ? 7 : 2,
                                .head_size = head_size,
                                .causal = Causal::kBottomRight};
    EXPECT_TRUE(expect_right_forward(problem).cooperative);
  }
}

TEST_F(CudaPaths, DozensOfQueriesWithManyKeysAreDecodedToo) {
  for (const Causal causal : kAlignments) {
    const AttentionCase problem{.dtype = DType::kBFloat16,
                                .queries = {37},
                                .keys = {4100},
                                .group = 3,
                                .head_size = 40,
                                .causal = causal};
    EXPECT_GT(expect_right_forward(problem).grid.x, 7);  // The tiles of 16 rows.
  }
}

TEST_F(CudaPaths, SpreadDecodingHidesANanAndCanBeReplayed) {
  const attention::AssumedDevice assumed(without_clusters());
  const AttentionCase problem = decoding(1500);
  AttentionInputs inputs = random_inputs(problem);
  inputs.mask = random_mask(DType::kBool, {1, 1, 1, 1500});
  inputs.mask->values[700] = 0;
  for (HostTensor* tensor : {&inputs.k, &inputs.v}) tensor->fill(700, 701, NAN);
  AttentionRun run(problem, inputs);
  RecordedGraph([&](Stream stream) { EXPECT_EQ(run.forward(stream).message(), ""); }).replay();
  ASSERT_TRUE(completes(run.backward()));
  EXPECT_EQ(describe_mismatch(problem.dtype, run.results(), reference_attention(problem, inputs)),
            "");
}

// Such calls share one piece of memory.
TEST_F(CudaPaths, SpreadDecodingOnSeveralStreamsAtOnce) {
  const attention::AssumedDevice assumed(without_clusters());
  const AttentionCase problem = decoding(1500);
  std::array<cudaStream_t, 6> streams{};
  std::deque<AttentionRun> runs;
  std::vector<HostTensor> alone;
  for (cudaStream_t& stream : streams) {
    ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
    AttentionRun& run = runs.emplace_back(problem, random_inputs(problem, runs.size()));
    ASSERT_TRUE(completes(run.forward()));
    alone.push_back(run.results().out);
  }
  for (int round = 0; round < 20; ++round) {
    for (std::size_t i = 0; i < 5 * streams.size(); ++i) {
      ASSERT_TRUE(runs[i % runs.size()].forward({streams.at(i % runs.size())}).ok());
    }
    ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      ASSERT_EQ(runs[i].results().out.values, alone[i].values);
    }
  }
  for (cudaStream_t stream : streams) EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

}  // namespace
}  // namespace regraft::kernels::testing
