#include "adapt/file.hpp"

#include <algorithm>

#include "adapt/insertion.hpp"
#include "adapt/moved.hpp"
#include "adapt/names.hpp"
#include "adapt/replacement.hpp"
#include "base/text.hpp"

namespace regraft::adapt {
namespace {

constexpr std::size_t kMaxHunks = 200;

// The branch's lines with the edits that found a place among them, and the edits that did not.
struct Draft {
  std::string text{};
  std::string added{};
  std::set<Strategy> strategies{};
  std::vector<Stray> strays{};
};

std::vector<Edit> edits_of(const Hunk& hunk) {
  std::vector<Edit> edits = diff(hunk.base, hunk.theirs);
  for (std::size_t at = 0; at < edits.size(); ++at) {
    if (!edits[at].only_adds()) continue;
    edits[at] = slide_to_block(hunk, edits[at], at == 0 ? 0 : edits[at - 1].end + 1,
                               at + 1 == edits.size() ? hunk.base.size() : edits[at + 1].begin - 1);
  }
  return edits;
}

// With the branch's line endings, where trunk's file has the other kind.
std::string with_branch_endings(const std::string& text, const Versions& file) {
  const auto starts_with_crlf = [](std::string_view whole) {
    return whole.substr(0, whole.find('\n')).ends_with('\r');
  };
  if (starts_with_crlf(file.ours) == starts_with_crlf(file.base)) return text;
  const std::string plain = replace_all(text, "\r\n", "\n");
  return starts_with_crlf(file.ours) ? replace_all(plain, "\n", "\r\n") : plain;
}

class FileSettler {
 public:
  FileSettler(const Versions& file, std::vector<Piece> pieces, const Surroundings& around)
      : file_(file),
        base_(lines_of(file.base)),
        inherited_(around.inherited),
        original_neighbours_(around.neighbours),
        settles_strays_(around.is_known),
        state_{std::move(pieces), around.neighbours} {}

  Settled settle() {
    for (std::size_t at = 1; at + 1 < state_.pieces.size(); ++at) {
      const std::optional<Versions> conflict = state_.pieces[at].conflict;
      if (!conflict) continue;
      const std::optional<Draft> draft =
          state_.pieces.size() <= 2 * kMaxHunks + 1 ? draft_of(*conflict, at) : std::nullopt;
      if (draft && adopt(*draft)) {
        state_.pieces[at] = {draft->text};
      } else {
        ++state_.settled.open_hunks;
      }
    }
    for (const Piece& piece : state_.pieces) state_.settled.text += piece.text;
    for (const auto& [from, to] : state_.renames) {
      state_.settled.text = renamed(state_.settled.text, from, to);
    }
    // Between its markers, git ends a last line that had no line break.
    if (const std::size_t last = state_.pieces.size() - 1; state_.pieces[last].text.empty()) {
      const bool has_break =
          (file_.base.ends_with('\n') == file_.theirs.ends_with('\n') ? file_.ours : file_.theirs)
              .ends_with('\n');
      std::string& text = state_.settled.text;
      if (!has_break && state_.settled.open_hunks == 0 && text.ends_with('\n')) {
        text.resize(text.size() - (text.ends_with("\r\n") ? 2 : 1));
      }
    }
    return std::move(state_.settled);
  }

  Settled settle_absent() {
    Draft draft;
    const Lines theirs = lines_of(file_.theirs);
    for (const Edit& edit : diff(base_, theirs)) {
      draft.strays.push_back({&base_, edit.begin, edit.end,
                              text_of(slice(theirs, edit.new_begin, edit.new_end)), 0,
                              base_.size()});
    }
    if (!adopt(draft)) return {.open_hunks = 1};
    if (state_.settled.strategies.erase(Strategy::kAbsentCode) != 0 || draft.strays.empty()) {
      state_.settled.strategies.insert(Strategy::kAbsentFile);
    }
    return std::move(state_.settled);
  }

 private:
  struct State {
    std::vector<Piece> pieces;
    std::vector<Neighbour> neighbours;
    std::map<std::string, std::string> renames{};
    Settled settled{};
  };

