// Attributes that change how a file is merged. As in `git cherry-pick`, the target's count.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "git/repository.hpp"

namespace regraft::git {

class Attributes {
 public:
  explicit Attributes(Repository& repository) : repository_(repository) {}

  // Neither the tree, the repository nor the user's configuration asks for anything but a plain
  // text merge of this path.
  [[nodiscard]] bool merges_as_plain_text(const ObjectId& tree, std::string_view path);
  // Writes each `.gitattributes` of the tree below `folder`, and nothing else.
  void check_out(const ObjectId& tree, const Path& folder);

 private:
  struct File {
    std::string folder;  // Empty, or ending in a slash.
    ObjectId blob;
  };

  [[nodiscard]] const std::vector<std::string>& outside_the_tree();
  [[nodiscard]] const std::vector<File>& files_below(const ObjectId& tree,
                                                     const std::string& folder);

  Repository& repository_;
  std::optional<std::vector<std::string>> outside_;
  std::unordered_map<ObjectId, std::vector<File>> files_by_tree_;
};

}  // namespace regraft::git
