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
