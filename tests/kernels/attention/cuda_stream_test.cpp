// All of a call's work goes on its stream, and the call never waits, so a CUDA graph can record it.
#include <cuda_runtime_api.h>

#include <memory>

#include "testing/attention/run.hpp"

namespace regraft::kernels::testing {
namespace {

using AttentionStreams = DeviceTest;

void expect_recorded(AttentionCase problem, cudaStream_t stream) {
  const AttentionInputs inputs = random_inputs(problem);
  AttentionRun run(problem, inputs);
  ASSERT_TRUE(completes(run.forward()));
  ASSERT_TRUE(completes(run.backward()));
  const AttentionResults before = reference_attention(problem, inputs);

  run.options.scale = problem.scale = 0.3F;
  cudaGraph_t graph = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  EXPECT_EQ(run.forward({stream}).message(), "");
  EXPECT_EQ(run.backward({stream}).message(), "");
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  const std::shared_ptr<CUgraph_st> graph_owner(graph, cudaGraphDestroy);
  EXPECT_EQ(describe_mismatch(problem.dtype, run.results(), before), "")
      << "work escaped the stream";

  cudaGraphExec_t replay = nullptr;
  ASSERT_EQ(cudaGraphInstantiate(&replay, graph, 0), cudaSuccess);
  const std::shared_ptr<CUgraphExec_st> replay_owner(replay, cudaGraphExecDestroy);
  for (int round = 0; round < 2; ++round) ASSERT_EQ(cudaGraphLaunch(replay, stream), cudaSuccess);
  ASSERT_TRUE(completes({}, {stream}));
  EXPECT_EQ(describe_mismatch(problem.dtype, run.results(), reference_attention(problem, inputs)),
            "");
}

TEST_F(AttentionStreams, BothPassesCanBeRecordedAndReplayed) {
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  const std::shared_ptr<CUstream_st> stream_owner(stream, cudaStreamDestroy);
  for (const Layout layout : {Layout::kHeadsOuter, Layout::kPacked}) {
    on_every_attention_path([&] {
      expect_recorded({.dtype = DType::kFloat16,
                       .layout = layout,
                       .queries = {70, 70},
                       .keys = {150, 150},
                       .group = 2,
                       .head_size = 64,
                       .causal = Causal::kBottomRight},
                      stream);
    });
  }
}

}  // namespace
}  // namespace regraft::kernels::testing
