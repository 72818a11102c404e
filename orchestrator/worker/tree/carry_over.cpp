#include "worker/tree/carry_over.hpp"

#include <algorithm>
#include <initializer_list>

#include "base/text.hpp"

namespace regraft::worker {
namespace {

std::string_view file_name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool has_extension(std::string_view path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::any_of(extensions, [&](std::string_view end) { return path.ends_with(end); });
}

bool is_prose(std::string_view path) {
  const std::string_view name = file_name_of(path);
  return has_extension(name, {".md", ".rst", ".adoc"}) || name.starts_with("README") ||
         name.starts_with("LICENSE") || name.starts_with("CHANGELOG");
}

bool is_header(std::string_view path) {
  return has_extension(path, {".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl", ".ipp", ".tpp"});
}

// A plain makefile does not know which outputs a header goes into.
bool knows_includes(const Manifest& built) {
  return std::ranges::any_of(built, [](const Manifest::value_type& item) {
    const auto& [path, entry] = item;
    return !entry.source.exists() && !entry.state.is_folder() &&
           has_extension(path, {".ninja_deps", ".d", ".Po", ".Plo"});
  });
}

// Whatever is not known to be a plain input may describe the build.
bool is_plain_input(std::string_view path) {
  const std::string_view name = file_name_of(path);
  if (name.ends_with(".py")) {
    return std::ranges::none_of(
        std::initializer_list<std::string_view>{"setup", "conan", "configure", "build", "gen",
                                                "hipify"},
        [&](std::string_view word) { return contains(path, word); });
  }
  if (name.ends_with(".txt"))
    return !contains(name, "CMake") && !contains(name, "requirements") &&
           !contains(name, "options");
  return is_prose(name) || is_header(name) ||
         has_extension(name, {".c", ".cc", ".cpp", ".cxx", ".cu", ".hip", ".cl", ".s", ".S", ".f90",
                              ".rs", ".go"});
}

}  // namespace

CarryOver safe_carry_over(const Manifest& before, const Listing& after, std::string_view commands) {
  for (const auto& [path, entry] : before) {
    const bool was_source = entry.source.exists() && !entry.source.is_folder();
    if (was_source && !after.contains(path) && !is_prose(path)) return CarryOver::kObjects;
  }
  const bool follows_headers = knows_includes(before);
  for (const auto& [path, entry] : after) {
    const auto known = before.find(path);
    if (entry.node.is_folder() || (known != before.end() && known->second.source == entry.node))
      continue;
    const bool is_script = path.ends_with(".py") && contains(commands, file_name_of(path));
    const bool goes_unseen = known != before.end() && is_header(path) && !follows_headers;
    if (is_script || goes_unseen || !is_plain_input(path)) return CarryOver::kObjects;
  }
  return CarryOver::kEverything;
}

std::set<std::string> ninja_objects(const std::string& folder, std::string_view log) {
  std::set<std::string> paths = {folder + ".ninja_log", folder + ".ninja_deps"};
  for (const std::string_view line : split_lines(log)) {
    const auto columns = split(line, '\t');  // Start, end, time, output, hash of the command.
    if (columns.size() == 5 && has_extension(columns[3], {".o", ".obj", ".gch", ".pch"})) {
      const std::string object = folder + std::string(columns[3]);
      paths.insert({object, object + ".d"});
    }
  }
  return paths;
}

}  // namespace regraft::worker
