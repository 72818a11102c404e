// A case of each of CUDA's tensor-core paths.
#include <utility>

#include "cuda_paths.hpp"

namespace regraft::kernels::testing {
namespace {

// These finish under compute-sanitizer's racecheck, and still fill their buffers more than once.
class SmallCases : public CudaPaths {
 protected:
  static AttentionCase small(DType dtype, int head_size, int keys = 144) {
    return {.dtype = dtype, .queries = {130}, .keys = {keys}, .head_size = head_size};
  }

  void expect_right_by_each_route(int head_size) {
    for (const int keys : {144, 141}) {
      for (const DType dtype : {DType::kBool, DType::kFloat16}) {
        expect_right_under(small(DType::kFloat16, head_size, keys), dtype, {1, 1, 130, keys});
      }
    }
    expect_right_under(small(DType::kFloat16, head_size), DType::kBool, {1, 1, 1, 144});
    expect_right_under(small(DType::kFloat16, head_size), DType::kFloat32, {1, 1, 130, 144});
  }
};

TEST_F(SmallCases, EachLargerHeadSize) {
  for (const auto& [head_size, value_size] :
       {std::pair{128, 128}, {192, 128}, {192, 192}, {256, 256}}) {
    AttentionCase problem = small(DType::kBFloat16, head_size);
    problem.value_size = value_size;
    expect_right(problem);
  }
}

TEST_F(SmallCases, EachTileAtHeadSize64) {
  for (const int queries : {197, 260}) {  // In tiles of two warpgroups, and of three.
    expect_right({.dtype = DType::kFloat16, .queries = {queries}, .keys = {144}, .head_size = 64});
  }
}

TEST_F(SmallCases, Deterministic) {
  for (const int head_size : {64, 128}) {
    AttentionCase problem = small(DType::kFloat16, head_size);
    problem.deterministic = true;
    expect_right(problem);
  }
}

TEST_F(SmallCases, MasksAtHeadSize64) { expect_right_by_each_route(64); }
TEST_F(SmallCases, MasksAtHeadSize128) { expect_right_by_each_route(128); }
TEST_F(SmallCases, MasksAtHeadSize136) { expect_right_by_each_route(136); }

TEST_F(SmallCases, MasksAt192By128) {
  AttentionCase problem = small(DType::kFloat16, 192, 272);
  problem.value_size = 128;
  expect_right_under(problem, DType::kFloat16, {1, 1, 130, 272});
}

TEST_F(SmallCases, Fp32) {
  for (const int head_size : {64, 63, 136}) {
    expect_right({.queries = {66}, .keys = {70}, .head_size = head_size});
  }
  expect_right_under({.queries = {66}, .keys = {70}}, DType::kFloat32, {1, 1, 66, 70});
}

TEST_F(SmallCases, DecodingInABlockAClusterAndAGrid) {
  EXPECT_EQ(expect_right_forward(decoding(330)).grid.x, 1);
  EXPECT_GT(expect_right_forward(decoding(520)).grid.x, 1);  // A cluster, if the code has them.
  const attention::AssumedDevice assumed(without_clusters());
  EXPECT_TRUE(expect_right_forward(decoding(800)).cooperative);
}

}  // namespace
}  // namespace regraft::kernels::testing
