#include "testing/softmax_check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <string>

#include "testing/device_test.hpp"

namespace regraft::kernels::testing {
namespace {

using Row = std::span<const double>;

constexpr double kPadding = std::numeric_limits<double>::quiet_NaN();

bool is_backward(SoftmaxOp op) {
  return op == SoftmaxOp::kBackward || op == SoftmaxOp::kLogBackward;
}

bool is_logarithmic(SoftmaxOp op) {
  return op == SoftmaxOp::kLogForward || op == SoftmaxOp::kLogBackward;
}

struct ReferenceRow {
  std::vector<double> results;
  // The size of the terms that cancel in a result, which bounds its absolute error.
  double cancelling = 0;
};

ReferenceRow forward_reference(Row x, bool logarithmic) {
  const double max = *std::max_element(x.begin(), x.end());
  long double sum = 0;
  for (const double value : x) sum += std::exp(value - max);
  const auto total = static_cast<double>(sum);
  ReferenceRow row{{x.begin(), x.end()}, logarithmic ? 1.0 : 0.0};
  for (double& value : row.results) {
    value = logarithmic ? value - max - std::log(total) : std::exp(value - max) / total;
  }
  return row;
}

ReferenceRow backward_reference(Row y, Row g, bool logarithmic) {
  long double sum = 0;
  double magnitude = 0;
  for (std::size_t i = 0; i < y.size(); ++i) {
    const double term = logarithmic ? g[i] : g[i] * y[i];
    sum += term;
    magnitude += std::abs(term);
  }
  const auto total = static_cast<double>(sum);
  ReferenceRow row;
  for (std::size_t i = 0; i < y.size(); ++i) {
    const double p = logarithmic ? std::exp(y[i]) : y[i];
    row.results.push_back(logarithmic ? g[i] - p * total : p * (g[i] - total));
    row.cancelling = std::max(row.cancelling, p * magnitude);
  }
  return row;
}

// Half a unit for the final rounding, the rest for the arithmetic before it.
Tolerance tolerance_for(DType dtype, double cancelling) {
  const double arithmetic = 32 * epsilon_of(dtype == DType::kFloat64 ? dtype : DType::kFloat32);
  const double underflow = dtype == DType::kFloat16 ? 0x1p-25 : 1e-37;
  return {underflow + arithmetic * cancelling, epsilon_of(dtype) / 2 + arithmetic};
}

Row row_of(const std::vector<double>& dense, const SoftmaxCase& spec, std::int64_t row) {
  return Row(dense).subspan(row * spec.columns, spec.columns);
}

std::string describe(const SoftmaxCase& spec) {
  return std::string(is_logarithmic(spec.op) ? "log-softmax " : "softmax ") +
         (is_backward(spec.op) ? "backward, " : "forward, ") + name_of(spec.dtype) + " " +
         std::to_string(spec.rows) + " x " + std::to_string(spec.columns) + ": ";
}

// A matrix on the device.
class Matrix {
 public:
  // Without `dense` it is all NaN.
  Matrix(const SoftmaxCase& spec, MatrixLayout layout, const std::vector<double>& dense)
      : spec_(spec),
        stride_(spec.columns + layout.padding),
        array_(spec.dtype, padded(dense), layout.placement) {}

  [[nodiscard]] OutputTensor<2> view() const {
    return {array_.data(), spec_.dtype, {spec_.rows, spec_.columns}, {stride_, 1}};
  }

  // Sets `dense`, and returns whether the padding and the margins are untouched.
  bool read(std::vector<double>& dense) const {
    const std::vector<double> all = array_.read();
    bool untouched = array_.margins_intact();
    for (auto row = all.begin(); row != all.end();) {
      const auto next = row + std::min(stride_, all.end() - row);
      dense.insert(dense.end(), row, row + spec_.columns);
      untouched &= std::all_of(row + spec_.columns, next, [](double x) { return std::isnan(x); });
      row = next;
    }
    return untouched;
  }

 private:
  [[nodiscard]] std::vector<double> padded(const std::vector<double>& dense) const {
    std::vector<double> all((spec_.rows - 1) * stride_ + spec_.columns, kPadding);
    for (std::int64_t row = 0; row < spec_.rows && !dense.empty(); ++row) {
      std::ranges::copy(row_of(dense, spec_, row), all.begin() + row * stride_);
    }
    return all;
  }

  SoftmaxCase spec_;
  std::int64_t stride_;
  GuardedArray array_;
};

}  // namespace

SoftmaxInputs random_softmax_inputs(const SoftmaxCase& spec) {
  const std::size_t size = spec.rows * spec.columns;
  SoftmaxInputs inputs{random_values(spec.dtype, size, size, 4), {}};
  if (!is_backward(spec.op)) return inputs;
  inputs.gradients = random_values(spec.dtype, size, size + 1);
  for (std::int64_t row = 0; row < spec.rows; ++row) {
    const ReferenceRow y =
        forward_reference(row_of(inputs.values, spec, row), is_logarithmic(spec.op));
    std::ranges::transform(y.results, inputs.values.begin() + row * spec.columns,
                           [&](double value) { return rounded_to(spec.dtype, value); });
  }
  return inputs;
}

Status call_softmax(SoftmaxOp op, const InputTensor<2>& values, const InputTensor<2>& gradients,
                    const OutputTensor<2>& results, Stream stream) {
  if (op == SoftmaxOp::kForward) return softmax_forward(values, results, stream);
  if (op == SoftmaxOp::kLogForward) return log_softmax_forward(values, results, stream);
  if (op == SoftmaxOp::kBackward) return softmax_backward(values, gradients, results, stream);
  return log_softmax_backward(values, gradients, results, stream);
}

::testing::AssertionResult matches_softmax_reference(const SoftmaxCase& spec,
                                                     const SoftmaxInputs& inputs,
                                                     const std::vector<double>& results) {
  const bool logarithmic = is_logarithmic(spec.op);
  for (std::int64_t row = 0; row < spec.rows; ++row) {
    const Row values = row_of(inputs.values, spec, row);
    const ReferenceRow reference =
        is_backward(spec.op)
            ? backward_reference(values, row_of(inputs.gradients, spec, row), logarithmic)
            : forward_reference(values, logarithmic);
    const Row actual = row_of(results, spec, row);
    const std::string mismatch =
        describe_mismatch({actual.begin(), actual.end()}, reference.results,
                          tolerance_for(spec.dtype, reference.cancelling));
    if (!mismatch.empty()) {
      return ::testing::AssertionFailure() << describe(spec) << "row " << row << ": " << mismatch;
    }
  }
  return ::testing::AssertionSuccess();
}

::testing::AssertionResult softmax_is_right(const SoftmaxCase& spec, const SoftmaxInputs& inputs) {
  const Matrix values(spec, spec.values, inputs.values);
  const Matrix gradients(spec, spec.gradients, inputs.gradients);
  const Matrix results(spec, spec.results, {});
  const auto ran =
      completes(call_softmax(spec.op, values.view(), gradients.view(), results.view()));
  if (!ran) return ::testing::AssertionFailure() << describe(spec) << ran.message();
  std::vector<double> dense;
  if (!results.read(dense)) {
    return ::testing::AssertionFailure() << describe(spec) << "wrote outside the result's rows";
  }
  return matches_softmax_reference(spec, inputs, dense);
}

::testing::AssertionResult softmax_is_right(const SoftmaxCase& spec) {
  return softmax_is_right(spec, random_softmax_inputs(spec));
}

}  // namespace regraft::kernels::testing
