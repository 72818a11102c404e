#include "model/device.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace regraft {
namespace {

std::string describe_device(const Device& device) {
  std::string text =
      fmt::format("{} ({}, warp {}", device.model, device.architecture, device.warp_size);
  if (!device.driver.empty()) text += ", driver " + device.driver;
  if (!device.toolkit.empty()) text += ", " + device.toolkit;
  return text + ")";
}

}  // namespace

std::string describe(const std::vector<Device>& devices) {
  std::vector<std::string> each;
  each.reserve(devices.size());
  for (const Device& device : devices) each.push_back(describe_device(device));
  std::vector<std::string> kinds;
  for (auto text = each.begin(); text != each.end(); ++text) {
    if (std::find(each.begin(), text, *text) != text) continue;
    const auto count = std::count(text, each.end(), *text);
    kinds.push_back(count == 1 ? *text : fmt::format("{} x {}", count, *text));
  }
  return join(kinds, ", ");
}

}  // namespace regraft
