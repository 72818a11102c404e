// Softmax read and wrote past a misaligned row: https://github.com/pytorch/pytorch/pull/140682
#include "testing/device_test.hpp"
#include "testing/softmax_check.hpp"

namespace regraft::kernels::testing {
namespace {

class Pytorch140682 : public DeviceTest {};

// Odd rows are misaligned, and the last of them ends at the guard page.
TEST_F(Pytorch140682, StaysInside1024By587Doubles) {
  EXPECT_TRUE(softmax_is_right({SoftmaxOp::kForward, DType::kFloat64, 1024, 587}));
}

// The padding holds NaNs, so a stray access between rows shows too.
TEST_F(Pytorch140682, StaysInsideEachMisalignedRow) {
  for (const SoftmaxOp op : kSoftmaxOps) {
    for (const std::int64_t columns : {513, 587, 781, 1017}) {
      const SoftmaxCase spec{op, DType::kFloat64, 4, columns};
      ASSERT_TRUE(softmax_is_right(spec.laid_out({.padding = 64})));
    }
  }
}

}  // namespace
}  // namespace regraft::kernels::testing
