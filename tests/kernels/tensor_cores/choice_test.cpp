// Which problems the tensor-core kernels take. None of this needs a GPU.
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <functional>
#include <tuple>

#include "attention/fast_path.hpp"
#include "attention/tiled/choice.hpp"

#ifdef REGRAFT_CUDA
#include "attention/cuda/tensor_map.hpp"
#endif

namespace regraft::kernels::attention::fast {
namespace {

constexpr std::array kOperands{
    +[](BackwardProblem& p) { return &p.q; },    +[](BackwardProblem& p) { return &p.k; },
    +[](BackwardProblem& p) { return &p.v; },    +[](BackwardProblem& p) { return &p.out; },
    +[](BackwardProblem& p) { return &p.dout; }, +[](BackwardProblem& p) { return &p.dq; },
    +[](BackwardProblem& p) { return &p.dk; },   +[](BackwardProblem& p) { return &p.dv; }};

class TensorCoreChoice : public ::testing::Test {
 protected:
  TensorCoreChoice() {
    device.backend = Backend::kCuda;
    device.compute_capability = 80;
    device.warp_size = 32;
    device.max_shared_bytes_per_block = std::size_t{163} * 1024;
    problem.dtype = DType::kBFloat16;
    problem.batch = 2;
    problem.queries = problem.keys = {nullptr, 4, 100, 100};
    problem.head_size = problem.value_size = 64;
    for (const auto operand : kOperands) *operand(problem) = {memory.data(), 25600, 6400, 64};
  }

  // How many of the two passes take the problem once it is changed.
  int passes_with(const std::function<void(BackwardProblem&)>& change) const {
    BackwardProblem changed = problem;
    change(changed);
    return (accepts_forward(changed, device) ? 1 : 0) + (accepts_backward(changed, device) ? 1 : 0);
  }

  [[nodiscard]] int passes_at_head_size(int size) const {
    return passes_with([&](auto& p) { p.head_size = p.value_size = size; });
  }

