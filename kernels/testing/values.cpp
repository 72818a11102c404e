#include "testing/values.hpp"

#include <array>
#include <cmath>
#include <cstdio>
#include <random>

#include "portability/element.hpp"

namespace regraft::kernels::testing {
namespace {

// Written so that every comparison with a NaN leads to false.
bool agrees(double actual, double reference, Tolerance tolerance) {
  if (std::isinf(actual) || std::isinf(reference)) return actual == reference;
  return std::abs(actual - reference) <=
         tolerance.absolute + tolerance.relative * std::abs(reference);
}

}  // namespace

double rounded_to(DType dtype, double value) {
  return with_element_type(
      dtype, [&]<class T>(T) -> double { return widen(narrow<T>(static_cast<Wide<T>>(value))); });
}

double epsilon_of(DType dtype) {
  if (dtype == DType::kFloat16) return 0x1p-10;
  if (dtype == DType::kBFloat16) return 0x1p-7;
  return dtype == DType::kFloat32 ? 0x1p-23 : 0x1p-52;
}

std::vector<double> random_values(DType dtype, std::size_t count, std::uint64_t seed,
                                  double scale) {
  std::mt19937_64 engine(seed);  // The standard fixes its output, unlike a distribution's.
  std::vector<double> values(count);
  for (double& value : values) {
    value = rounded_to(dtype, (static_cast<double>(engine() >> 11) * 0x1p-52 - 1) * scale);
  }
  return values;
}

std::string describe_mismatch(const std::vector<double>& actual,
                              const std::vector<double>& reference, Tolerance tolerance) {
  std::array<char, 200> text{};
  if (actual.size() != reference.size()) {
    std::snprintf(text.data(), text.size(), "%zu elements, but the reference has %zu",
                  actual.size(), reference.size());
    return text.data();
  }
  std::size_t wrong = 0;
  std::size_t first = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (!agrees(actual[i], reference[i], tolerance) && wrong++ == 0) first = i;
  }
  if (wrong == 0) return {};
  std::snprintf(text.data(), text.size(),
                "%zu of %zu elements differ; element %zu is %.17g, but the reference is %.17g",
                wrong, actual.size(), first, actual[first], reference[first]);
  return text.data();
}

}  // namespace regraft::kernels::testing
