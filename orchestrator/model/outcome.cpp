#include "model/outcome.hpp"

namespace regraft {
namespace {

// A number that only a later release writes has no name here.
template <class Enum, std::size_t N>
std::string_view name_in(const std::array<std::string_view, N>& names, Enum value) {
  const auto index = static_cast<std::size_t>(value);
  return index < N ? names[index] : "unknown";
}

}  // namespace

std::string_view name_of(Outcome outcome) {
  return name_in<Outcome, 4>({"passed", "failed", "skipped", "infrastructure"}, outcome);
}

std::string_view name_of(Side side) { return side == Side::kHead ? "head" : "base"; }

std::string_view name_of(Verdict verdict) {
  return name_in<Verdict, kVerdicts.size()>({"passed", "fixed", "skipped", "flaky", "preexisting",
                                             "regression", "infrastructure", "inconclusive"},
                                            verdict);
}

std::string_view name_of(Conclusion conclusion) {
  return name_in<Conclusion, 3>({"passed", "regression", "undecided"}, conclusion);
}

}  // namespace regraft
