#include "config/starter/tree.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/glob.hpp"

namespace regraft::config::starter {
namespace {

// The folder of vendored code or examples that the path lies in, or nothing. Only the top two
// levels count: deeper down, such a name is likelier a part of the project or of its tests.
std::string foreign_folder_of(const std::string& path) {
  static const RE2 kForeign(
      "(?i)((?:|[^/]+/)(?:(?:third|3rd)[-_]?party|_?vendor(?:ed)?|extern(?:als?)?|deps|"
      "subprojects|node_modules|googletest[^/]*)|examples?|samples?)/.*",
      RE2::Latin1);
  std::string folder;
  return RE2::FullMatch(path, kForeign, &folder) ? folder : "";
}

}  // namespace

Tree::Tree(std::vector<std::string> paths, Reader reader) : reader_(std::move(reader)) {
  std::ranges::sort(paths);
  for (std::string& path : paths) {
    (foreign_folder_of(path).empty() ? own_ : foreign_).push_back(std::move(path));
  }
}

std::vector<std::string> Tree::find(const Patterns& patterns) const {
  std::vector<std::string> found;
  std::ranges::copy_if(own_, std::back_inserter(found),
                       [&](const std::string& path) { return glob_match_any(patterns, path); });
  return found;
}

std::vector<std::string> Tree::foreign_folders(const Patterns& patterns) const {
  std::set<std::string> folders;
  for (const std::string& path : foreign_) {
    if (glob_match_any(patterns, path)) folders.insert(foreign_folder_of(path));
  }
  return {folders.begin(), folders.end()};
}

std::string Tree::text(const Patterns& patterns) const {
  std::string all;
  for (const std::string& path : find(patterns)) all += read(path) + "\n";
  return all;
}

std::string Tree::build_folder() const { return has({"build", "build/**"}) ? ".build" : "build"; }

std::string folder_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return std::string(path.substr(0, slash == std::string_view::npos ? 0 : slash));
}

std::string path_in(std::string_view folder, std::string_view name) {
  return std::string(folder) + (folder.empty() || name.empty() ? "" : "/") + std::string(name);
}

bool mentions(std::string_view text, const std::string& expression) {
  return RE2::PartialMatch({text.data(), text.size()}, RE2("(?m)" + expression, RE2::Latin1));
}

std::vector<std::string> captures(std::string_view text, const std::string& expression) {
  const RE2 compiled("(?m)" + expression, RE2::Latin1);
  std::vector<std::string> found;
  const re2::StringPiece whole(text.data(), text.size());
  std::array<re2::StringPiece, 2> match;
  // Matching within the whole text keeps `^` from matching where the last match ended.
  for (std::size_t at = 0; at < text.size() && compiled.Match(whole, at, text.size(),
                                                              RE2::UNANCHORED, match.data(), 2);) {
    found.emplace_back(match[1]);
    at = std::max(at + 1, static_cast<std::size_t>(match[0].end() - whole.begin()));
  }
  return found;
}

}  // namespace regraft::config::starter
