// What a branch's maintainers have taken and passed over, as a guide to what they will take.
#pragma once

#include <array>
#include <string>
#include <unordered_map>
#include <vector>

#include "policy/commit_signs.hpp"

namespace regraft::policy {

struct Example {
  const CommitFacts* commit;
  const std::vector<SeenSign>* kind;  // As `signs_of_kind` gives them.
  bool taken = false;
};

class Precedent {
 public:
  // `examples` are trunk's commits since the fork. Those that landed after the newest one taken
  // have not been looked at, and teach nothing.
  Precedent(const std::vector<Example>& examples, UnixTime released_at);

  [[nodiscard]] std::vector<SeenSign> signs_of(const Example& example) const;

 private:
  struct Count {
    double seen = 0;
    double taken = 0;
  };

  UnixTime released_at_;
  std::vector<UnixTime> taken_at_;  // When each landed on trunk, in order.
  double usual_share_ = 0;
  std::array<std::unordered_map<std::string, Count>, 4> counts_;  // For each aspect, by trait.
};

}  // namespace regraft::policy
