#include "adapt/replacement.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <set>

#include "adapt/insertion.hpp"
#include "adapt/names.hpp"
#include "base/text.hpp"

namespace regraft::adapt {
namespace {

constexpr double kSameCode = 0.4;  // The least similarity of two forms of one passage.

struct Passage {
  Versions text;
  std::string_view inherited;
};
using Rewritten = std::optional<std::string>;

Rewritten touching_edits(const Passage& passage) {
  if (passage.text.ours != passage.text.base) return std::nullopt;
  return std::string(passage.text.theirs);
}

Rewritten already_there(const Passage& passage) {
  if (passage.text.ours != passage.text.theirs) return std::nullopt;
  return std::string(passage.text.ours);
}

// The branch lacks some of the lines that go, and none of those comes back reworded.
Rewritten missing_lines(const Passage& passage) {
  const Lines base = lines_of(passage.text.base);
  const Lines theirs = lines_of(passage.text.theirs);
  for (const Edit& edit : diff(base, lines_of(passage.text.ours))) {
    if (edit.new_begin != edit.new_end) return std::nullopt;
    for (const std::string_view lacked : slice(base, edit.begin, edit.end)) {
      if (is_distinctive(lacked) && std::ranges::any_of(theirs, [&](std::string_view line) {
            return similarity(line, lacked) > 0.8;
          })) {
        return std::nullopt;
      }
    }
  }
  return std::string(passage.text.theirs);
}

Lines without_space(std::string_view text) {
  Lines tokens = tokens_of(text);
  std::erase_if(tokens, is_blank);
  return tokens;
}

// The branch has the same words, laid out otherwise.
Rewritten reformatted(const Passage& passage) {
  const auto& [base, ours, theirs] = passage.text;
  if (without_space(base) != without_space(ours)) return std::nullopt;
  if (contains(base, "\r\n") == contains(ours, "\r\n")) return reindent(theirs, base, ours);
  const std::string plain = replace_all(theirs, "\r\n", "\n");
  return reindent(contains(ours, "\r\n") ? replace_all(plain, "\n", "\r\n") : plain, base, ours);
}

std::set<std::string_view> added_words(const Lines& base, const Lines& side,
                                       const std::vector<Edit>& edits) {
  std::set<std::string_view> words;
  for (const Edit& edit : edits) {
    const LineSpan removed = slice(base, edit.begin, edit.end);
    for (const std::string_view word : slice(side, edit.new_begin, edit.new_end)) {
      if (is_word(word) && std::ranges::count(removed, word) == 0) words.insert(word);
    }
  }
  return words;
}

// The branch has a part of the change in a form of its own, which a merge would double.
bool add_one_word_differently(const Versions& text) {
  const Lines base = tokens_of(text.base);
  const Lines ours = tokens_of(text.ours);
  const Lines theirs = tokens_of(text.theirs);
  const std::vector<Edit> our_edits = diff(base, ours);
  std::vector<Edit> their_edits = diff(base, theirs);
  std::erase_if(their_edits, [&](const Edit& edit) {
    return std::ranges::any_of(our_edits, [&](const Edit& own) {
      return own.begin == edit.begin && own.end == edit.end &&
             std::ranges::equal(slice(ours, own.new_begin, own.new_end),
                                slice(theirs, edit.new_begin, edit.new_end));
    });
  });
  const std::set<std::string_view> own = added_words(base, ours, our_edits);
  return std::ranges::any_of(added_words(base, theirs, their_edits),
                             [&](std::string_view word) { return own.contains(word); });
}

// A three-way merge of words, in which no edit may touch one of the other side's.
Rewritten different_words(const Passage& passage) {
  if (similarity(passage.text.base, passage.text.ours) < kSameCode) return std::nullopt;
  if (add_one_word_differently(passage.text)) return std::nullopt;
  const Lines base = tokens_of(passage.text.base);
  std::vector<std::pair<Edit, std::string>> edits;
  for (const std::string_view side : {passage.text.ours, passage.text.theirs}) {
    const Lines words = tokens_of(side);
    for (const Edit& edit : diff(base, words)) {
      edits.emplace_back(edit, text_of(slice(words, edit.new_begin, edit.new_end)));
    }
  }
  std::ranges::sort(edits, {}, [](const auto& entry) { return entry.first.begin; });
  std::string merged;
  const std::pair<Edit, std::string>* last = nullptr;
  for (const auto& entry : edits) {
    const auto& [edit, text] = entry;
    const std::size_t copied = last == nullptr ? 0 : last->first.end;
    if (last != nullptr && edit.begin <= copied) {
      if (edit.begin != last->first.begin || edit.end != copied || text != last->second) {
        return std::nullopt;
      }
      continue;
    }
    merged += text_of(slice(base, copied, edit.begin)) + text;
    last = &entry;
  }
  return merged + text_of(slice(base, last == nullptr ? 0 : last->first.end, base.size()));
}

std::set<std::string_view> code_words(std::string_view text) {
  std::set<std::string_view> words;
  for (const std::string_view line : lines_of(text)) {
    std::ranges::copy_if(tokens_of(without_comment(line)), std::inserter(words, words.end()),
                         is_word);
  }
  return words;
}

// The branch's lines are ones that trunk once had, so replacing them undoes nothing of its own. But
// new lines must neither build on words that trunk added since, nor lose those that it dropped: the
// branch may still need such a condition.
Rewritten older_form(const Passage& passage) {
  const auto& [base, ours, theirs] = passage.text;
  const auto is_trunks = [&](std::string_view line) {
    return has_text(passage.inherited, line) ||
           std::ranges::any_of(lines_of(passage.text.base), [&](std::string_view other) {
             return without_comment(other) == trim(line) || other == line;
           });
  };
  const bool is_same_code = similarity(base, ours) >= kSameCode ||
                            (is_distinctive(ours) && trim(base).starts_with(trim(ours)));
  if (!is_same_code || !std::ranges::all_of(lines_of(ours), is_trunks)) {
    return std::nullopt;
  }
  const std::set<std::string_view> in_base = code_words(base);
  const std::set<std::string_view> in_ours = code_words(ours);
  if (!is_blank(theirs) && !std::ranges::includes(in_base, in_ours)) return std::nullopt;
  for (const std::string_view word : code_words(theirs)) {
    if (in_base.contains(word) && !in_ours.contains(word)) return std::nullopt;
  }
  return reindent(theirs, base, ours);
}

struct Rewriter {
  Strategy strategy;
  Rewritten (*rewrite)(const Passage&);
};
constexpr std::array kRewriters = {Rewriter{Strategy::kTouchingEdits, touching_edits},
                                   Rewriter{Strategy::kAlreadyThere, already_there},
                                   Rewriter{Strategy::kMissingContext, missing_lines},
                                   Rewriter{Strategy::kDifferentWords, different_words},
                                   Rewriter{Strategy::kReformatted, reformatted},
                                   Rewriter{Strategy::kOlderForm, older_form}};

// The branch's lines that stand for the edited ones. Nothing where its own lines blur an end.
std::optional<std::pair<std::size_t, std::size_t>> our_range(const Hunk& hunk, const Edit& edit) {
  const LineSpan edited = slice(hunk.base, edit.begin, edit.end);
  const std::string text = text_of(edited);
  if (std::ranges::any_of(edited, is_distinctive) &&
      places_of(text, text_of(hunk.base)).size() == 1 &&
      places_of(text, text_of(hunk.ours)).size() == 1) {
    const auto begin =
        std::size_t(std::ranges::search(hunk.ours, edited).begin() - hunk.ours.begin());
    if (begin < hunk.ours.size()) return std::pair(begin, begin + edited.size());
  }
  const Hunk::Gap first = hunk.gap_at(edit.begin);
  const Hunk::Gap last = hunk.gap_at(edit.end);
  const auto& first_line = hunk.in_ours[edit.begin];
  const auto& last_line = hunk.in_ours[edit.end - 1];
  if (!first_line && first.begin != edit.begin && !first.is_empty_in_ours()) return std::nullopt;
  if (!last_line && last.end != edit.end && !last.is_empty_in_ours()) return std::nullopt;
  return std::pair(first_line.value_or(first.our_begin), last_line ? *last_line + 1 : last.our_end);
}

}  // namespace

bool are_absent(const Hunk& hunk, const Edit& edit) {
  const Hunk::Gap gap = hunk.gap_at(edit.begin);
  return gap.end >= edit.end &&
         std::ranges::all_of(slice(hunk.ours, gap.our_begin, gap.our_end), is_blank);
}

std::optional<Placement> place_replacement(const Hunk& hunk, const Edit& edit,
                                           std::string_view inherited) {
  const auto range = our_range(hunk, edit);
  if (!range || range->first >= range->second || are_absent(hunk, edit)) return std::nullopt;
  if (!hunk.in_ours[edit.begin] && is_in_absent_block(hunk, edit)) return std::nullopt;
  const std::string base = text_of(slice(hunk.base, edit.begin, edit.end));
  const std::string ours = text_of(slice(hunk.ours, range->first, range->second));
  const std::string theirs = text_of(slice(hunk.theirs, edit.new_begin, edit.new_end));
  for (const Rewriter& rewriter : kRewriters) {
    if (Rewritten text = rewriter.rewrite({{base, ours, theirs}, inherited})) {
      return Placement{rewriter.strategy, range->first, range->second, std::move(*text)};
    }
  }
  return std::nullopt;
}

}  // namespace regraft::adapt