  [[nodiscard]] std::optional<Draft> draft_of(const Versions& conflict, std::size_t at) const {
    const Hunk hunk(conflict, state_.pieces[at - 1].text, state_.pieces[at + 1].text);
    Draft draft;
    std::size_t copied = 0;
    int strayed_balance = 0;
    for (const Edit& edit : edits_of(hunk)) {
      const std::string added = text_of(slice(hunk.theirs, edit.new_begin, edit.new_end));
      const std::optional<Placement> placed = edit.only_adds()
                                                  ? place_insertion(hunk, edit)
                                                  : place_replacement(hunk, edit, inherited_);
      if (placed && !follows_moved_lines(hunk, edit)) {
        if (placed->begin < copied) return std::nullopt;
        const std::string text = with_branch_endings(placed->text, file_);
        if (text != placed->text) draft.strategies.insert(Strategy::kReformatted);
        draft.text += text_of(slice(hunk.ours, copied, placed->begin)) + text;
        draft.added += placed->text;
        draft.strategies.insert(placed->strategy);
        copied = placed->end;
        continue;
      }
      const std::optional<std::size_t> first = first_line_of(hunk);
      if (!first) return std::nullopt;
      // New lines that are unlike those which go may be needed even where those are absent.
      const std::string removed = text_of(slice(hunk.base, edit.begin, edit.end));
      const bool is_absent =
          are_absent(hunk, edit) && (is_blank(added) || is_in_absent_block(hunk, edit) ||
                                     similarity(removed, added) >= kSimilar);
      const Hunk::Gap gap = is_absent ? hunk.gap_at(edit.begin) : Hunk::Gap{};
      draft.strays.push_back({&base_, *first + edit.begin, *first + edit.end, added,
                              *first + gap.begin, *first + gap.end});
      strayed_balance += bracket_balance(added) - bracket_balance(removed);
    }
    draft.text += text_of(slice(hunk.ours, copied, hunk.ours.size()));
    // Half of a pair of brackets is the mark of an edit that went astray.
    const int wanted = bracket_balance(conflict.theirs) - bracket_balance(conflict.base);
    const int made = bracket_balance(draft.text) - bracket_balance(conflict.ours);
    if (strayed_balance != 0 || made != wanted) return std::nullopt;
    return draft;
  }

  // The lines above an insertion are not lacking: the branch has them in another place.
  [[nodiscard]] bool follows_moved_lines(const Hunk& hunk, const Edit& edit) const {
    if (!edit.only_adds() || hunk.gap_at(edit.begin).begin + 3 > edit.begin) return false;
    const LineSpan above = slice(hunk.base, edit.begin - 3, edit.begin);
    const std::string text = text_of(above);
    return std::ranges::count_if(above, is_distinctive) >= 2 && has_text(file_.ours, text) &&
           places_of(text, file_.base).size() == 1;
  }

  // Where a hunk's base starts in the file, if that is certain.
  [[nodiscard]] std::optional<std::size_t> first_line_of(const Hunk& hunk) const {
    // Of several like it, the one with most of the same lines around it.
    std::multimap<std::ptrdiff_t, std::size_t, std::greater<>> by_agreement;
    for (auto from = base_.begin(); !hunk.base.empty(); ++from) {
      from = std::search(from, base_.end(), hunk.base.begin(), hunk.base.end());
      if (from == base_.end()) break;
      const auto above = std::mismatch(hunk.above.rbegin(), hunk.above.rend(),
                                       std::make_reverse_iterator(from), base_.rend());
      const auto below = std::mismatch(hunk.below.begin(), hunk.below.end(),
                                       from + std::ssize(hunk.base), base_.end());
      by_agreement.emplace((above.first - hunk.above.rbegin()) + (below.first - hunk.below.begin()),
                           from - base_.begin());
    }
    if (by_agreement.empty() || by_agreement.count(by_agreement.begin()->first) > 1) {
      return std::nullopt;
    }
    return by_agreement.begin()->second;
  }

