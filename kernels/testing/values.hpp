// Test inputs, and the comparison of results with a reference.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "regraft/dtype.hpp"

namespace regraft::kernels::testing {

// The nearest value that `dtype` can hold.
[[nodiscard]] double rounded_to(DType dtype, double value);

// The distance from 1 to the next value of `dtype`.
[[nodiscard]] double epsilon_of(DType dtype);

// Uniform in [-scale, scale], exact in `dtype`, and the same for a seed on every machine.
[[nodiscard]] std::vector<double> random_values(DType dtype, std::size_t count, std::uint64_t seed,
                                                double scale = 1.0);

// An element may differ from the reference by absolute + relative * |reference|.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

// Empty if the two agree, else how many elements differ and the first of them. A NaN on either side
// never agrees, and an infinity agrees only with itself.
[[nodiscard]] std::string describe_mismatch(const std::vector<double>& actual,
                                            const std::vector<double>& reference,
                                            Tolerance tolerance);

}  // namespace regraft::kernels::testing
