// Settling one file's conflicts. Whatever no strategy is sure of is left as it is.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "adapt/hunk.hpp"

namespace regraft::adapt {

// A merged file is a row of these. Text that git merged comes first, last, and between conflicts.
struct Piece {
  std::string text{};  // Of a conflict: with its markers.
  std::optional<Versions> conflict{};
};

// A file of the branch that trunk may have moved code out of.
struct Neighbour {
  std::string path;
  std::string text{};
  std::string on_trunk{};
  bool is_open = false;  // It conflicts too, and takes no edit.
};

// What takes longer to find out, and only some strategies need.
struct Surroundings {
  std::string inherited{};  // The file where the branch left trunk.
  std::vector<Neighbour> neighbours{};
  bool is_known = false;  // Until then no edit is moved or left out.
};

struct Settled {
  std::string text{};
  std::size_t open_hunks = 0;  // These keep their markers in `text`.
  std::set<Strategy> strategies{};
  std::map<std::string, std::string> neighbours{};  // The new text of those that took an edit.

  [[nodiscard]] bool leaves_out() const;
};

// While a hunk stays open, no edit is moved or left out: whoever finishes the file sees them all.
[[nodiscard]] Settled settle_file(const Versions& file, const std::vector<Piece>& pieces,
                                  const Surroundings& around);

// For a file that the change edits and the branch lacks: each edit moves, or is left out.
[[nodiscard]] Settled settle_absent_file(const Versions& file, const Surroundings& around);

// For a file that the change deletes: whether the branch's is still much the same file.
[[nodiscard]] bool may_delete(const Versions& file, const Surroundings& around);

}  // namespace regraft::adapt
