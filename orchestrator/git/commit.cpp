#include "git/commit.hpp"

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace regraft::git {

std::string Commit::subject() const { return to_valid_utf8(trim(first_line(trim(message)))); }

Commit parse_commit(const CommitId& id, std::string_view bytes) {
  Commit commit;
  commit.id = id;
  const std::size_t blank = bytes.find("\n\n");
  if (blank != std::string_view::npos) commit.message = bytes.substr(blank + 2);
  for (const std::string_view line : split(bytes.substr(0, blank), '\n')) {
    const std::size_t space = line.find(' ');
    if (space == std::string_view::npos) continue;
    const std::string_view key = line.substr(0, space);
    const std::string_view value = line.substr(space + 1);
    if (key == "tree") commit.tree = value;
    if (key == "parent") commit.parents.emplace_back(value);
    if (key == "author") commit.author = value;
    if (key == "committer") commit.committer = value;
    if (key == "encoding") commit.encoding = value;
  }
  if (commit.tree.size() != id.hex().size()) throw input_error("commit {} is damaged", id);
  return commit;
}

std::string format_commit(const Commit& commit) {
  std::string bytes = fmt::format("tree {}\n", commit.tree);
  for (const CommitId& parent : commit.parents) bytes += fmt::format("parent {}\n", parent);
  bytes += fmt::format("author {}\ncommitter {}\n", commit.author, commit.committer);
  if (!commit.encoding.empty()) bytes += fmt::format("encoding {}\n", commit.encoding);
  return bytes + "\n" + commit.message;
}

Identity parse_identity(std::string_view line) {
  Identity identity;
  const std::size_t open = line.find('<');
  const std::size_t close = line.rfind('>');
  identity.name = trim(line.substr(0, open));
  if (close == std::string_view::npos || close < open) return identity;
  identity.email = line.substr(open + 1, close - open - 1);
  const auto date = split_words(line.substr(close + 1));
  if (!date.empty()) identity.time = parse_integer(date[0]).value_or(0);
  identity.zone = date.size() > 1 ? date[1] : "+0000";
  return identity;
}

}  // namespace regraft::git
