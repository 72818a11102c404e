#include "flow/backport/changes.hpp"

#include <algorithm>
#include <map>

#include "base/digest.hpp"
#include "base/encoding.hpp"
#include "base/text.hpp"
#include "flow/backport/pull_finder.hpp"
#include "git/range.hpp"

namespace regraft::flow {
namespace {

constexpr std::size_t kMaxNamedChanges = 1000;
constexpr std::size_t kMaxTargets = 100;
constexpr std::size_t kKeysSpelledOut = 3;

struct ChangePart {
  Change change;
  std::vector<CommitId> commits{};
};

// A forge's merge says only "Merge pull request #1 from ..." in its subject.
std::string landed_title(const git::Commit& commit) {
  const auto lines = split_lines(commit.message);
  if (commit.message.starts_with("Merge pull request #") && lines.size() > 2) {
    return to_valid_utf8(lines[2]);
  }
  return commit.subject();
}

ChangePart pull_request_part(const Clone& clone, PullFinder& finder, const git::PullName& name) {
  const FoundPull pull = finder.find(name);
  const bool is_bare = name.repo.empty() && pull.goes_by_number;
  const std::string owner = is_bare ? "" : pull.repo.substr(0, pull.repo.find('/'));
  ChangePart part{
      {git::as_ref_name(fmt::format("{}{}pr-{}", owner, owner.empty() ? "" : "-", name.number)),
       pull.title, name.number, pull.repo}};
  git::Picker picker(clone.repository);
  for (const CommitId& landed : pull.landed) {
    for (CommitId& id : git::commits_landed_by(picker, landed))
      part.commits.push_back(std::move(id));
  }
  if (pull.title.empty()) {
    part.change.title = landed_title(clone.repository.commit(pull.landed.back()));
  }
  return part;
}

// Looks on trunk's remote, then upstream, then asks each for the commit itself.
void fetch_revision(const Clone& clone, const std::string& revision,
                    std::optional<git::Branch>& trunk) {
  git::Repository& repository = clone.repository;
  const auto lacking = [&] { return !repository.find_commit(revision); };
  if (!git::is_hex(revision) || revision.size() < 7 || !lacking()) return;
  if (trunk && !trunk->remote.empty()) {
    try_fetch(clone, [&] {
      trunk = git::fetch_branch(repository, trunk->remote, trunk->name).value_or(*trunk);
    });
  }
  std::vector<std::string> remotes;
  for (const git::Remote& remote : repository.remotes()) remotes.push_back(remote.name);
  if (const auto upstream = find_upstream(clone); upstream && lacking()) {
    try_fetch(clone, [&] {
      static_cast<void>(fetch_upstream(clone, *upstream, trunk ? trunk->name : "main"));
    });
    if (upstream->remote.empty()) remotes.push_back(upstream->url);
  }
  for (const std::string& remote : remotes) {
    if (repository.objects().is_id(revision) && lacking()) {
      try_fetch(clone, [&] { repository.fetch(remote, {revision}); });
    }
  }
}

ChangePart commits_part(const Clone& clone, const std::string& text,
                        std::optional<git::Branch>& trunk) {
  git::Repository& repository = clone.repository;
  const git::Range range = git::parse_range(text).value_or(git::Range{text, text});
  fetch_revision(clone, range.to, trunk);
  if (range.from != range.to) fetch_revision(clone, range.from, trunk);
  if (text.size() < 7 && parse_integer(text) && !repository.find_commit(text)) {
    throw input_error("unknown revision '{0}': for a pull request write '#{0}' or --pr {0}", text);
  }
  ChangePart part{{}, git::commits_named(repository, text)};
  part.change.key = short_id(part.commits.front());
  part.change.title = landed_title(repository.commit(part.commits.front()));
  if (part.commits.size() > 1) {
    part.change.key += fmt::format("-to-{}", short_id(part.commits.back()));
    part.change.title += fmt::format(" (and {} more)", part.commits.size() - 1);
  }
  return part;
}

// The same whichever way round the parts were named.
Change combined_change(const std::map<std::string, ChangePart>& parts) {
  const Change& first = parts.begin()->second.change;
  if (parts.size() == 1) return first;
  std::vector<std::string> keys;
  for (const auto& [key, part] : parts) keys.push_back(key);
  std::string key = join(keys, "-");
  if (keys.size() > kKeysSpelledOut) {
    key =
        fmt::format("{}-and-{}-more-{}", first.key, keys.size() - 1, sha256_hex(key).substr(0, 6));
  }
  return {key, fmt::format("{} (and {} more)", first.title, parts.size() - 1)};
}

std::vector<git::Branch> distinct_targets(const Clone& clone,
                                          const std::vector<std::string>& names) {
  if (names.empty()) throw input_error("name a branch with --onto");
  if (names.size() > kMaxTargets) throw input_error("more than {} target branches", kMaxTargets);
  std::vector<git::Branch> targets;
  for (const std::string& name : names) {
    git::Branch target = find_target(clone, name);
    const auto duplicate = std::ranges::find(targets, target.name, &git::Branch::name);
    if (duplicate == targets.end()) {
      targets.push_back(std::move(target));
    } else if (duplicate->commit != target.commit) {
      throw input_error("two different branches are called {}: backport to one at a time",
                        duplicate->name);
    }
  }
  return targets;
}

}  // namespace

bool holds_all(git::Repository& repository, const git::Branch& trunk,
               const std::vector<CommitId>& commits) {
  std::vector<std::string> revisions(commits.begin(), commits.end());
  revisions.push_back("^" + trunk.commit);
  return repository.rev_list({"--max-count=1"}, revisions).empty();
}

void prefer_upstream_trunk(const Clone& clone, NamedChange& named) {
  const std::optional<Upstream> upstream = find_upstream(clone);
  if (!upstream || holds_all(clone.repository, named.trunk, named.commits)) return;
  try_fetch(clone, [&] {
    const git::Branch theirs = fetch_upstream(clone, *upstream, named.trunk.name);
    if (holds_all(clone.repository, theirs, named.commits)) named.trunk = theirs;
  });
}

NamedChange resolve_change(const Clone& clone, const BackportRequest& request) {
  if (request.changes.empty() && request.batch.empty()) {
    throw input_error("name a commit, a range or a pull request, before --onto and its branches");
  }
  if (request.changes.size() > kMaxNamedChanges) {
    throw input_error("more than {} changes: name a range", kMaxNamedChanges);
  }
  NamedChange named{.change = {}, .targets = distinct_targets(clone, request.targets)};
  std::optional<git::Branch> trunk = find_trunk(clone, request.trunk);
  std::vector<CommitId> tips;
  for (const git::Branch& target : named.targets) {
    tips.push_back(target.commit);
    // Deepening comes first, since what is named may lie beyond a shallow clone's edge.
    if (trunk && clone.repository.is_shallow()) {
      static_cast<void>(require_shared_history(clone, *trunk, target));
    }
  }

  std::map<std::string, ChangePart> parts;
  for (const std::string& given : request.changes) {
    const std::string text = git::revision_in_url(given).value_or(given);
    const std::optional<git::PullName> pull = git::parse_pull_name(text);
    if (pull && !trunk) trunk = require_trunk(clone, request.trunk);
    ChangePart part = [&] {
      if (!pull) return commits_part(clone, text, trunk);
      PullFinder finder(clone, *trunk, tips, request.forge);
      return pull_request_part(clone, finder, *pull);
    }();
    named.commits.insert(named.commits.end(), part.commits.begin(), part.commits.end());
    for (const CommitId& id : part.commits) {
      if (pull) named.pull_requests[id] = part.change.key;
    }
    parts.emplace(std::string(part.change.key), std::move(part));
  }
  named.change = request.batch.empty() ? combined_change(parts) : batch_change(request.batch);
  if (!trunk) {
    trunk = {named.change.key, named.commits.empty() ? tips.front() : named.commits.back()};
    named.warnings.emplace_back(
        "no trunk was found, so reverts and follow-ups were not looked for: pass --from BRANCH");
  }
  std::ranges::sort(named.commits);
  named.commits.erase(std::ranges::unique(named.commits).begin(), named.commits.end());
  if (named.commits.size() > git::kMaxSources) {
    throw input_error("more than {} commits to pick", git::kMaxSources);
  }
  named.trunk = *trunk;
  if (request.trunk.empty() && request.batch.empty()) prefer_upstream_trunk(clone, named);
  return named;
}

}  // namespace regraft::flow
