#include "comparison/builds.hpp"

#include <array>

#include "comparison/elf.hpp"

namespace regraft::kernels::comparison {
namespace {

// Empty if there is none.
std::string first_difference(const Sections& built, const Sections& expected, bool same_linker) {
  if (expected.empty()) return "the reference has no code";
  for (const auto& [name, code] : expected) {
    if (!built.contains(name)) return name + " is only in the reference";
  }
  for (const auto& [name, code] : built) {
    const auto other = expected.find(name);
    if (other == expected.end()) return name + " is not in the reference";
    if (code.size() != other->second.size()) {
      return name + " has " + std::to_string(code.size()) + " bytes, and in the reference " +
             std::to_string(other->second.size());
    }
    if (same_linker && code != other->second) return name + " differs in content";
  }
  return {};
}

}  // namespace

std::string describe(Route route) {
  constexpr std::array kCompilers{"ptxas", "nvcc", "nvJitLink"};
  constexpr std::array kLinkers{", one step", " + nvlink", " + nvJitLink"};
  return std::string(kCompilers[static_cast<std::size_t>(route.compiler)]) +
         kLinkers[static_cast<std::size_t>(route.linker)];
}

Route reference_for(Route route) {
  return {Compiler::kPtxas, route.linker == Linker::kNone ? Linker::kNone : Linker::kNvlink};
}

Result<std::string> compare_builds(const Build& build, const Build& reference) {
  const Result<Sections> built = read_sections(build.cubin, ".text");
  if (!built.ok()) return built.status();
  const Result<Sections> expected = read_sections(reference.cubin, ".text");
  if (!expected.ok()) return expected.status();
  const bool same_linker = build.route.linker == reference.route.linker;
  const std::string pair = describe(build.route) + " against " + describe(reference.route) + ": ";
  const std::string difference = first_difference(*built, *expected, same_linker);
  if (!difference.empty()) return Status(StatusCode::kInvalidArgument, pair + difference);
  std::size_t bytes = 0;
  for (const auto& [name, code] : *built) bytes += code.size();
  return pair + std::to_string(built->size()) + " sections of " + std::to_string(bytes) +
         " bytes agree in " + (same_linker ? "content" : "name and size");
}

}  // namespace regraft::kernels::comparison
