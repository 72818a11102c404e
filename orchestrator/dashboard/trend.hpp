// What a test's history says: when it changed, and where its failures gather.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/verification.hpp"

namespace regraft::dashboard {

struct Change {
  std::size_t at = 0;  // The first with the new rate.
  Tally before{};
  Tally after{};
};

// The latest point at which the failure rate clearly moved. `series` is oldest first.
[[nodiscard]] std::optional<Change> find_change(std::span<const Tally> series);

struct Group {
  std::string name;
  Tally tally{};
};

struct Gathering {
  Group group;
  Tally elsewhere{};
};

// The group whose failure rate lies most clearly above that of all the others together: their 95%
// intervals do not meet.
[[nodiscard]] std::optional<Gathering> find_gathering(const std::vector<Group>& groups);

}  // namespace regraft::dashboard
