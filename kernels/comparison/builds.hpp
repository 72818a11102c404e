// The ways to turn PTX into a cubin, and when two of their results must agree. Pure.
//
// Linking changes machine code. One step folds helpers such as division into each kernel, and a
// relocatable build keeps them as sections of their own. So only like can be compared with like.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "regraft/status.hpp"

namespace regraft::kernels::comparison {

enum class Compiler : std::uint8_t { kPtxas, kNvcc, kNvJitLink };
enum class Linker : std::uint8_t { kNone, kNvlink, kNvJitLink };

struct Route {
  Compiler compiler;
  Linker linker;

  friend auto operator<=>(const Route&, const Route&) = default;
};

// "ptxas, one step" or "ptxas + nvlink".
[[nodiscard]] std::string describe(Route route);

// The plain ptxas build that `route` must agree with.
[[nodiscard]] Route reference_for(Route route);

struct Build {
  Route route;
  std::string_view cubin;
};

// The .text sections must have the same names and sizes, and from the same linker the same bytes.
// Returns what agreed, or fails with the first difference. A cubin with no code never agrees.
Result<std::string> compare_builds(const Build& build, const Build& reference);

}  // namespace regraft::kernels::comparison
