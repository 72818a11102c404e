#include "dashboard/charts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace regraft::dashboard {
namespace {

// "x,y" for each value. A lone value spans the width.
std::vector<std::string> points_of(std::vector<double> values, double top) {
  if (values.size() == 1) values.push_back(values.front());
  std::vector<std::string> points;
  for (const double value : values) {
    const double x = 100.0 * double(points.size()) / double(values.size() - 1);
    points.push_back(fmt::format("{:.1f},{:.1f}", x, 100 - 100 * std::min(value / top, 1.0)));
  }
  return points;
}

}  // namespace

std::string line_path(const std::vector<double>& values, double top) {
  std::string path;
  for (const std::string& point : points_of(values, top))
    path += (path.empty() ? "M" : "L") + point;
  return path;
}

std::string band_path(const std::vector<double>& low, const std::vector<double>& high, double top) {
  std::string path = line_path(high, top);
  const std::vector<std::string> back = points_of(low, top);
  for (auto point = back.rbegin(); point != back.rend(); ++point) path += "L" + *point;
  return path.empty() ? path : path + "Z";
}

std::string bars_path(const std::vector<double>& values) {
  if (values.empty()) return {};
  const double top = std::ranges::max(values);
  const double step = 100.0 / double(values.size());
  std::string path;
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (values[at] <= 0) continue;
    path += fmt::format("M{:.1f},100V{:.0f}h{:.1f}V100Z", step * double(at),
                        100 - std::max(100 * values[at] / top, 10.0), 0.7 * step);
  }
  return path;
}

double round_up(double value) {
  if (value <= 0) return 1;
  const double power = std::pow(10, std::floor(std::log10(value)));
  for (const double step : {1, 2, 5}) {
    if (value <= step * power) return step * power;
  }
  return 10 * power;
}

}  // namespace regraft::dashboard