  alignas(16) std::array<char, 32> memory{};
  DeviceProperties device;
  BackwardProblem problem;
};

TEST_F(TensorCoreChoice, HeadSizesAreMultiplesOfEight) {
  for (int size = 1; size <= kMaxAttentionHeadSize; ++size) {
    EXPECT_EQ(passes_at_head_size(size), size % 8 == 0 ? 2 : 0) << size;
  }
}

TEST_F(TensorCoreChoice, OtherSizesAndScalesAreLeftToThePortableKernels) {
  EXPECT_EQ(passes_with([](auto& p) { p.dtype = DType::kFloat16; }), 2);
  EXPECT_EQ(passes_with([](auto& p) { p.mask.kind = MaskKind::kBoolean; }), 2);
  EXPECT_EQ(passes_with([](auto& p) { p.value_size = 32; }), 2);
  EXPECT_EQ(passes_with([](auto& p) { p.value_size = 33; }), 0);
  for (const float scale : {0.0F, -1.0F, 1e-40F, 3e38F}) {
    EXPECT_EQ(passes_with([&](auto& p) { p.scale = scale; }), 0) << scale;
  }
}

#ifdef REGRAFT_CUDA
TEST_F(TensorCoreChoice, Fp32TakesAnyAlignmentAndScaleFromHeadSize2IfThereIsMemory) {
  problem.dtype = DType::kFloat32;
  problem.q.data = memory.data() + 4;
  problem.scale = -1;
  problem.deterministic = true;
  for (const auto& [kibibytes, wide_passes] : {std::pair{99, 0}, {163, 1}, {227, 2}}) {
    device.max_shared_bytes_per_block = std::size_t{1024} * kibibytes;
    EXPECT_EQ(passes_at_head_size(1), 0);
    EXPECT_EQ(passes_at_head_size(2), 2);
    EXPECT_EQ(passes_at_head_size(127), 2);
    EXPECT_EQ(passes_at_head_size(129), wide_passes);
  }
}
#else
TEST_F(TensorCoreChoice, Fp32IsLeftToThePortableKernels) {
  EXPECT_EQ(passes_with([](auto& p) { p.dtype = DType::kFloat32; }), 0);
}
#endif

TEST_F(TensorCoreChoice, ADeterministicBackwardPassEndsAtHeadSize128) {
  problem.deterministic = true;
  EXPECT_EQ(passes_at_head_size(128), 2);
  EXPECT_EQ(passes_at_head_size(136), 1);
}

TEST_F(TensorCoreChoice, AMaskComesInChunksOnlyIfEveryRowIsAligned) {
  const auto route = [&](MaskKind kind, int offset, std::int64_t row, std::int64_t column) {
    return route_of({kind, {memory.data() + offset, 0, 1600, row}, column});
  };
  EXPECT_EQ(route(MaskKind::kAddFloat, 4, 0, 3), MaskRoute::kByKey);
  EXPECT_EQ(route(MaskKind::kAddElement, 0, 104, 1), MaskRoute::kChunks);
  EXPECT_EQ(route(MaskKind::kBoolean, 0, 112, 1), MaskRoute::kChunks);
  EXPECT_EQ(route(MaskKind::kBoolean, 0, 104, 1), MaskRoute::kElements);
  EXPECT_EQ(route(MaskKind::kBoolean, 8, 112, 1), MaskRoute::kElements);
  EXPECT_EQ(route(MaskKind::kBoolean, 0, 112, 0), MaskRoute::kElements);
  EXPECT_EQ(route(MaskKind::kAddFloat, 0, 112, 1), MaskRoute::kElements);
}

// pytorch/pytorch#183484 judged alignment by the strides alone.
TEST_F(TensorCoreChoice, EveryPointerAndStrideMustBeAligned) {
  for (std::size_t i = 0; i < kOperands.size(); ++i) {
    const auto operand = kOperands.at(i);
    const int left = i < 4 ? 0 : 1;  // A forward pass does not touch the gradients.
    EXPECT_EQ(passes_with([&](auto& p) { operand(p)->data = memory.data() + 8; }), left) << i;
    for (const auto stride :
         {&Operand::batch_stride, &Operand::head_stride, &Operand::row_stride}) {
      EXPECT_EQ(passes_with([&](auto& p) { operand(p)->*stride += 4; }), left) << i;
    }
  }
}

TEST_F(TensorCoreChoice, TheDeviceMustHaveTheInstructionsAndTheMemory) {
  device.max_shared_bytes_per_block = std::size_t{99} * 1024;
  EXPECT_EQ(passes_at_head_size(128), 2);
  EXPECT_EQ(passes_at_head_size(136), 1);
  problem.mask.kind = MaskKind::kBoolean;
  EXPECT_EQ(passes_at_head_size(128), 2);
  EXPECT_EQ(passes_at_head_size(136), 0);
  device.warp_size = 64;
  EXPECT_EQ(passes_at_head_size(64), 0);
  device.warp_size = 32;
  device.compute_capability = 75;
  EXPECT_EQ(passes_at_head_size(64), 0);
  EXPECT_EQ(workspace_bytes(problem, device), 0U);
}

TEST_F(TensorCoreChoice, TilesMustBeCountableIn32Bits) {
  EXPECT_EQ(passes_with([](auto& p) { p.batch = 1 << 20; }), 2);
  EXPECT_EQ(passes_with([](auto& p) { p.batch = 1 << 28; }), 0);
}

TEST_F(TensorCoreChoice, AmdTargetsHaveAStepOnlyAtItsOwnWidth) {
  device = {.backend = Backend::kHip, .name = "", .architecture = ""};
  device.max_shared_bytes_per_block = kAmdSharedBytes;
  for (const auto& [name, lanes, step] : {std::tuple{"gfx90a", 64, StepKind::kMfma},
                                          {"gfx942", 64, StepKind::kMfma},
                                          {"gfx1100", 32, StepKind::kWmma},
                                          {"gfx1100", 64, StepKind::kNone},
                                          {"gfx1030", 32, StepKind::kNone},
                                          {"gfx1201", 32, StepKind::kNone},
                                          {"gfx908", 64, StepKind::kNone}}) {
    device.architecture = name;
    device.warp_size = lanes;
    EXPECT_EQ(step_of(device), step) << name;
    EXPECT_EQ(tiles_backward(problem, device), step != StepKind::kNone) << name;
  }
}

TEST_F(TensorCoreChoice, ATargetThatOnlyCoversADeviceHasNoStepForIt) {
  for (const char* targets : {"gfx942", "gfx90a:xnack+,gfx942:sramecc+:xnack-,gfx1100", "native"}) {
    EXPECT_TRUE(is_built_for("gfx942", targets)) << targets;
  }
  for (const char* targets : {"gfx9-4-generic", "gfx90a:xnack+,amdgcnspirv", "gfx94", ""}) {
    EXPECT_FALSE(is_built_for("gfx942", targets)) << targets;
  }
}

TEST_F(TensorCoreChoice, AmdTakesNeitherWideHeadsNorGridsOf2To32Threads) {
  device = {.backend = Backend::kHip, .name = "", .architecture = "gfx942", .warp_size = 64};
  device.max_shared_bytes_per_block = kAmdSharedBytes;
  problem.head_size = 128;
  EXPECT_TRUE(tiles_forward(problem, device));
  problem.head_size = 136;
  EXPECT_FALSE(tiles_forward(problem, device));
  problem.head_size = 64;
  problem.batch = 1 << 21;
  EXPECT_FALSE(tiles_forward(problem, device));
}

#ifdef REGRAFT_CUDA
TEST_F(TensorCoreChoice, TheCopyEngineTakesNeitherBroadcastAxesNorHugeStrides) {
  const auto mappable = [&](std::int64_t batch, std::int64_t head, std::int64_t row) {
    return is_mappable(problem, problem.keys, {memory.data(), batch, head, row});
  };
  EXPECT_TRUE(mappable(std::int64_t{1} << 38, 6400, std::int64_t{1} << 32));
  EXPECT_FALSE(mappable(std::int64_t{1} << 39, 6400, 64));
  EXPECT_FALSE(mappable(25600, 6400, std::int64_t{1} << 33));
  EXPECT_FALSE(mappable(0, 6400, 64));
  problem.batch = 1;
  EXPECT_TRUE(mappable(0, 6400, 64));
}
#endif

}  // namespace
}  // namespace regraft::kernels::attention::fast
