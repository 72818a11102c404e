// Softmax counted elements of a misaligned row twice:
// https://github.com/pytorch/pytorch/pull/144009
#include "testing/device_test.hpp"
#include "testing/softmax_check.hpp"

namespace regraft::kernels::testing {
namespace {

class Pytorch144009 : public DeviceTest {};

// pytorch/pytorch#143644. At this width the fault stays inside the row: only the sums show it.
TEST_F(Pytorch144009, RowsOf5By517DoublesSumToOne) {
  const SoftmaxCase spec{SoftmaxOp::kForward, DType::kFloat64, 5, 517};
  EXPECT_TRUE(softmax_is_right(spec.laid_out({Placement::offset_by(0)})));
}

// pytorch/pytorch#147284 found the failing widths; #154778 fixed the backward pass.
TEST_F(Pytorch144009, EveryOddWidthFrom513To1023IsRight) {
  for (std::int64_t columns = 513; columns < 1024; columns += 2) {
    for (const SoftmaxOp op : {SoftmaxOp::kForward, SoftmaxOp::kBackward}) {
      const SoftmaxCase spec{op, DType::kFloat64, 2, columns};
      ASSERT_TRUE(softmax_is_right(spec.laid_out({Placement::offset_by(sizeof(double))})));
    }
  }
}

}  // namespace
}  // namespace regraft::kernels::testing
