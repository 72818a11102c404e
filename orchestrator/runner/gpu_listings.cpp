#include "runner/gpu_listings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/text.hpp"

namespace regraft::runner {
namespace {

constexpr int kNvidiaWarpSize = 32;

std::vector<std::string_view> comma_separated(std::string_view text) {
  std::vector<std::string_view> fields = split(text, ',');
  for (std::string_view& field : fields) field = trim(field);
  return fields;
}

// Nothing where the variable is unset; an empty list hides every device.
std::optional<std::vector<std::string_view>> visible_list(const Environment& environment,
                                                          const std::string& name) {
  const auto found = environment.find(name);
  if (found == environment.end()) return std::nullopt;
  return comma_separated(found->second);
}

// As the runtimes do it: an entry is an index or the start of an id, and a bad one ends the list.
std::vector<Device> select_visible(const std::vector<Device>& all,
                                   const std::optional<std::vector<std::string_view>>& entries) {
  if (!entries) return all;
  std::vector<Device> visible;
  for (const std::string_view entry : *entries) {
    auto found = std::ranges::find_if(all, [&](const Device& device) {
      return entry.starts_with("MIG-") ||
             (entry.starts_with("GPU-") && device.id.starts_with(entry));
    });
    if (const auto index = parse_integer(entry); index && *index >= 0 && *index < std::ssize(all)) {
      found = all.begin() + *index;
    }
    if (found == all.end()) break;
    Device device = *found;
    if (entry.starts_with("MIG-")) device.id = entry;
    if (std::ranges::find(visible, device) == visible.end()) visible.push_back(std::move(device));
  }
  return visible;
}

// The text after `label`, up to one of `ends`.
std::string_view word_after(std::string_view text, std::string_view label, std::string_view ends) {
  const std::size_t at = text.find(label);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + label.size());
  return text.substr(0, text.find_first_of(ends));
}

using Agent = std::map<std::string_view, std::string_view>;

// The first value of each key: an agent's caches, pools and ISAs repeat some of its keys.
std::vector<Agent> agents_in(std::string_view text) {
  std::vector<Agent> agents;
  for (std::string_view line : split_lines(text)) {
    line = trim(line);
    const std::size_t colon = line.find(':');
    if (line.starts_with("Agent ") && colon == std::string_view::npos) agents.emplace_back();
    if (agents.empty() || colon == std::string_view::npos) continue;
    agents.back().emplace(line.substr(0, colon), trim(line.substr(colon + 1)));
  }
  return agents;
}

}  // namespace

void read_nvidia_smi(std::string_view csv, const Environment& environment, Inventory& inventory) {
  std::vector<Device> all;
  std::map<std::string, std::int64_t> ecc_errors;
  for (const std::string_view line : split_lines(csv)) {
    const auto fields = comma_separated(line);
    if (fields.size() < 6 || !parse_integer(fields[0])) continue;
    const std::string capability = replace_all(fields[2], ".", "");
    all.push_back({.vendor = "nvidia",
                   .model = std::string(trim(line.substr(fields[5].data() - line.data()))),
                   .architecture = parse_integer(capability) ? "sm" + capability : "",
                   .warp_size = kNvidiaWarpSize,
                   .driver = std::string(fields[3]),
                   .id = std::string(fields[1].starts_with("GPU-") ? fields[1] : fields[0])});
    ecc_errors[all.back().id] = parse_integer(fields[4]).value_or(0);
  }
  for (Device& device : select_visible(all, visible_list(environment, "CUDA_VISIBLE_DEVICES"))) {
    if (const std::int64_t count = ecc_errors[device.id]; count > 0) {
      inventory.ailments.push_back(
          fmt::format("{} has had {} since its last reset", device.id,
                      count_of(static_cast<std::size_t>(count), "uncorrectable ECC error")));
    }
    inventory.devices.push_back(std::move(device));
  }
}

void read_rocminfo(std::string_view text, const Environment& environment, Inventory& inventory) {
  // rocminfo itself obeys ROCR_VISIBLE_DEVICES, so its nth GPU is that list's nth entry.
  const auto listed = visible_list(environment, "ROCR_VISIBLE_DEVICES");
  std::vector<Device> all;
  for (Agent& agent : agents_in(text)) {
    const std::string_view name = agent["Name"];
    if (!name.starts_with("gfx") || agent["Device Type"] == "CPU") continue;
    if (listed && all.size() >= listed->size()) break;
    std::string id(agent["Uuid"]);
    if (!id.starts_with("GPU-") || id == "GPU-XX") {
      id = listed ? std::string((*listed)[all.size()]) : std::to_string(all.size());
    }
    const std::string_view wave = agent["Wavefront Size"];
    const std::string_view model = agent["Marketing Name"];
    all.push_back(
        {.vendor = "amd",
         .model = std::string(model.empty() ? name : model),
         .architecture = std::string(name.substr(0, name.find(':'))),
         .warp_size = static_cast<int>(parse_integer(wave.substr(0, wave.find('('))).value_or(0)),
         .driver = std::string(word_after(text, "ROCk module version ", " \n")),
         .id = std::move(id)});
  }
  for (Device& device : select_visible(all, visible_list(environment, "HIP_VISIBLE_DEVICES"))) {
    inventory.devices.push_back(std::move(device));
  }
}

std::string read_toolkit_version(std::string_view text) {
  if (const auto hip = word_after(text, "HIP version: ", "- \r\n"); !hip.empty()) {
    return fmt::format("HIP {}", hip);
  }
  const auto cuda = word_after(text, ", release ", ", \r\n");
  return cuda.empty() ? std::string() : fmt::format("CUDA {}", cuda);
}

}  // namespace regraft::runner
