#include "runner/gpu_listings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <pugixml.hpp>
#include <set>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "triage/signature.hpp"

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

// A whole GPU, and what a program gets of it: itself, or its MIG instances.
struct Card {
  std::string uuid;
  std::vector<Device> devices;
};

// An entry is an index, or the start of just one UUID.
std::vector<Device> named_by(std::string_view entry, const std::vector<Card>& cards) {
  if (const auto index = parse_integer(entry)) {
    if (*index < 0 || *index >= std::ssize(cards)) return {};
    return cards[static_cast<std::size_t>(*index)].devices;
  }
  std::vector<std::vector<Device>> found;
  for (const Card& card : cards) {
    if (entry.starts_with("GPU-") && card.uuid.starts_with(entry)) found.push_back(card.devices);
    if (!entry.starts_with("MIG-")) continue;
    const std::size_t before = found.size();
    for (const Device& device : card.devices) {
      if (device.id.starts_with(entry)) found.push_back({device});
    }
    // The older form, MIG-GPU-UUID/INSTANCE/INSTANCE, names its card.
    if (found.size() == before && entry.starts_with(fmt::format("MIG-{}/", card.uuid)))
      found.emplace_back(1, card.devices.front()).front().id = entry;
  }
  return found.size() == 1 ? found.front() : std::vector<Device>();
}

