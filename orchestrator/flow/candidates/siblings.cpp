#include "flow/candidates/siblings.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace regraft::flow {
namespace {

constexpr std::size_t kMaxSiblings = 8;
constexpr std::string_view kSiblingCommitsRead = "--max-count=5000";

std::string without_version(std::string_view name) {
  std::string rest(name);
  std::erase_if(rest,
                [](char c) { return (c >= '0' && c <= '9') || c == '.' || c == '-' || c == '_'; });
  return rest;
}

// "7.0" and "7.2", or "release/old" and "release/new".
bool are_sibling_names(std::string_view left, std::string_view right) {
  const auto folder = [](std::string_view name) { return name.substr(0, name.rfind('/') + 1); };
  return without_version(left) == without_version(right) ||
         (!folder(left).empty() && folder(left) == folder(right));
}

// Local and remote-tracking, the most recently changed first.
std::vector<git::Branch> find_siblings(git::Repository& repository, const std::string& name,
                                       const std::string& trunk) {
  const std::string listing =
      repository.run({"for-each-ref", "--sort=-committerdate", "--format=%(objectname) %(refname)",
                      "refs/heads/", "refs/remotes/"});
  std::vector<git::Branch> siblings;
  std::set<std::string> known = {name, trunk, "HEAD"};
  for (const std::string_view line : split_lines(listing)) {
    const std::vector<std::string_view> words = split_words(line);
    std::string_view other = words.at(1);
    for (int folders = other.starts_with("refs/heads/") ? 2 : 3; folders > 0; --folders)
      other.remove_prefix(other.find('/') + 1);
    if (siblings.size() < kMaxSiblings && are_sibling_names(name, other) &&
        known.emplace(other).second)
      siblings.push_back({std::string(other), CommitId(words.at(0))});
  }
  return siblings;
}

std::vector<const git::Entry*> sources_named_by(const git::History& history,
                                                std::string_view message) {
  std::vector<const git::Entry*> sources;
  const auto add_if_alone = [&](std::vector<const git::Entry*> entries) {
    std::erase_if(entries, [](const git::Entry* entry) { return !entry->on_trunk; });
    if (entries.size() == 1) sources.push_back(entries.front());
  };
  for (const std::string& id : git::origins_of(message, history.wordings())) {
    if (const git::Entry* origin = history.find(id)) sources.push_back(origin);
  }
  for (const std::string& id : git::change_ids_of(message))
    add_if_alone(history.with_change_id(id));
  if (sources.empty()) add_if_alone(history.with_subject(first_line(message)));
  return sources;
}

}  // namespace

std::map<const git::Entry*, std::vector<std::string>> taken_by_siblings(git::Repository& repository,
                                                                        const Target& target,
                                                                        const git::Branch& trunk) {
  std::map<const git::Entry*, std::vector<std::string>> takers;
  for (const git::Branch& sibling : find_siblings(repository, target.branch().name, trunk.name)) {
    const std::vector<git::LoggedCommit> log = git::read_log(
        repository, {sibling.commit, "^" + trunk.commit, "^" + target.branch().commit},
        {std::string(kSiblingCommitsRead)});
    const git::History own(log, {{sibling.commit}, sibling.commit});
    std::set<const git::Entry*> taken;
    for (const git::LoggedCommit& commit : log) {
      const git::Entry& copy = own.at(commit.id);
      if (copy.undone_on_branch || !copy.undoes.empty()) continue;
      for (const git::Entry* source : sources_named_by(target.history(), commit.message)) {
        taken.insert(source);
        taken.insert(source->brought.begin(), source->brought.end());
      }
    }
    for (const git::Entry* source : taken) takers[source].push_back(sibling.name);
  }
  return takers;
}

}  // namespace regraft::flow
