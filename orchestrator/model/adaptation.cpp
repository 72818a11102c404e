#include "model/adaptation.hpp"

#include <algorithm>
#include <array>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace regraft {
namespace {

constexpr std::size_t kMaxShownLineBytes = 200;

// A line of a file must not act on a terminal, or end a line of a message.
std::string shown_line(std::string_view line) {
  std::string shown(truncate_utf8(line, kMaxShownLineBytes));
  std::ranges::replace_if(
      shown, [](unsigned char byte) { return byte < ' ' && byte != '\t'; }, '?');
  return shown.size() < line.size() ? shown + "..." : shown;
}

}  // namespace

std::string_view name_of(Strategy strategy) {
  static constexpr std::array kNames = {
      "touching edits",       "missing context",      "different words",
      "list entries",         "reformatted",          "older form",
      "renamed identifiers",  "moved code",           "already there",
      "absent code left out", "absent file left out", "deleted file",
      "regenerated",          "project's resolver",   "merged as text despite its attributes"};
  return kNames.at(static_cast<std::size_t>(strategy));
}

std::string Adaptation::how() const {
  std::vector<std::string> names;
  for (const Strategy strategy : strategies) {
    names.emplace_back(name_of(strategy));
    if (strategy == Strategy::kMovedCode && !moved_to.empty()) {
      names.back() += fmt::format(" (to {})", join(moved_to, ", "));
    }
  }
  return join(names, ", ");
}

std::size_t Adaptation::lines_left_out() const {
  return static_cast<std::size_t>(std::ranges::count_if(
      difference, [](const std::string& line) { return line.starts_with('-'); }));
}

std::string describe(const std::vector<Adaptation>& adaptations, std::size_t max_lines) {
  std::string text;
  const std::size_t share = std::max<std::size_t>(max_lines / (adaptations.size() + 1), 4);
  bool any_differs = false;
  for (const Adaptation& each : adaptations) {
    text += shown_line(each.path) + ": " + shown_line(each.how());
    text += each.is_partial              ? "; in part\n"
            : each.difference.empty()    ? "; same lines as the source\n"
            : each.lines_left_out() == 0 ? "; with lines of its own\n"
                                         : fmt::format("; without {} of the source's diff\n",
                                                       count_of(each.lines_left_out(), "line"));
    const std::size_t shown = std::min(each.difference.size(), share);
    for (std::size_t at = 0; at < shown; ++at)
      text += "    " + shown_line(each.difference[at]) + "\n";
    if (shown < each.difference.size()) {
      text += fmt::format("    and {} more\n", each.difference.size() - shown);
    }
    any_differs = any_differs || shown > 0;
  }
  if (any_differs)
    text += "A first - marks a line of the source's diff only, a + of this one's only.\n";
  return text;
}

}  // namespace regraft
