#include "git/range.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "git/history/log.hpp"

namespace regraft::git {

std::optional<Range> parse_range(const std::string& text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string::npos || text.starts_with(":/")) return std::nullopt;
  if (contains(text, "...")) throw input_error("'{}': write a range with two dots", text);
  const auto or_head = [](const std::string& side) { return side.empty() ? "HEAD" : side; };
  return Range{or_head(text.substr(0, dots)), or_head(text.substr(dots + 2))};
}

std::optional<CommitId> find_merge_with_own_changes(Repository& repository, const CommitId& from,
                                                    const CommitId& to) {
  const std::string listing =
      repository.run({"log", "--merges", "--remerge-diff", "--name-only", "--no-show-signature",
                      "--no-relative", "--format=%x00%H", to, "^" + from, "--"});
  for (const std::string_view record : split(listing, '\0')) {
    const auto words = split_words(record);
    if (words.size() > 1) return CommitId(words.front());
  }
  return std::nullopt;
}

std::vector<CommitId> commits_between(Repository& repository, const CommitId& from,
                                      const CommitId& to) {
  std::vector<CommitId> commits = repository.rev_list(
      {"--topo-order", "--reverse", "--no-merges", fmt::format("--max-count={}", kMaxSources + 1)},
      {to, "^" + from});
  if (commits.size() > kMaxSources) {
    throw input_error("{}..{} holds more than {} commits", short_id(from), short_id(to),
                      kMaxSources);
  }
  return commits;
}

std::vector<CommitId> commits_named(Repository& repository, const std::string& text) {
  const std::optional<Range> range = parse_range(text);
  if (!range) return {repository.resolve(text)};
  const CommitId from = repository.resolve(range->from);
  const CommitId to = repository.resolve(range->to);
  if (repository.is_shallow() && !repository.merge_base(from, to)) {
    throw input_error("this shallow clone lacks part of {}: run `git fetch --unshallow`", text);
  }
  std::vector<CommitId> commits = commits_between(repository, from, to);
  if (commits.empty()) throw input_error("the range {} holds no commit to pick", text);
  if (const auto merge = find_merge_with_own_changes(repository, from, to)) {
    throw input_error(
        "the range {} holds the merge {}, which has changes of its own that picking the other "
        "commits would lose; name the commits and merges to pick instead",
        text, short_id(*merge));
  }
  return commits;
}

std::vector<CommitId> in_ancestry_order(Repository& repository,
                                        const std::vector<CommitId>& commits) {
  const std::set<CommitId> wanted(commits.begin(), commits.end());
  if (wanted.size() <= 1) return {wanted.begin(), wanted.end()};
  if (wanted.size() > kMaxSources) throw input_error("more than {} commits to pick", kMaxSources);

  // The walk stops at the parents of a common ancestor, where there is one.
  std::vector<std::string> revisions(wanted.begin(), wanted.end());
  if (const auto common = common_ancestor(repository, commits)) {
    revisions.push_back("^" + *common + "^@");
  }
  std::vector<CommitId> ordered = repository.rev_list({"--date-order", "--reverse"}, revisions);
  std::erase_if(ordered, [&](const CommitId& id) { return !wanted.contains(id); });
  if (ordered.size() != wanted.size()) throw external_error("git cannot order the commits");
  return ordered;
}

}  // namespace regraft::git
