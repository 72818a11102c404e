// The strategy for an edit whose code stands somewhere else on the branch.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "adapt/diff.hpp"

namespace regraft::adapt {

// An edit that found no place where git looked.
struct Stray {
  const Lines* file = nullptr;  // The whole of it, before the change.
  std::size_t begin = 0;        // The lines of it that go.
  std::size_t end = 0;
  std::string added{};
  // The lines around it that the branch lacks there. None if it has them in another form.
  std::size_t absent_begin = 0;
  std::size_t absent_end = 0;
};

// Text in which the code may stand.
struct Haystack {
  std::string* text = nullptr;
  // Code that stands here too is a lookalike, or the change's own, and not the branch's moved code.
  std::string_view on_trunk{};
  std::optional<std::string_view> on_branch{};  // If given, the code must stand here too.
};

// Makes the edit where its lines and some around them are found, if that is one place only.
// Returns that haystack's index.
[[nodiscard]] std::optional<std::size_t> apply_moved(const Stray& stray,
                                                     std::span<const Haystack> haystacks);

// Whether `text` holds lines that only the edit's absent surroundings had, so that the branch
// probably has that code in some form.
[[nodiscard]] bool has_trace_of(const Stray& stray, std::string_view text,
                                std::string_view on_trunk);

}  // namespace regraft::adapt
