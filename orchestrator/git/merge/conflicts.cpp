#include "git/merge/conflicts.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "base/text.hpp"

namespace regraft::git {
namespace {

constexpr std::size_t kMaxHunksShown = 50;
constexpr std::size_t kMaxHunkBytes = 4000;

using ConflictsByPath = std::map<std::string_view, Conflict>;

// git parks a file that is in a folder's way at "PATH~LABEL".
std::string_view without_label(std::string_view path, const MergeLabels& labels) {
  for (const std::string& label : {labels.ours, labels.theirs}) {
    if (path.ends_with("~" + label)) path.remove_suffix(label.size() + 1);
  }
  return path;
}

// "CONFLICT (modify/delete): a.c deleted in ID and modified in ID.  Version ID of a.c left in
// tree."
void describe_conflict(Conflict& conflict, std::string_view message, const MergeLabels& labels) {
  constexpr std::string_view kStart = "CONFLICT (";
  const std::size_t end = message.find("): ");
  if (!message.starts_with(kStart) || end == std::string_view::npos) {
    if (contains(message, "Cannot merge binary")) {
      conflict.detail = kBinaryConflict;
    }
    return;
  }
  const std::string_view kind = message.substr(kStart.size(), end - kStart.size());
  if (conflict.kind.empty() || conflict.kind == "content") conflict.kind = kind;
  std::string_view words = trim(message.substr(end + 3));
  if (words.starts_with("Merge conflict in")) return;
  // To git, a file that the branch never had is deleted there.
  if (kind == "modify/delete" && contains(words, " deleted in " + labels.ours)) {
    conflict.detail = "The change edits it, and the branch has no such file.";
    return;
  }
  words = words.substr(0, std::min(words.find("  Version "), words.find("; moving it to")));
  conflict.detail =
      replace_all(replace_all(words, labels.ours, "the branch"), labels.theirs, "the change");
}

void note_message(ConflictsByPath& conflicts, std::span<const std::string_view> paths,
                  std::string_view message, const MergeLabels& labels) {
  bool listed = false;
  for (const std::string_view path : paths) {
    const auto found = conflicts.find(without_label(path, labels));
    if (found == conflicts.end()) continue;
    describe_conflict(found->second, message, labels);
    listed = true;
  }
  // A conflict between folders leaves no file unmerged.
  if (!listed && message.starts_with("CONFLICT")) {
    describe_conflict(conflicts[paths.front()], message, labels);
  }
}

}  // namespace

std::map<std::string, Stages> parse_stages(std::string_view output) {
  std::map<std::string, Stages> files;
  for (const std::string_view field : split(output, '\0')) {  // "MODE ID STAGE\tPATH"
    const std::size_t tab = field.find('\t');
    const std::vector<std::string_view> words = split_words(field.substr(0, tab));
    if (words.size() != 3) break;
    Stages& stages = files[std::string(field.substr(tab + 1))];
    Node& node = words[2] == "1" ? stages.base : words[2] == "2" ? stages.ours : stages.theirs;
    node = {static_cast<Mode>(std::stoul(std::string(words[0]), nullptr, 8)), ObjectId(words[1])};
  }
  return files;
}

std::vector<Conflict> parse_conflicts(std::string_view output, const MergeLabels& labels) {
  const std::vector<std::string_view> fields = split(output, '\0');
  ConflictsByPath by_path;
  std::size_t at = 0;
  for (; at < fields.size() && !fields[at].empty(); ++at)
    by_path[without_label(fields[at].substr(fields[at].find('\t') + 1), labels)];

  // Each message is a count, that many paths, a type and a text.
  for (++at; at < fields.size();) {
    const auto count = static_cast<std::size_t>(parse_integer(fields[at]).value_or(0));
    if (count == 0 || count + 2 >= fields.size() - at) break;
    note_message(by_path, std::span(fields).subspan(at + 1, count), fields[at + count + 2], labels);
    at += count + 3;
  }

  std::vector<Conflict> conflicts;
  for (auto& [path, conflict] : by_path) {
    conflict.path = path;
    if (conflict.kind.empty()) conflict.kind = "content";
    conflicts.push_back(std::move(conflict));
  }
  if (conflicts.empty()) conflicts.push_back({".", "unknown", "git named no file."});
  return conflicts;
}

std::vector<ConflictHunk> parse_conflict_hunks(std::string_view text, const MergeLabels& labels) {
  std::vector<ConflictHunk> hunks;
  std::string* side = nullptr;
  std::string divider;
  std::size_t number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    if (side == nullptr) {
      if (!line.starts_with('<') || !contains(line, labels.ours)) continue;
      if (hunks.size() == kMaxHunksShown) break;
      divider.assign(line.find_first_not_of('<'), '=');
      side = &hunks.emplace_back(ConflictHunk{number}).branch_text;
    } else if (line.starts_with('>') && contains(line, labels.theirs)) {
      side = nullptr;
    } else if (line == divider && side == &hunks.back().branch_text) {
      side = &hunks.back().change_text;
    } else if (side->size() < kMaxHunkBytes) {
      side->append(line.substr(0, kMaxHunkBytes)).append("\n");
      if (side->size() >= kMaxHunkBytes) side->append("...\n");
    }
  }
  return hunks;
}

std::vector<adapt::Piece> parse_pieces(std::string_view text, const MergeLabels& labels) {
  const adapt::Lines lines = adapt::lines_of(text);
  const auto between = [](auto marker, auto next) {
    return std::string_view(std::next(marker)->begin(), next->begin());
  };
  std::vector<adapt::Piece> pieces(1);
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (!line->starts_with('<') || !contains(*line, labels.ours)) {
      pieces.back().text += *line;
      continue;
    }
    const std::size_t width = line->find_first_not_of('<');
    const auto is_base = [&](std::string_view it) {
      return it.starts_with(std::string(width, '|') + " ");
    };
    const auto is_divider = [&](std::string_view it) {
      return it.starts_with('=') && trim(it) == std::string(width, '=');
    };
    const auto last = std::find_if(line, lines.end(), [&](std::string_view it) {
      return it.starts_with('>') && contains(it, labels.theirs);
    });
    const auto base = std::find_if(line, last, is_base);
    const auto divider = std::find_if(base, last, is_divider);
    if (last == lines.end() || std::count_if(line, last, is_base) != 1 ||
        std::count_if(base, last, is_divider) != 1) {
      return {};
    }
    const adapt::Versions sides{between(base, divider), between(line, base),
                                between(divider, last)};
    pieces.push_back(
        {fmt::format("{0:<<{1}} branch\n{2}{0:|<{1}} base\n{3}{0:=<{1}}\n{4}{0:><{1}} change\n", "",
                     width, sides.ours, sides.base, sides.theirs),
         sides});
    pieces.emplace_back();
    line = last;
  }
  return pieces;
}

std::size_t count_conflict_markers(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(split_lines(text), [](auto line) {
    return line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>");
  }));
}

}  // namespace regraft::git
