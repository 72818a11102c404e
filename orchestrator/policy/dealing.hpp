// Which waiting work gets which free slot.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace regraft::policy {

// Work that has waited this long yields only to a person's, so a large run cannot starve.
inline constexpr Duration kOverdue = std::chrono::hours(2);

struct Urgency {
  bool by_person = true;  // Somebody asked for it, and waits for the answer.
  int shards_left = 0;    // In its run, those under way included.
  std::int64_t run = 0;   // An older run has a lower number.
  Duration length{};      // How long it is expected to hold the slot.
};

struct Waiter {
  Urgency urgency{};
  Duration waited{};
  std::vector<std::string> runners{};  // Any of these will do.
};

struct FreeSlot {
  std::string runner;
  int number = 0;  // Among the runner's.
};

struct Grant {
  std::size_t waiter = 0;
  std::size_t slot = 0;

  bool operator==(const Grant&) const = default;
};

// A person's work, then what is overdue, then the run with the least left, then the older run, and
// within a run the longest.
[[nodiscard]] bool goes_before(const Waiter& a, const Waiter& b);

// Serves the waiters in that order, and leaves no slot free that one of them could use. Each takes
// the runner that the others need least; among equals, every first slot before any second one,
// which spreads the work, and then the first that it names.
[[nodiscard]] std::vector<Grant> deal(std::span<const Waiter> waiters,
                                      std::span<const FreeSlot> slots);

}  // namespace regraft::policy
