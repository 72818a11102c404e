#include "tools/check.hpp"

#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <vector>

#include "attention/dispatch.hpp"
#include "testing/attention/device_run.hpp"
#include "testing/launch_probe.hpp"
#include "testing/require.hpp"

namespace regraft::kernels::tools {
namespace {

using testing::AttentionCase;
using testing::AttentionRun;
using testing::require;

enum class Extra : std::uint8_t { kNone, kPaddingMask, kBias, kHiddenNan };

struct Trial {
  AttentionCase problem;
  Extra extra;
  testing::AttentionInputs inputs;
  testing::AttentionResults reference;
};

Trial make_trial(const AttentionCase& problem, Extra extra = Extra::kNone) {
  testing::AttentionInputs inputs = testing::random_inputs(problem);
  const int keys = problem.keys[0];
  if (extra == Extra::kBias) {
    inputs.mask = testing::random_mask(problem.dtype, {1, 1, problem.queries[0], keys});
  } else if (extra != Extra::kNone) {
    inputs.mask = testing::random_mask(DType::kBool, {1, 1, 1, keys});
  }
  if (extra == Extra::kHiddenNan) {
    inputs.mask->values[3] = 0;
    inputs.k.fill(3, 4, NAN);
    inputs.v.fill(3, 4, NAN);
  }
  return {problem, extra, inputs, testing::reference_attention(problem, inputs)};
}

// Every type and head size that has kernels of its own, with each feature. `length` sets the work.
std::vector<Trial> make_trials(int length) {
  std::vector<Trial> trials;
  for (const DType dtype : {DType::kFloat16, DType::kBFloat16}) {
    for (const int head_size : {64, 120, 256}) {
      const AttentionCase dense{.dtype = dtype,
                                .queries = {length + 5},
                                .keys = {length + 16},
                                .group = 2,
                                .head_size = head_size};
      AttentionCase packed = dense;
      packed.layout = testing::Layout::kPacked;
      packed.queries = {length + 1, 0, 7};
      packed.keys = {length - 3, 4, 9};
      packed.causal = Causal::kBottomRight;
      packed.deterministic = true;
      AttentionCase decoding = dense;
      decoding.queries = {1};
      decoding.keys = {4 * length};
      trials.push_back(make_trial(dense));
      trials.push_back(make_trial(dense, head_size == 64 ? Extra::kPaddingMask : Extra::kBias));
      trials.push_back(make_trial(packed));
      trials.push_back(make_trial(decoding, head_size == 64 ? Extra::kHiddenNan : Extra::kNone));
    }
  }
  trials.push_back(make_trial({.queries = {length}, .keys = {length}, .causal = Causal::kTopLeft}));
  return trials;
}

// Empty if the trial came out right.
std::string fault_in(const Trial& trial, bool tuned) {
  AttentionRun run(trial.problem, trial.inputs);
  require(run.forward());
  const testing::LaunchProbe probe;
  require(run.backward());
  require(synchronize());
  const bool portable = probe.launches().size() <= 2;
  const bool suits_every_path =
      trial.problem.head_size <= 128 && trial.problem.dtype != DType::kFloat32;
  if (tuned && portable && suits_every_path) return " the portable kernels took it";
  // They also redo a tuned pass that made a NaN, which would hide a broken one.
  if (!portable && trial.extra != Extra::kHiddenNan && run.workspace().read<int>()[0] != 0) {
    return " the portable kernels had to redo the backward pass";
  }
  return testing::describe_mismatch(trial.problem.dtype, run.results(), trial.reference);
}

// The host's clock over a twentieth of a second of calls, after one to warm up.
double seconds_for(AttentionRun& run, Status (AttentionRun::*call)(Stream)) {
  for (int calls = 1, round = 0;; calls *= ++round > 1 ? 4 : 1) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) require((run.*call)({}));
    require(synchronize());
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (round > 0 && taken.count() > 0.05) return taken.count() / calls;
  }
}

std::string timings_of(const AttentionCase& problem, const testing::AttentionInputs& inputs) {
  AttentionRun run(problem, inputs);
  const double forward = seconds_for(run, &AttentionRun::forward);
  const double backward = seconds_for(run, &AttentionRun::backward);
  const double tera_operations =
      4e-12 * problem.heads() * problem.queries[0] * problem.keys[0] * problem.head_size;
  std::array<char, 100> text{};
  std::snprintf(text.data(), text.size(),
                "; forward %.3f ms, %.3g TFLOP/s; backward %.3f ms, %.3g TFLOP/s", 1e3 * forward,
                tera_operations / forward, 1e3 * backward, 2.5 * tera_operations / backward);
  return text.data();
}

std::string faults_in(const std::vector<Trial>& trials, bool tuned) {
  constexpr std::array kExtras{"", ", padding mask", ", bias", ", a NaN behind the mask"};
  std::string faults;
  for (const Trial& trial : trials) {
    std::string fault;
    try {
      fault = fault_in(trial, tuned);
    } catch (const std::runtime_error& error) {
      fault = std::string(" ") + error.what();
    }
    if (fault.empty()) continue;
    faults += "\n" + describe(trial.problem) + kExtras[static_cast<int>(trial.extra)] + ":" + fault;
  }
  return faults;
}

}  // namespace

Result<bool> check_attention_paths(const std::function<void(const std::string&)>& print) {
  const Result<const DeviceProperties*> device = current_device();
  if (!device.ok()) return device.status();
  const bool emulated = (*device)->backend == Backend::kEmulated;
  const std::vector<Trial> trials = make_trials(emulated ? 16 : 320);
  const AttentionCase timed{.dtype = DType::kBFloat16,
                            .queries = {emulated ? 64 : 4096},
                            .keys = {emulated ? 64 : 4096},
                            .key_heads = emulated ? 1 : 16,
                            .head_size = 128};
  const testing::AttentionInputs inputs = testing::random_inputs(timed);
  print((*device)->name + " (" + (*device)->architecture + ")\nTimed: " + describe(timed) + "\n");

  bool right = true;
  for (const attention::AttentionPath& path : attention::paths_of(**device)) {
    const attention::AssumedDevice assumed(path.device);
    print(path.name + ": ");
    const std::string faults = faults_in(trials, path.name != "portable");
    if (!faults.empty()) {
      print("WRONG" + faults + "\n");
      right = false;
      continue;
    }
    print(std::to_string(trials.size()) + " cases right");
    try {
      print(timings_of(timed, inputs) + "\n");
    } catch (const std::runtime_error& error) {
      print(std::string("; timing failed: ") + error.what() + "\n");
      right = false;
    }
  }
  return right;
}

}  // namespace regraft::kernels::tools
