// What softmax accepts and refuses, and how it reports a failed launch.
#include <limits>

#include "testing/device_test.hpp"
#include "testing/softmax_check.hpp"

namespace regraft::kernels::testing {
namespace {

constexpr DType kFloat = DType::kFloat32;

// Refusals come before any use of the device, so these need none.
class SoftmaxArguments : public ::testing::Test {
 protected:
  ~SoftmaxArguments() override { EXPECT_TRUE(probe_.launches().empty()); }

  static auto refused(const InputTensor<2>& input, const OutputTensor<2>& output,
                      const char* text) {
    return fails_with(softmax_forward(input, output), StatusCode::kInvalidArgument, text);
  }

  std::array<float, 64> memory_{};
  float* first_ = memory_.data();
  const InputTensor<2> input_{first_, kFloat, {2, 3}};
  const OutputTensor<2> output_{first_ + 32, kFloat, {2, 3}};
  LaunchProbe probe_;
};

TEST_F(SoftmaxArguments, AMismatchNamesTheOperationTheTensorsAndTheirSizes) {
  EXPECT_EQ(log_softmax_backward(input_, {first_, kFloat, {2, 4}}, output_).message(),
            "log_softmax_backward: grad_output (fp32 [2, 4], strides [4, 1]) differs in type or "
            "shape from grad_input (fp32 [2, 3], strides [3, 1])");
  EXPECT_TRUE(refused({first_, DType::kFloat16, {2, 3}}, output_, "differs in type or shape"));
}

TEST_F(SoftmaxArguments, ImpossibleTensorsAreRefused) {
  constexpr auto kHuge = std::numeric_limits<std::int64_t>::max();
  EXPECT_TRUE(refused({first_, DType::kBool, {2, 3}}, output_, "must be fp16, bf16, fp32 or fp64"));
  EXPECT_TRUE(refused({first_, static_cast<DType>(9), {2, 3}}, output_, "must be fp16"));
  EXPECT_TRUE(refused({first_, kFloat, {-2, 3}}, output_, "negative size"));
  EXPECT_TRUE(refused({first_, kFloat, {1, kHuge}}, output_, "2^40 columns"));
  EXPECT_TRUE(refused({first_, kFloat, {kHuge, 3}}, output_, "spans more than"));
  EXPECT_TRUE(refused({first_, kFloat, {2, 3}, {kHuge, 1}}, output_, "spans more than"));
  EXPECT_TRUE(refused({first_, kFloat, {2, 3}, {-3, 1}}, output_, "negative row stride"));
  EXPECT_TRUE(refused({first_, kFloat, {2, 3}, {1, 2}}, output_, "last stride of 1"));
  EXPECT_TRUE(refused(input_, {nullptr, kFloat, {2, 3}}, "output (fp32 [2, 3]"));
  EXPECT_TRUE(refused({reinterpret_cast<char*>(first_) + 1, kFloat, {2, 3}}, output_, "aligned"));
}

TEST_F(SoftmaxArguments, OverlapThatWouldRaceIsRefused) {
  EXPECT_TRUE(refused(input_, {first_ + 32, kFloat, {2, 3}, {2, 1}}, "rows that overlap"));
  EXPECT_TRUE(refused(input_, {first_ + 5, kFloat, {2, 3}}, "without being the same view"));
  EXPECT_TRUE(refused(input_, {first_, kFloat, {2, 3}, {4, 1}}, "without being the same view"));
  EXPECT_TRUE(refused({first_ + 6, kFloat, {2, 3}, {8, 1}}, {first_, kFloat, {2, 3}, {8, 1}},
                      "without being the same view"));
}

TEST_F(SoftmaxArguments, AnEmptyMatrixSucceedsWithoutMemory) {
  for (const SoftmaxOp op : kSoftmaxOps) {
    for (const auto& sizes : {std::array<std::int64_t, 2>{0, 5}, {5, 0}, {0, 0}}) {
      const OutputTensor<2> empty(nullptr, kFloat, sizes);
      EXPECT_TRUE(call_softmax(op, empty, empty, empty).ok());
    }
  }
}

class SoftmaxCalls : public DeviceTest {};

TEST_F(SoftmaxCalls, TakeColumnSlicesOfOneMatrix) {
  const GuardedArray matrix(kFloat, {1, 1, 9, 9, 2, 2, 9, 9});
  const OutputTensor<2> left(matrix.data<float>(), kFloat, {2, 2}, {4, 1});
  const OutputTensor<2> right(matrix.data<float>() + 2, kFloat, {2, 2}, {4, 1});
  ASSERT_TRUE(completes(softmax_forward(left, right)));
  EXPECT_TRUE(all_close(matrix.read(), {1, 1, 0.5, 0.5, 2, 2, 0.5, 0.5}, {}));
}

TEST_F(SoftmaxCalls, TakeABroadcastInput) {
  const GuardedArray row(kFloat, {7, 7});
  const GuardedArray output = GuardedArray::of_nans(kFloat, 6);
  ASSERT_TRUE(completes(
      softmax_forward({row.data(), kFloat, {3, 2}, {0, 1}}, {output.data(), kFloat, {3, 2}})));
  EXPECT_TRUE(all_close(output.read(), std::vector<double>(6, 0.5), {}));
}

TEST_F(SoftmaxCalls, ReturnTheirOwnLaunchFailure) {
  const GuardedArray data(kFloat, {1, 2});
  const OutputTensor<2> view(data.data(), kFloat, {1, 2});
  const std::array names{
      "softmax_forward: ", "log_softmax_forward: ", "softmax_backward: ", "log_softmax_backward: "};
  for (std::size_t i = 0; i < names.size(); ++i) {
    LaunchProbe probe;
    probe.break_launch();
    const Status status = call_softmax(kSoftmaxOps[i], view, view, view);
    EXPECT_EQ(status.code(), StatusCode::kLaunchFailed);
    EXPECT_TRUE(status.message().starts_with(names[i])) << status.message();
    EXPECT_TRUE(completes(call_softmax(kSoftmaxOps[i], view, view, view)));
  }
}

}  // namespace
}  // namespace regraft::kernels::testing
