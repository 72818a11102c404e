#include "git/history/changed_lines.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "git/history/edits.hpp"
#include "git/history/lineage.hpp"

namespace regraft::git {
namespace {

void add_lines(LineBalance& lines, std::string_view text, int each) {
  for (const std::string_view line : split_lines(text)) {
    if (is_telling(line)) lines[std::string(trim(line))] += each;
  }
}

LineBalance lines_of(std::string_view text) {
  LineBalance lines;
  add_lines(lines, text, 1);
  return lines;
}

// `wanted`, with how often the text has each. Files are long, and a change has few lines.
LineBalance count_lines_in(std::string_view text, LineBalance wanted) {
  for (auto& [line, count] : wanted) count = 0;
  for (const std::string_view line : split_lines(text)) {
    if (const auto found = wanted.find(trim(line)); found != wanted.end()) ++found->second;
  }
  return wanted;
}

}  // namespace

ChangedLines::ChangedLines(ObjectStore& objects, const std::vector<FileChange>& changes)
    : objects_(objects) {
  for (const FileChange& change : changes) {
    File& file = files_.emplace_back(File{change});
    const Object before = text_at_node(objects, change.before);
    const Object after = text_at_node(objects, change.after);
    file.is_text = is_regular(change.after.mode) && before.bytes != after.bytes &&
                   is_diffable(before.bytes) && is_diffable(after.bytes);
    if (!file.is_text) continue;
    for (const Hunk& hunk : diff_lines(before.bytes, after.bytes)) {
      add_lines(file.edited, hunk.before, -1);
      add_lines(file.edited, hunk.after, 1);
    }
    file.formerly = count_lines_in(before.bytes, file.edited);
  }
}

bool ChangedLines::adds_any() const {
  return std::ranges::any_of(files_, [](const File& file) {
    return std::ranges::any_of(file.edited, [](const auto& line) { return line.second > 0; });
  });
}

std::vector<LineBalance> ChangedLines::tally(const ObjectId& tree) const {
  std::vector<LineBalance> counts;
  counts.reserve(files_.size());
  for (const File& file : files_) {
    std::erase_if(counts.emplace_back(count_in(tree, file)),
                  [&](const auto& line) { return file.edited.at(line.first) == 0; });
  }
  return counts;
}

bool ChangedLines::are_new_ones_gone(const ObjectId& tree) const {
  return std::ranges::all_of(files_, [&](const File& file) {
    if (!file.is_text) return objects_.lookup(tree, file.change.path) == file.change.before;
    return std::ranges::none_of(count_in(tree, file), [&](const auto& line) {
      return file.edited.at(line.first) > 0 && line.second > file.formerly.at(line.first);
    });
  });
}

bool ChangedLines::are_old_ones_back(const ObjectId& tree) const {
  bool removed_any = false;
  for (const File& file : files_) {
    for (const auto& [line, count] : count_in(tree, file)) {
      if (file.edited.at(line) >= 0) continue;
      if (count < file.formerly.at(line)) return false;
      removed_any = true;
    }
  }
  return removed_any && are_new_ones_gone(tree);
}

bool ChangedLines::are_touched(const ObjectId& from, const ObjectId& to) const {
  return std::ranges::any_of(files_, [&](const File& file) {
    const std::string& path = file.change.path;
    if (objects_.lookup(from, path) == objects_.lookup(to, path)) return false;
    const Object before = text_in(from, file);
    const Object after = text_in(to, file);
    if (file.edited.empty() || !is_diffable(before.bytes) || !is_diffable(after.bytes)) return true;
    const auto has_one = [&](std::string_view text) {
      return std::ranges::any_of(split_lines(text), [&](std::string_view line) {
        return file.edited.contains(trim(line));
      });
    };
    return std::ranges::any_of(diff_lines(before.bytes, after.bytes), [&](const Hunk& hunk) {
      return has_one(hunk.before) || has_one(hunk.after);
    });
  });
}

bool ChangedLines::are_moved(const ObjectId& from, const ObjectId& to) const {
  Patch elsewhere = make_patch(objects_, from, to);
  for (const File& file : files_) elsewhere.files.erase(file.change.path);
  LineBalance gained;
  for (const auto& [line, count] : elsewhere.balance()) add_lines(gained, line, count);
  int kept_less_lost = 0;
  for (const File& file : files_) {
    // A patch has the id of a file that is not text for its line.
    if (!file.is_text && gained[file.change.after.id] > 0) ++kept_less_lost;
    const LineBalance now = count_in(to, file);
    for (const auto& [line, then] : count_in(from, file)) {
      if (file.edited.at(line) <= 0) continue;
      const bool is_kept =
          then > file.formerly.at(line) && now.at(line) + std::max(gained[line], 0) >= then;
      kept_less_lost += is_kept ? 1 : -1;
    }
  }
  return kept_less_lost > 0;
}

bool ChangedLines::are_replaced(const ObjectId& from, const ObjectId& to,
                                const std::vector<ObjectId>& older) const {
  return std::ranges::any_of(files_, [&](const File& file) {
    if (file.change.before.exists() && !objects_.lookup(to, file.change.path).exists()) return true;
    const Object before = text_in(from, file);
    const Object after = text_in(to, file);
    if (!is_diffable(before.bytes) || !is_diffable(after.bytes)) return false;
    const auto was_added = [&](const auto& line) {
      const auto found = file.edited.find(line.first);
      return found != file.edited.end() && found->second > 0;
    };
    LineBalance put;
    for (const Hunk& hunk : diff_lines(before.bytes, after.bytes)) {
      if (std::ranges::any_of(lines_of(hunk.before), was_added)) add_lines(put, hunk.after, 1);
    }
    put = count_lines_in(after.bytes, put);
    const auto forget_known = [&](const Object& text) {
      const LineBalance known = count_lines_in(text.bytes, put);
      std::erase_if(put, [&](const auto& line) { return line.second <= known.at(line.first); });
    };
    forget_known(text_at_node(objects_, file.change.before));
    for (const ObjectId& tree : older) forget_known(text_in(tree, file));
    return !put.empty();
  });
}

Object ChangedLines::text_in(const ObjectId& tree, const File& file) const {
  return text_at_node(objects_, objects_.lookup(tree, file.change.path));
}

LineBalance ChangedLines::count_in(const ObjectId& tree, const File& file) const {
  return file.edited.empty() ? LineBalance()
                             : count_lines_in(text_in(tree, file).bytes, file.edited);
}

}  // namespace regraft::git
