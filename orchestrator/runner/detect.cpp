#include "runner/detect.hpp"

#include <unistd.h>

#include <array>

#include "base/capture.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "runner/gpu_listings.hpp"

namespace regraft::runner {
namespace {

// A login that is not interactive often lacks the vendors' folders on its PATH.
std::optional<std::string> find_tool(std::string_view name) {
  const std::string folders =
      fmt::format("{}:{}/bin:{}/bin", environment_variable("PATH").value_or(""),
                  environment_variable("CUDA_HOME").value_or("/usr/local/cuda"),
                  environment_variable("ROCM_PATH").value_or("/opt/rocm"));
  for (const std::string_view folder : split(folders, ':')) {
    std::string path = fmt::format("{}/{}", folder, name);
    if (folder.starts_with('/') && access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

// Nothing where the tool is not installed.
std::optional<Captured> ask_tool(std::vector<std::string> argv, const Cancel& cancel,
                                 Environment environment = current_environment()) {
  const auto path = find_tool(argv[0]);
  if (!path) return std::nullopt;
  argv[0] = *path;
  try {
    return capture(
        {.argv = std::move(argv), .environment = std::move(environment), .merge_errors = true},
        {.timeout = std::chrono::seconds(45), .cancel = cancel, .max_bytes = 16U << 20U});
  } catch (const Error& error) {
    cancel.check();
    return Captured{.exit = {.code = 126}, .output = error.what(), .errors = {}};
  }
}

// A tool that fails for one GPU still lists the others.
void note_tool_failure(std::string_view name, const Captured& answer, Inventory& inventory) {
  if (answer.ok()) return;
  inventory.failures.push_back(answer.timed_out
                                   ? fmt::format("{} hangs", name)
                                   : fmt::format("{}: {}", name, complaint_in(answer.output)));
}

void add_nvidia_gpus(const Environment& environment, const Cancel& cancel, Inventory& inventory) {
  const auto cards =
      ask_tool({"nvidia-smi", std::string(kNvidiaQuery), "--format=csv,noheader,nounits"}, cancel);
  if (!cards) return;
  note_tool_failure("nvidia-smi", *cards, inventory);
  const auto output_of = [&](std::vector<std::string> argv) {
    const auto answer = ask_tool(std::move(argv), cancel);
    return answer ? answer->output : "";
  };
  NvidiaAnswers answers{.cards = cards->output};
  if (!cards->timed_out) answers.names = output_of({"nvidia-smi", "-L"});
  if (contains(answers.names, "MIG-")) answers.details = output_of({"nvidia-smi", "-q", "-x"});
  read_nvidia_smi(answers, environment, inventory);
}

// A GPU that ROCR_VISIBLE_DEVICES hides may share the UUID of one that it shows. Trying the UUIDs
// tells, and leaves the hidden ones alone.
bool uuids_select(const std::vector<std::string>& uuids, Environment environment,
                  const Cancel& cancel) {
  const auto list = environment.find("ROCR_VISIBLE_DEVICES");
  if (list == environment.end() || uuids.empty()) return true;
  list->second = join(uuids, ",");
  const auto answer = ask_tool({"rocminfo"}, cancel, std::move(environment));
  return answer && rocm_uuids(answer->output) == uuids;
}

void add_amd_gpus(const Environment& environment, const Cancel& cancel, Inventory& inventory) {
  const auto answer = ask_tool({"rocminfo"}, cancel);
  if (!answer) return;
  note_tool_failure("rocminfo", *answer, inventory);
  read_rocminfo(answer->output, environment, inventory,
                uuids_select(rocm_uuids(answer->output), environment, cancel));
}

std::string host_name() {
  if (auto node = environment_variable("SLURMD_NODENAME")) return std::move(*node);
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "this machine";
}

}  // namespace

Inventory detect_inventory(const Cancel& cancel) {
  const Environment environment = current_environment();
  Inventory inventory{.host = host_name()};
  add_nvidia_gpus(environment, cancel, inventory);
  add_amd_gpus(environment, cancel, inventory);
  for (const char* compiler : {"nvcc", "hipcc"}) {
    if (find_tool(compiler)) inventory.compilers.emplace_back(compiler);
  }
  return inventory;
}

void add_toolkit_versions(std::vector<Device>& devices, const Cancel& cancel) {
  std::map<std::string, std::string> by_vendor;
  for (Device& device : devices) {
    const auto [known, is_new] = by_vendor.try_emplace(device.vendor);
    if (is_new) {
      const auto answer =
          ask_tool({device.vendor == "nvidia" ? "nvcc" : "hipcc", "--version"}, cancel);
      if (answer) known->second = read_toolkit_version(answer->output);
    }
    device.toolkit = known->second;
  }
}

}  // namespace regraft::runner
