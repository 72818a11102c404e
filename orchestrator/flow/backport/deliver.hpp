// A backport from end to end, for the CLI and the service alike: pick, verify, publish.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "flow/backport/backport.hpp"
#include "flow/backport/culprits.hpp"
#include "flow/backport/publish.hpp"
#include "flow/verify/verify.hpp"

namespace regraft::flow {

// What follows the pick. Only backports that were picked go through these.
struct Delivery {
  // Each against its target's tip, side by side. One's failure is in its result. After a batch's
  // regression its culprits are looked for.
  // The service leaves this out, since it verifies the pull request.
  std::optional<VerifyStep> verify{};
  std::optional<Destination> publish{};
  // A failure to publish goes into the result, so that the other targets are still published.
  // Otherwise it is thrown, with its type.
  bool keep_going = false;
  std::function<void(const std::vector<BackportResult>&)> on_picked{};
  std::function<void(const std::vector<BackportResult>&)> on_verified{};
};

// With `drop_culprits`, a batch is picked and verified again, and the callbacks are called again,
// for as long as culprits are found. One result for each target, in order. May be repeated after a
// crash at any point.
[[nodiscard]] std::vector<BackportResult> backport(const Clone& clone, store::LazyDatabase& store,
                                                   BackportRequest request,
                                                   const Delivery& delivery);

// The same for what is picked already, such as a conflict that a person has resolved.
[[nodiscard]] std::vector<BackportResult> deliver(const Clone& clone, store::LazyDatabase& store,
                                                  std::vector<Backport> picked,
                                                  const Delivery& delivery);

}  // namespace regraft::flow
