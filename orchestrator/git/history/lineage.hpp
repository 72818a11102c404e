// What became of a commit on trunk: reverted, landed again, or fixed.
#pragma once

#include "git/history/history.hpp"
#include "git/picker.hpp"

namespace regraft::git {

struct Fate {
  // The commit itself, or its last reland. Null while trunk has the change reverted.
  const Entry* current = nullptr;
  const Link* revert = nullptr;  // The last one in the chain, if there is any.
  const Entry* last = nullptr;   // The last landing, whether or not it stands.
};

[[nodiscard]] Fate fate_of(const History& history, Picker& picker, const Entry& commit);

// A commit's place in a chain of reverts.
struct ChainPlace {
  const Entry* change;  // What the chain began with. The commit itself, if it reverts nothing.
  bool undoes = false;  // It takes that change out. Otherwise it puts it in.
};

[[nodiscard]] ChainPlace place_in_chain(const Entry& commit);

// The later commits on trunk that fix these, or fix such a fix, as trunk now has them. Oldest
// first.
[[nodiscard]] std::vector<const Entry*> follow_ups_of(const History& history, Picker& picker,
                                                      const std::vector<const Entry*>& commits);

// Two versions of a one-line edit are exactly this alike: they remove the same line.
inline constexpr double kHalfAlike = 0.5;

// The share of the lines that the first adds or removes which the second does too.
[[nodiscard]] double likeness(const Patch& patch, const Patch& other);
// The paths of the first whose file names the second does not touch.
[[nodiscard]] std::vector<std::string> files_left_out(const Patch& patch, const Patch& other);
// More than punctuation and white space.
[[nodiscard]] bool is_telling(std::string_view line);

}  // namespace regraft::git
