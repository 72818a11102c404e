#include "git/merge/attributes.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <fstream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "git/tree_diff.hpp"

namespace regraft::git {
namespace {

constexpr std::string_view kAttributesFile = ".gitattributes";
constexpr std::size_t kMaxAttributesBytes = std::size_t{100} << 20U;  // As in git.
constexpr std::size_t kMaxRememberedTrees = 100'000;

bool pattern_may_match(std::string_view pattern, std::string_view path) {
  // A macro can be used by any other line, and quoting or a class can hide a slash or a space.
  if (pattern.find_first_of("\"\\[") != std::string_view::npos) return true;
  if (contains(pattern, "/")) {
    std::string_view start = pattern.substr(0, pattern.find_first_of("*?"));
    if (start.starts_with('/')) start.remove_prefix(1);
    if (!to_lower(path).starts_with(to_lower(start))) return false;
  }
  return ::fnmatch(std::string(file_name(pattern)).c_str(), std::string(file_name(path)).c_str(),
                   FNM_CASEFOLD) == 0;
}

Path user_attributes_file(Repository& repository) {
  if (repository.setting("core.attributesfile")) {
    const Path named = trim(repository.run({"config", "--type=path", "core.attributesfile"}));
    return repository.work_tree().value_or(repository.git_dir()) / named;
  }
  const Path home = environment_variable("HOME").value_or("/");
  return Path(environment_variable("XDG_CONFIG_HOME").value_or(home / ".config")) /
         "git/attributes";
}

// Whether a line of this attributes file might set how a file is merged. `path` starts in the
// attributes file's folder. It errs towards yes, which only means that git is asked.
bool may_set_merge_driver(std::string_view attributes, std::string_view path) {
  if (attributes.starts_with("\xEF\xBB\xBF")) attributes.remove_prefix(3);
  return std::ranges::any_of(split_lines(attributes), [path](std::string_view line) {
    if (!contains(line, "merge") && !contains(line, "binary")) return false;
    const std::string_view pattern = split_words(line).front();
    return !pattern.starts_with('#') && pattern_may_match(pattern, path);
  });
}

}  // namespace

const std::vector<std::string>& Attributes::outside_the_tree() {
  if (outside_) return *outside_;
  std::vector<std::string> texts;
  if (repository_.setting("merge.default") || repository_.is_enabled("merge.renormalize")) {
    texts.emplace_back("* merge");
  }
  for (const Path& file : {repository_.common_dir() / "info/attributes",
                           user_attributes_file(repository_), Path("/etc/gitattributes")}) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(file, ignored)) {
      texts.push_back(read_file(file, kMaxAttributesBytes));
    }
  }
  return outside_.emplace(std::move(texts));
}

bool Attributes::merges_as_plain_text(const ObjectId& tree, std::string_view path) {
  for (const std::string& text : outside_the_tree()) {
    if (may_set_merge_driver(text, path)) return false;
  }
  ObjectStore& objects = repository_.objects();
  ObjectId folder = tree;
  for (const std::string_view component : split(path, '/')) {
    const std::string_view below =
        path.substr(static_cast<std::size_t>(component.data() - path.data()));
    const auto entries = objects.tree(folder);
    const Node file = entries->find(kAttributesFile);
    if (is_regular(file.mode) && may_set_merge_driver(objects.read(file.id, "blob").bytes, below)) {
      return false;
    }
    folder = entries->find(component).id;
  }
  return true;
}

const std::vector<Attributes::File>& Attributes::files_below(const ObjectId& tree,
                                                             const std::string& folder) {
  if (const auto known = files_by_tree_.find(tree); known != files_by_tree_.end()) {
    return known->second;
  }
  check_depth(folder);
  std::vector<File> files;
  const auto entries = repository_.objects().tree(tree);
  for (const TreeEntry& entry : entries->entries()) {
    if (entry.name == kAttributesFile && is_regular(entry.mode))
      files.push_back({"", entry.node().id});
    // git checks out none of these names, which could lead out of the folder.
    const bool safe = entry.name != ".." && entry.name != ".git" && !contains(entry.name, "/");
    if (entry.mode != Mode::kFolder || !safe) continue;
    const std::string name = std::string(entry.name) + "/";
    for (const File& file : files_below(entry.node().id, folder + name)) {
      files.push_back({name + file.folder, file.blob});
    }
    if (files.size() > kMaxRememberedTrees) {
      throw input_error("tree {} holds over {} attribute files", tree, kMaxRememberedTrees);
    }
  }
  return files_by_tree_[tree] = std::move(files);
}

void Attributes::check_out(const ObjectId& tree, const Path& folder) {
  if (files_by_tree_.size() > kMaxRememberedTrees) files_by_tree_.clear();
  for (const File& file : files_below(tree, "")) {
    make_directories(folder / file.folder);
    std::ofstream out(folder / file.folder / kAttributesFile, std::ios::binary);
    if (!(out << repository_.objects().read(file.blob, "blob").bytes << std::flush)) {
      throw external_error("cannot write below {}", folder.string());
    }
  }
}

}  // namespace regraft::git