  // All or nothing.
  bool adopt(const Draft& draft) {
    if (!draft.strays.empty() && !settles_strays_) return false;
    std::optional<State> before;
    if (!draft.strays.empty()) before = state_;
    if (!std::ranges::all_of(draft.strays, [&](const Stray& stray) { return settle(stray); }) ||
        !translate_names(draft.added)) {
      if (before) state_ = std::move(*before);
      return false;
    }
    state_.settled.strategies.insert(draft.strategies.begin(), draft.strategies.end());
    return true;
  }

  // False where the lines need something that the branch's file has no name for.
  bool translate_names(std::string_view added) {
    std::map<std::string, std::string> renames;
    for (const std::string_view name : foreign_names(added, file_)) {
      const std::string_view ours = branch_name_for(name, file_);
      if (ours.empty()) return false;
      renames.emplace(name, ours);
    }
    if (!renames.empty()) state_.settled.strategies.insert(Strategy::kRenamedIdentifiers);
    state_.renames.merge(renames);
    return true;
  }

  bool settle(const Stray& stray) {
    std::vector<Haystack> haystacks;
    for (Neighbour& neighbour : state_.neighbours) {
      haystacks.push_back({&neighbour.text, neighbour.on_trunk});
    }
    // Merged text holds the change's new lines too, such as those that it moves.
    const std::string_view readded = stray.begin == stray.end ? std::string_view() : file_.theirs;
    for (Piece& piece : state_.pieces) {
      if (!piece.conflict) haystacks.push_back({&piece.text, readded, file_.ours});
    }
    if (const std::optional<std::size_t> home = apply_moved(stray, haystacks)) {
      state_.settled.strategies.insert(Strategy::kMovedCode);
      if (*home >= state_.neighbours.size()) return translate_names(stray.added);
      const Neighbour& before = original_neighbours_[*home];
      state_.settled.neighbours[before.path] = state_.neighbours[*home].text;
      return !before.is_open && foreign_names(stray.added, {file_.base, before.text}).empty();
    }
    if (stray.absent_begin == stray.absent_end || has_trace_nearby(stray)) return false;
    state_.settled.strategies.insert(Strategy::kAbsentCode);
    return true;
  }

  [[nodiscard]] bool has_trace_nearby(const Stray& stray) const {
    if (has_trace_of(stray, file_.ours, "")) return true;
    // A line that the change removes stands on the branch more often than trunk accounts for.
    const Lines ours = lines_of(file_.ours);
    for (const std::string_view line : slice(base_, stray.begin, stray.end)) {
      const auto is_it = [&](std::string_view other) { return trim(other) == trim(line); };
      if (is_distinctive(line) &&
          std::ranges::count_if(ours, is_it) >= std::ranges::count_if(base_, is_it)) {
        return true;
      }
    }
    return std::ranges::any_of(state_.neighbours, [&](const Neighbour& neighbour) {
      return has_trace_of(stray, neighbour.text, neighbour.on_trunk);
    });
  }

  Versions file_;
  Lines base_;
  std::string_view inherited_;
  const std::vector<Neighbour>& original_neighbours_;
  bool settles_strays_;
  State state_;
};

}  // namespace

bool Settled::leaves_out() const {
  return strategies.contains(Strategy::kAbsentCode) || strategies.contains(Strategy::kAbsentFile);
}

Settled settle_file(const Versions& file, const std::vector<Piece>& pieces,
                    const Surroundings& around) {
  Settled settled = FileSettler(file, pieces, around).settle();
  if (settled.open_hunks == 0 || !around.is_known) return settled;
  return FileSettler(file, pieces, {around.inherited}).settle();
}

Settled settle_absent_file(const Versions& file, const Surroundings& around) {
  return FileSettler(file, {}, around).settle_absent();
}

bool may_delete(const Versions& file, const Surroundings& around) {
  std::set<std::string_view> trunks;
  for (const std::string_view text : {file.base, std::string_view(around.inherited)}) {
    for (const std::string_view line : lines_of(text)) trunks.insert(line);
  }
  return std::ranges::all_of(lines_of(file.ours),
                             [&](std::string_view line) { return trunks.contains(line); }) ||
         similarity(file.base, file.ours) >= kSimilar;
}

}  // namespace regraft::adapt
