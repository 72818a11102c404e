// One conflicting hunk, and what a strategy makes of one of the change's edits in it.
#pragma once

#include <string>
#include <string_view>

#include "adapt/diff.hpp"
#include "model/adaptation.hpp"

namespace regraft::adapt {

// The change leads from `base` to `theirs`; `ours` is the branch's.
struct Versions {
  std::string_view base{};
  std::string_view ours{};
  std::string_view theirs{};
};

struct Hunk {
  // `above` and `below` are the merged text around it.
  Hunk(const Versions& versions, std::string_view text_above, std::string_view text_below);

  Lines base;
  Lines ours;
  Lines theirs;
  Counterparts in_ours;  // Of the base's lines.
  Lines above;
  Lines below;

  // The lines around a place in `base` that the branch lacks, and what it has there instead.
  struct Gap {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t our_begin = 0;
    std::size_t our_end = 0;

    [[nodiscard]] bool is_empty_in_ours() const { return our_begin == our_end; }
  };
  [[nodiscard]] Gap gap_at(std::size_t place) const;
};

// Lines [begin, end) of `ours` give way to `text`.
struct Placement {
  Strategy strategy;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string text{};
};

// `text`, indented as `to` is where it was as `from` is. Nothing if a line does not fit that.
[[nodiscard]] std::optional<std::string> reindent(std::string_view text, std::string_view from,
                                                  std::string_view to);

}  // namespace regraft::adapt
