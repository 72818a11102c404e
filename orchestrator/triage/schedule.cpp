#include "triage/schedule.hpp"

#include <array>
#include <span>

namespace regraft::triage {
namespace {

// Batches lead, since each is an attempt of every test.
constexpr std::array<Rerun, 4> kRound = {{{Subject::kHead, Setting::kBatch},
                                          {Subject::kBase, Setting::kBatch},
                                          {Subject::kBase, Setting::kAlone},
                                          {Subject::kHead, Setting::kAlone}}};
// The overlay shares base's work tree, so changing between the two costs a build.
constexpr std::array<Rerun, 2> kOverlayRound = {
    {{Subject::kOverlay, Setting::kBatch}, {Subject::kOverlay, Setting::kAlone}}};

}  // namespace

void make_reruns(Casebook& casebook, const std::function<bool()>& time_is_up,
                 const Attempter& attempt) {
  const auto serve = [&](std::span<const Rerun> round) {
    bool served = false;
    for (const Rerun rerun : round) {
      const std::vector<std::string> tests =
          time_is_up() ? casebook.take_hang(rerun) : casebook.take(rerun);
      if (tests.empty()) continue;
      attempt(rerun, tests);
      served = true;
    }
    return served;
  };
  while (serve(kRound) || serve(kOverlayRound)) {
  }
}

}  // namespace regraft::triage
