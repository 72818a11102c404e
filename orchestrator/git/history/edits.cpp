#include "git/history/edits.hpp"

#include <algorithm>
#include <array>

#include "adapt/lines.hpp"
#include "base/text.hpp"
#include "git/history/lineage.hpp"

namespace regraft::git {
namespace {

// Only at the start of a line.
std::size_t occurrences(std::string_view text, std::string_view lines) {
  return adapt::places_of(lines, text).size();
}

// A file may hold the old lines twice, with only one of the places edited.
bool is_unmade(std::string_view text, std::string_view before, std::string_view after,
               const Hunk& hunk) {
  const std::string_view old_place = with_context(before, hunk.before, kContextLines);
  return occurrences(text, old_place) > occurrences(after, old_place);
}

LineBalance telling_lines(std::string_view text) {
  LineBalance lines;
  for (const std::string_view line : split_lines(text)) {
    if (is_telling(line)) ++lines[std::string(line)];
  }
  return lines;
}

// The same, whatever their indentation.
LineBalance bare_lines(std::string_view text) {
  LineBalance lines;
  for (const auto& [line, count] : telling_lines(text)) lines[std::string(trim(line))] += count;
  return lines;
}

int count_in(const LineBalance& lines, std::string_view line) {
  const auto found = lines.find(line);
  return found == lines.end() ? 0 : found->second;
}

// Its old lines are back; or it only added, and all of that is gone; or some is gone, while lines
// are back that went when it came.
bool is_taken_back(const Hunk& hunk, const LineBalance& earlier, const LineBalance& had,
                   const LineBalance& now) {
  const auto is_back = [&](const auto& line) {
    return std::min(count_in(now, line.first), count_in(earlier, line.first)) >
           count_in(had, line.first);
  };
  const auto is_lost = [&](const auto& line) {
    return count_in(now, line.first) < count_in(had, line.first);
  };
  const LineBalance removed = telling_lines(hunk.before);
  const LineBalance added = telling_lines(hunk.after);
  if (std::ranges::any_of(removed, is_back)) return true;
  if (std::ranges::none_of(added, is_lost)) return false;
  return (removed.empty() && std::ranges::all_of(added, is_lost)) ||
         std::ranges::any_of(earlier, is_back);
}

// By the file's name, since one side may have moved it.
LineBalance lines_under_name(const Patch& patch, const std::string& path) {
  if (const auto same = patch.files.find(path); same != patch.files.end()) return same->second;
  LineBalance lines;
  for (const auto& [other, balance] : patch.files) {
    if (file_name(other) == file_name(path)) lines.insert(balance.begin(), balance.end());
  }
  return lines;
}

// The telling lines that `lines` adds (1) or removes (-1) and `other` does not.
std::size_t count_unshared(const LineBalance& lines, const LineBalance& other, int sign) {
  return std::ranges::count_if(lines, [&](const auto& line) {
    const auto same = other.find(line.first);
    return sign * line.second > 0 && is_telling(line.first) &&
           (same == other.end() || sign * same->second <= 0);
  });
}

}  // namespace

Object text_at_node(ObjectStore& objects, const Node& node) {
  return is_regular(node.mode) ? objects.read(node.id, "blob") : make_object("blob", "");
}

bool has_edit(std::string_view text, std::string_view before, std::string_view after,
              const Hunk& hunk) {
  if (is_unmade(text, before, after, hunk)) return false;
  if (is_telling(hunk.before) && occurrences(text, hunk.before) > occurrences(after, hunk.before))
    return false;
  const std::string_view place = with_context(after, hunk.after, kContextLines);
  if (!place.empty() && occurrences(text, place) >= occurrences(after, place)) return true;
  if (!is_telling(hunk.after)) return false;
  const std::size_t start = offset_in(place, hunk.after);
  const std::size_t end = start + hunk.after.size();
  const auto is_beside = [&](std::string_view context, std::string_view both) {
    return occurrences(after, context) == 1 && occurrences(text, context) == 1 &&
           occurrences(text, both) == 1;
  };
  return is_beside(place.substr(0, start), place.substr(0, end)) ||
         is_beside(place.substr(end), place.substr(start));
}

Edits::Edits(ObjectStore& objects, const std::vector<FileChange>& changes) : objects_(objects) {
  for (const FileChange& change : changes) {
    File file{change, text_at_node(objects, change.before), text_at_node(objects, change.after)};
    if (is_regular(change.after.mode) && is_diffable(file.before.bytes) &&
        is_diffable(file.after.bytes)) {
      file.hunks = diff_lines(file.before.bytes, file.after.bytes);
    }
    files_.push_back(std::move(file));
  }
}

bool Edits::are_all_in(const ObjectId& tree) const {
  return !files_.empty() && std::ranges::all_of(files_, [&](const File& file) {
    const FileChange& change = file.change;
    const Node node = objects_.lookup(tree, change.path);
    if (node == change.after) return true;
    const bool new_mode = change.before.mode != change.after.mode;
    if (new_mode && node.mode != change.after.mode) return false;
    if (file.hunks.empty() || !is_regular(node.mode)) return false;
    const Object text = text_at_node(objects_, node);
    return std::ranges::all_of(file.hunks, [&](const Hunk& hunk) {
      return has_edit(text.bytes, file.before.bytes, file.after.bytes, hunk);
    });
  });
}

bool Edits::is_any_in(const ObjectId& tree) const {
  return std::ranges::any_of(files_, [&](const File& file) {
    const Object text = text_at_node(objects_, objects_.lookup(tree, file.change.path));
    return std::ranges::any_of(file.hunks, [&](const Hunk& hunk) {
      return has_edit(text.bytes, file.before.bytes, file.after.bytes, hunk);
    });
  });
}

bool Edits::add_lines() const {
  return std::ranges::any_of(files_, [](const File& file) {
    const LineBalance before = bare_lines(file.before.bytes);
    return !file.hunks.empty() &&
           std::ranges::any_of(bare_lines(file.after.bytes), [&](const auto& line) {
             return line.second > count_in(before, line.first);
           });
  });
}

bool Edits::are_touched(const ObjectId& before, const ObjectId& after) const {
  return std::ranges::any_of(files_, [&](const File& file) {
    const Node old_node = objects_.lookup(before, file.change.path);
    const Node new_node = objects_.lookup(after, file.change.path);
    if (old_node == new_node) return false;
    const Object old_text = text_at_node(objects_, old_node);
    const Object new_text = text_at_node(objects_, new_node);
    if (file.hunks.empty() || !is_diffable(old_text.bytes) || !is_diffable(new_text.bytes))
      return true;
    LineBalance ours;
    for (const Hunk& hunk : file.hunks) {
      ours.merge(bare_lines(hunk.before));
      ours.merge(bare_lines(hunk.after));
    }
    const auto has_ours = [&](std::string_view text) {
      return std::ranges::any_of(bare_lines(text),
                                 [&](const auto& line) { return ours.contains(line.first); });
    };
    return ours.empty() ||
           std::ranges::any_of(diff_lines(old_text.bytes, new_text.bytes), [&](const Hunk& hunk) {
             return has_ours(hunk.before) || has_ours(hunk.after);
           });
  });
}

bool Edits::are_new_lines_gone(const ObjectId& tree) const {
  return std::ranges::all_of(files_, [&](const File& file) {
    const Node node = objects_.lookup(tree, file.change.path);
    if (file.hunks.empty()) return node == file.change.before;
    const LineBalance before = bare_lines(file.before.bytes);
    const LineBalance now = bare_lines(text_at_node(objects_, node).bytes);
    return std::ranges::none_of(bare_lines(file.after.bytes), [&](const auto& line) {
      return std::min(line.second, count_in(now, line.first)) > count_in(before, line.first);
    });
  });
}

LineBalance Edits::tally(const ObjectId& tree) const {
  LineBalance counts;
  for (const File& file : files_) {
    const Object text = text_at_node(objects_, objects_.lookup(tree, file.change.path));
    const LineBalance before = bare_lines(file.before.bytes);
    const LineBalance after = bare_lines(file.after.bytes);
    for (const auto& [line, count] : bare_lines(text.bytes)) {
      if (count_in(before, line) != count_in(after, line))
        counts[file.change.path + '\n' + line] = count;
    }
  }
  return counts;
}

bool Edits::are_moved(const ObjectId& before, const ObjectId& after) const {
  Patch elsewhere = make_patch(objects_, before, after);
  for (const File& file : files_) elsewhere.files.erase(file.change.path);
  LineBalance gained;
  for (const auto& [line, count] : elsewhere.balance()) gained[std::string(trim(line))] += count;
  int kept_less_lost = 0;
  for (const File& file : files_) {
    const auto lines_in = [&](const ObjectId& tree) {
      return bare_lines(text_at_node(objects_, objects_.lookup(tree, file.change.path)).bytes);
    };
    const LineBalance without = bare_lines(file.before.bytes);
    const LineBalance then = lines_in(before);
    const LineBalance now = lines_in(after);
    for (const auto& [line, count] : bare_lines(file.after.bytes)) {
      if (count <= count_in(without, line)) continue;
      const bool is_kept =
          count_in(then, line) > count_in(without, line) &&
          count_in(now, line) + std::max(count_in(gained, line), 0) >= count_in(then, line);
      kept_less_lost += is_kept ? 1 : -1;
    }
  }
  return kept_less_lost > 0;
}

bool Edits::are_replaced(const ObjectId& before, const ObjectId& after,
                         const std::vector<ObjectId>& older) const {
  return std::ranges::any_of(files_, [&](const File& file) {
    const auto text_in = [&](const ObjectId& tree) {
      return text_at_node(objects_, objects_.lookup(tree, file.change.path));
    };
    if (file.change.before.exists() && !objects_.lookup(after, file.change.path).exists())
      return true;
    const Object old_text = text_in(before);
    const Object new_text = text_in(after);
    if (!is_diffable(old_text.bytes) || !is_diffable(new_text.bytes)) return false;
    std::vector<LineBalance> known = {bare_lines(file.before.bytes)};
    for (const ObjectId& tree : older) known.push_back(bare_lines(text_in(tree).bytes));
    const LineBalance edited = bare_lines(file.after.bytes);
    const LineBalance now = bare_lines(new_text.bytes);
    const auto was_added = [&](const auto& line) {
      return count_in(edited, line.first) > count_in(known.front(), line.first);
    };
    const auto is_new = [&](const auto& line) {
      return std::ranges::all_of(known, [&](const LineBalance& lines) {
        return count_in(now, line.first) > count_in(lines, line.first);
      });
    };
    return std::ranges::any_of(diff_lines(old_text.bytes, new_text.bytes), [&](const Hunk& hunk) {
      return std::ranges::any_of(bare_lines(hunk.before), was_added) &&
             std::ranges::any_of(bare_lines(hunk.after), is_new);
    });
  });
}

bool Edits::are_old_lines_back(const ObjectId& tree) const {
  bool removed_any = false;
  for (const File& file : files_) {
    if (file.hunks.empty()) continue;
    const Object text = text_at_node(objects_, objects_.lookup(tree, file.change.path));
    const LineBalance after = telling_lines(file.after.bytes);
    const LineBalance now = telling_lines(text.bytes);
    for (const auto& [line, count] : telling_lines(file.before.bytes)) {
      if (count <= count_in(after, line)) continue;
      if (count_in(now, line) < count) return false;
      removed_any = true;
    }
  }
  return removed_any && are_new_lines_gone(tree);
}

std::string Edits::first_taken_back(const ObjectId& earlier, const ObjectId& had,
                                    const ObjectId& tree) const {
  for (const File& file : files_) {
    const Node node = objects_.lookup(tree, file.change.path);
    const std::string& path = file.change.path;
    const Node& before = file.change.before;
    const Node& after = file.change.after;
    if (node == before || (before.mode != after.mode && node.mode != after.mode)) return path;
    // A binary file or a submodule has no lines that could have been adapted.
    if (file.hunks.empty() && before.id != after.id && node.id != after.id &&
        objects_.lookup(had, path).id != after.id) {
      return path;
    }
    const Object text = text_at_node(objects_, node);
    const auto lines_in = [&](const ObjectId& version) {
      return telling_lines(
          text_at_node(objects_, objects_.lookup(version, file.change.path)).bytes);
    };
    const std::array versions = {lines_in(earlier), lines_in(had), telling_lines(text.bytes)};
    for (const Hunk& hunk : file.hunks) {
      if (is_unmade(text.bytes, file.before.bytes, file.after.bytes, hunk) ||
          is_taken_back(hunk, versions[0], versions[1], versions[2])) {
        return file.change.path;
      }
    }
  }
  return "";
}

bool may_stand_for(const Patch& copy, const Patch& patch) {
  return files_left_out(patch, copy).empty() &&
         std::ranges::all_of(patch.files, [&](const auto& file) {
           const LineBalance theirs = lines_under_name(copy, file.first);
           return std::ranges::all_of(std::array{1, -1}, [&](int sign) {
             return count_unshared(file.second, theirs, sign) <=
                    count_unshared(theirs, file.second, sign);
           });
         });
}

bool is_gone_from(ObjectStore& objects, const ObjectId& tree, const Patch& patch,
                  const Patch& scope) {
  bool any = false;
  for (const auto& [path, lines] : patch.files) {
    const auto is_namesake = [name = file_name(path)](const auto& file) {
      return file_name(file.first) == name;
    };
    if (std::ranges::none_of(scope.files, is_namesake)) continue;
    const Object text = text_at_node(objects, objects.lookup(tree, path));
    const std::vector<std::string_view> held = split_lines(text.bytes);
    for (const auto& [line, count] : lines) {
      if (!is_telling(line)) continue;
      if ((std::ranges::find(held, line) != held.end()) == (count > 0)) return false;
      any = true;
    }
  }
  return any;
}

}  // namespace regraft::git
