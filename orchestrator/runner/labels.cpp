#include "runner/labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <optional>

#include "base/text.hpp"

namespace regraft::runner {
namespace {

constexpr std::string_view kCountPrefix = "gpus:";

std::optional<std::size_t> count_in(std::string_view label) {
  if (!label.starts_with(kCountPrefix)) return std::nullopt;
  const auto count = parse_integer(label.substr(kCountPrefix.size()));
  if (!count || *count < 1) return std::nullopt;
  return static_cast<std::size_t>(*count);
}

bool is_wave_size(std::string_view label) { return label == "wave32" || label == "wave64"; }

// "sm_90a" is "sm90"; a label that is no architecture gives nothing.
std::optional<std::string> architecture_in(std::string_view label) {
  const auto all_are = [](std::string_view text, int (*test)(int)) {
    return text.size() >= 2 && std::isdigit(static_cast<unsigned char>(text[0])) != 0 &&
           std::ranges::all_of(text, [&](unsigned char letter) { return test(letter) != 0; });
  };
  if (label.starts_with("gfx") && all_are(label.substr(3), isxdigit)) return std::string(label);
  if (!label.starts_with("sm")) return std::nullopt;
  label.remove_prefix(label.starts_with("sm_") ? 3 : 2);
  if (label.ends_with('a')) label.remove_suffix(1);
  if (!all_are(label, isdigit)) return std::nullopt;
  return fmt::format("sm{}", label);
}

Labels labels_of(const Device& device) {
  return {device.vendor == "nvidia" ? "cuda" : "rocm", device.architecture,
          fmt::format("wave{}", device.warp_size)};
}

bool describes_a_gpu(const std::string& label) {
  return label == "cuda" || label == "rocm" || is_wave_size(label) || architecture_in(label);
}

bool has_label(const Labels& labels, const std::string& need) {
  if (const auto count = count_in(need)) {
    return std::ranges::any_of(labels, [&](const std::string& label) {
      return count_in(label).value_or(label == "cuda" || label == "rocm" ? 1 : 0) >= *count;
    });
  }
  const auto architecture = architecture_in(need);
  return std::ranges::any_of(labels, [&](const std::string& label) {
    return label == need || (architecture && architecture == architecture_in(label));
  });
}

}  // namespace

Labels detected_labels(const Inventory& inventory) {
  Labels labels;
  for (const Device& device : inventory.devices) {
    for (std::string& label : labels_of(device)) {
      if (!label.empty() && !has_label(labels, label)) labels.push_back(std::move(label));
    }
  }
  if (!inventory.devices.empty()) {
    labels.push_back(fmt::format("{}{}", kCountPrefix, inventory.devices.size()));
  }
  labels.insert(labels.end(), inventory.compilers.begin(), inventory.compilers.end());
  return labels;
}

bool satisfies(const Labels& labels, const Labels& needs) {
  return std::ranges::all_of(needs, [&](const auto& need) { return has_label(labels, need); });
}

bool matches(const Device& device, const Labels& labels) {
  const Labels own = labels_of(device);
  return std::ranges::all_of(labels, [&](const std::string& label) {
    return !describes_a_gpu(label) || has_label(own, label);
  });
}

std::size_t gpus_needed(const Labels& needs) {
  std::size_t most = 1;
  for (const std::string& need : needs) most = std::max(most, count_in(need).value_or(1));
  return most;
}

std::string contradiction(const Labels& labels, const Inventory& inventory) {
  const Labels detected = detected_labels(inventory);
  for (const std::string& label : labels) {
    if (!describes_a_gpu(label) && !count_in(label)) continue;
    if (has_label(detected, label) || (is_wave_size(label) && inventory.devices.empty())) continue;
    std::string found = inventory.devices.empty() ? "no GPU" : describe(inventory.devices);
    if (!inventory.failures.empty()) found += " (" + join(inventory.failures, "; ") + ")";
    return fmt::format("it is labelled {}, but {} has {}", label, inventory.host, found);
  }
  return {};
}

}  // namespace regraft::runner
