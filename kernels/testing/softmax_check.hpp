// Runs a softmax in guarded memory and holds it against an fp64 reference.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <vector>

#include "regraft/softmax.hpp"
#include "testing/guarded_buffer.hpp"

namespace regraft::kernels::testing {

enum class SoftmaxOp { kForward, kLogForward, kBackward, kLogBackward };

inline constexpr std::array kSoftmaxOps{SoftmaxOp::kForward, SoftmaxOp::kLogForward,
                                        SoftmaxOp::kBackward, SoftmaxOp::kLogBackward};

// Where a matrix lies. The padding after each row but the last holds NaNs.
struct MatrixLayout {
  Placement placement{};
  std::int64_t padding = 0;
};

struct SoftmaxCase {
  SoftmaxOp op = SoftmaxOp::kForward;
  DType dtype = DType::kFloat64;
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  MatrixLayout values{};
  MatrixLayout gradients{};
  MatrixLayout results{};

  // The same case with every matrix laid out alike.
  [[nodiscard]] SoftmaxCase laid_out(MatrixLayout layout) const {
    return {op, dtype, rows, columns, layout, layout, layout};
  }
};

// The dense inputs of a case: seeded, and going backward a true forward result and its gradient.
struct SoftmaxInputs {
  std::vector<double> values;
  std::vector<double> gradients;
};

[[nodiscard]] SoftmaxInputs random_softmax_inputs(const SoftmaxCase& spec);

// Calls the public function for `op`. Going forward, `gradients` is ignored.
Status call_softmax(SoftmaxOp op, const InputTensor<2>& values, const InputTensor<2>& gradients,
                    const OutputTensor<2>& results, Stream stream = {});

// Whether the dense `results` are what the inputs should give, to the precision of the type.
::testing::AssertionResult matches_softmax_reference(const SoftmaxCase& spec,
                                                     const SoftmaxInputs& inputs,
                                                     const std::vector<double>& results);

// Whether the case completes, matches the reference and writes nothing outside its result's rows.
::testing::AssertionResult softmax_is_right(const SoftmaxCase& spec, const SoftmaxInputs& inputs);
::testing::AssertionResult softmax_is_right(const SoftmaxCase& spec);

}  // namespace regraft::kernels::testing
