// SVG paths on a grid of 100 by 100, which a page stretches to fit.
#pragma once

#include <string>
#include <vector>

namespace regraft::dashboard {

// Values are spread evenly from left to right, and `top` is drawn at the top.
[[nodiscard]] std::string line_path(const std::vector<double>& values, double top);
[[nodiscard]] std::string band_path(const std::vector<double>& low, const std::vector<double>& high,
                                    double top);
// The tallest reaches the top, and the least above zero still shows.
[[nodiscard]] std::string bars_path(const std::vector<double>& values);

// The first of 1, 2, 5, 10, 20... times a power of ten that is at least `value`.
[[nodiscard]] double round_up(double value);

}  // namespace regraft::dashboard
