// What `init` knows of a repository's files.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace regraft::config::starter {

using Patterns = std::vector<std::string>;

class Tree {
 public:
  using Reader = std::function<std::string(const std::string& path)>;

  Tree(std::vector<std::string> paths, Reader reader);

  // The project's own files that match, sorted. Vendored code and examples are not its own.
  [[nodiscard]] std::vector<std::string> find(const Patterns& patterns) const;
  [[nodiscard]] bool has(const Patterns& patterns) const { return !find(patterns).empty(); }
  // The top folders of vendored code or examples that hold a match.
  [[nodiscard]] std::vector<std::string> foreign_folders(const Patterns& patterns) const;
  // Those of its own files that match, one after another.
  [[nodiscard]] std::string text(const Patterns& patterns) const;
  [[nodiscard]] std::string read(const std::string& path) const { return reader_(path); }

  // A folder for outputs, under which nothing is tracked.
  [[nodiscard]] std::string build_folder() const;

 private:
  std::vector<std::string> own_;
  std::vector<std::string> foreign_;
  Reader reader_;
};

// "a/b" of "a/b/c", and "" of "c".
[[nodiscard]] std::string folder_of(std::string_view path);
// Either part may be empty.
[[nodiscard]] std::string path_in(std::string_view folder, std::string_view name);

// Whether an RE2 expression matches somewhere. `^` and `$` match at each line.
[[nodiscard]] bool mentions(std::string_view text, const std::string& expression);
// The expression's one group, for each match.
[[nodiscard]] std::vector<std::string> captures(std::string_view text,
                                                const std::string& expression);

}  // namespace regraft::config::starter