// As the runtimes do it: a bad entry ends the list.
std::vector<Device> select_visible(const std::vector<Card>& cards,
                                   const std::optional<std::vector<std::string_view>>& entries) {
  std::vector<Device> visible;
  const auto add = [&](const std::vector<Device>& devices) {
    for (const Device& device : devices) {
      if (std::ranges::find(visible, device) == visible.end()) visible.push_back(device);
    }
    return !devices.empty();
  };
  if (!entries) {
    for (const Card& card : cards) add(card.devices);
    return visible;
  }
  for (const std::string_view entry : *entries) {
    if (!add(named_by(entry, cards))) break;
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

using EccErrors = std::map<std::string, std::int64_t>;  // By device.

// Puts a card's MIG instances in its place. Each has its card's errors, and those of its own SRAM.
void divide(Card& card, const NvidiaAnswers& answers, const pugi::xml_document& details,
            EccErrors& errors) {
  const Device whole = card.devices.front();
  const pugi::xml_node gpu = details.child("nvidia_smi_log").find_child([&](pugi::xml_node node) {
    return card.uuid == node.child_value("uuid");
  });
  std::vector<Device> instances;
  bool is_ours = false;
  for (const std::string_view line : split_lines(answers.names)) {
    const std::string_view uuid = word_after(line, "(UUID: ", ")");
    if (line.starts_with("GPU ")) is_ours = uuid == card.uuid;
    if (!is_ours || !uuid.starts_with("MIG-")) continue;
    Device& instance = instances.emplace_back(whole);
    instance.id = uuid;
    instance.model += fmt::format(" MIG {}", word_after(line, "MIG ", " "));
    const std::string_view index = trim(word_after(line, " Device ", ":"));
    const pugi::xml_node own = gpu.child("mig_devices").find_child([&](pugi::xml_node node) {
      return index == node.child_value("index");
    });
    errors[instance.id] = std::max<std::int64_t>(
        errors[whole.id],
        own.first_element_by_path("ecc_error_count/volatile_count/sram_uncorrectable")
            .text()
            .as_llong());
  }
  if (!instances.empty()) card.devices = std::move(instances);
}

// CUDA numbers unlike cards fastest first, by a rule that it does not publish; nvidia-smi and Slurm
// number them by bus, and so do we. A job gets the cards that we lock and report in either case,
// but they may not be those that the runner's owner meant.
bool depends_on_cuda_order(const std::vector<std::string_view>& entries, std::size_t models,
                           const Environment& environment) {
  const auto order = environment.find("CUDA_DEVICE_ORDER");
  if (order != environment.end() && order->second == "PCI_BUS_ID") return false;
  return models > 1 && !environment.contains("SLURM_JOB_ID") &&
         std::ranges::any_of(
             entries, [](std::string_view entry) { return parse_integer(entry).has_value(); });
}

using Agent = std::map<std::string_view, std::string_view>;

// The first value of each key: an agent's caches, pools and ISAs repeat some of its keys.
std::vector<Agent> gpu_agents_in(std::string_view text) {
  std::vector<Agent> agents;
  for (std::string_view line : split_lines(text)) {
    line = trim(line);
    const std::size_t colon = line.find(':');
    if (line.starts_with("Agent ") && colon == std::string_view::npos) agents.emplace_back();
    if (agents.empty() || colon == std::string_view::npos) continue;
    agents.back().emplace(line.substr(0, colon), trim(line.substr(colon + 1)));
  }
  std::erase_if(agents, [](Agent& agent) {
    return !agent["Name"].starts_with("gfx") || agent["Device Type"] == "CPU";
  });
  return agents;
}

// HIP reads CUDA's variable where its own is empty, and takes an empty list for no list.
std::optional<std::vector<std::string_view>> hip_list(const Environment& environment) {
  for (const char* name : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
    if (auto list = visible_list(environment, name); list && !list->empty()) return list;
  }
  return std::nullopt;
}

}  // namespace

void read_nvidia_smi(const NvidiaAnswers& answers, const Environment& environment,
                     Inventory& inventory) {
  pugi::xml_document details;
  if (!details.load_buffer(answers.details.data(), answers.details.size())) details.reset();
  std::vector<Card> cards;
  std::set<std::string> models;
  EccErrors errors;
  for (const std::string_view line : split_lines(answers.cards)) {
    const auto fields = comma_separated(line);
    if (fields.size() < 6 || !parse_integer(fields[0])) continue;
    const std::string capability = replace_all(fields[2], ".", "");
    // The name comes last, and may hold commas.
    const std::string_view name = line.substr(split(line, ',')[5].data() - line.data());
    const Device whole{.vendor = "nvidia",
                       .model = std::string(trim(name)),
                       .architecture = parse_integer(capability) ? "sm" + capability : "",
                       .warp_size = kNvidiaWarpSize,
                       .driver = std::string(fields[3]),
                       .id = std::string(fields[1].starts_with("GPU-") ? fields[1] : fields[0])};
    errors[whole.id] = parse_integer(fields[4]).value_or(0);
    models.insert(whole.model);
    cards.push_back({whole.id, {whole}});
    divide(cards.back(), answers, details, errors);
  }
  const auto entries = visible_list(environment, "CUDA_VISIBLE_DEVICES");
  std::vector<Device> visible = select_visible(cards, entries);
  if (!visible.empty() && visible.size() < select_visible(cards, std::nullopt).size() && entries &&
      depends_on_cuda_order(*entries, models.size(), environment)) {
    inventory.failures.emplace_back(
        "the indices in CUDA_VISIBLE_DEVICES are read as nvidia-smi's, and other programs may "
        "number "
        "these unlike GPUs otherwise: name them by UUID, or set CUDA_DEVICE_ORDER=PCI_BUS_ID");
  }
  for (Device& device : visible) {
    const bool names_card = !errors.contains(device.id);  // The older form of a MIG id.
    const std::int64_t count =
        errors[names_card ? std::string(word_after(device.id, "MIG-", "/")) : device.id];
    if (count > 0) {
      inventory.ailments.push_back(
          fmt::format("{} has had {} since its last reset", device.id,
                      count_of(static_cast<std::size_t>(count), "uncorrectable ECC error")));
    }
    inventory.devices.push_back(std::move(device));
  }
}

void read_rocminfo(std::string_view text, const Environment& environment, Inventory& inventory,
                   bool uuids_select) {
  // rocminfo itself obeys ROCR_VISIBLE_DEVICES, so its nth GPU is that list's nth entry.
  const auto listed = visible_list(environment, "ROCR_VISIBLE_DEVICES");
  const std::vector<std::string> uuids = rocm_uuids(text);
  std::vector<Card> cards;
  for (Agent& agent : gpu_agents_in(text)) {
    if (listed && cards.size() >= listed->size()) break;
    const std::string uuid(agent["Uuid"]);
    // ROCr takes a UUID that several partitions share for a bad entry.
    const std::string id = uuids_select && std::ranges::count(uuids, uuid) == 1 ? uuid
                           : listed ? std::string((*listed)[cards.size()])
                                    : std::to_string(cards.size());
    const std::string_view name = agent["Name"];
    const std::string_view wave = agent["Wavefront Size"];
    const std::string_view model = agent["Marketing Name"];
    const Device device{
        .vendor = "amd",
        .model = std::string(model.empty() ? name : model),
        .architecture = std::string(name.substr(0, name.find(':'))),
        .warp_size = static_cast<int>(parse_integer(wave.substr(0, wave.find('('))).value_or(0)),
        .driver = std::string(word_after(text, "ROCk module version ", " \n")),
        .id = id};
    cards.push_back({uuid, {device}});
  }
  for (Device& device : select_visible(cards, hip_list(environment)))
    inventory.devices.push_back(std::move(device));
}

std::vector<std::string> rocm_uuids(std::string_view text) {
  std::vector<std::string> uuids;
  for (Agent& agent : gpu_agents_in(text)) {
    const std::string_view uuid = agent["Uuid"];
    if (uuid.starts_with("GPU-") && uuid != "GPU-XX") uuids.emplace_back(uuid);
  }
  return uuids;
}

std::string complaint_in(std::string_view output) {
  constexpr std::size_t kMaxLines = 2;
  constexpr std::size_t kMaxLineBytes = 200;
  const std::string plain = triage::without_colours(output);
  std::vector<std::string> said;
  std::string_view last = "it failed, and printed nothing";
  for (const std::string_view line : split_lines(trim(plain))) {
    last = line;
    const std::string lower = to_lower(line);
    const auto has = [&](const char* word) { return contains(lower, word); };
    if (said.size() < kMaxLines &&
        std::ranges::any_of(std::array{"unable", "fail", "error", "not ", "denied"}, has)) {
      said.push_back(printable(truncate_utf8(trim(line), kMaxLineBytes)));
    }
  }
  if (said.empty()) return printable(truncate_utf8(trim(last), kMaxLineBytes));
  if (contains(said.front(), "/dev/kfd") && contains(said.front(), "denied"))
    return said.front() + "; add this user to the group that owns /dev/kfd, usually `render`";
  return join(said, "; ");
}

std::string read_toolkit_version(std::string_view text) {
  if (const auto hip = word_after(text, "HIP version: ", "- \r\n"); !hip.empty()) {
    return fmt::format("HIP {}", hip);
  }
  const auto cuda = word_after(text, ", release ", ", \r\n");
  return cuda.empty() ? std::string() : fmt::format("CUDA {}", cuda);
}

}  // namespace regraft::runner
