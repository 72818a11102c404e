#include "flow/backport/pull_finder.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/project.hpp"
#include "flow/backport/backport.hpp"
#include "flow/backport/forge_lookup.hpp"
#include "forge/connect.hpp"
#include "git/history/lineage.hpp"
#include "git/remote_url.hpp"

namespace regraft::flow {
namespace {

std::string pull_label(const git::PullName& name) {
  return fmt::format("{}#{}", name.repo, name.number);
}

// Several commits can carry one number: a land and its reland, a merge and what it brought, or a
// stack that landed together. Otherwise they are different changes, as in a fork.
bool are_one_change(git::Repository& repository, const git::Branch& trunk,
                    const std::vector<git::LandedCommit>& found) {
  if (found.size() == 1) return true;
  const git::History history(
      git::read_log(repository, {trunk.commit, "^" + found.front().id + "^@"}),
      {{trunk.commit}, found.front().id});
  git::Picker picker(repository);
  const git::Entry* previous = nullptr;
  for (const git::LandedCommit& landed : found) {
    const git::Entry* entry = history.find(landed.id);
    if (entry == nullptr || landed.landing.pull.repo != found.front().landing.pull.repo)
      return false;
    if (landed.landing.by_trailer || git::fate_of(history, picker, *entry).revert != nullptr)
      continue;
    if (previous != nullptr && previous->merged_by != entry &&
        std::ranges::find(entry->parents, previous) == entry->parents.end()) {
      return false;
    }
    previous = entry;
  }
  return true;
}

}  // namespace

PullFinder::PullFinder(const Clone& clone, git::Branch& trunk, std::vector<CommitId> targets,
                       forge::Forge* forge)
    : clone_(clone),
      trunk_(trunk),
      targets_(std::move(targets)),
      forge_(forge),
      here_{forge != nullptr ? to_lower(forge->name()) : own_hosted_name(clone), "", ""},
      name_today_(forge != nullptr ? to_lower(forge->repository().name) : here_.name),
      upstream_(find_upstream(clone)) {
  const std::vector<git::Remote> remotes = clone.repository.remotes();
  if (!remotes.empty()) here_ = {here_.name, remotes.front().url, remotes.front().name};
  if (upstream_ && upstream_->url == here_.url) upstream_.reset();
}

FoundPull PullFinder::find(const git::PullName& name) {
  unmerged_.reset();
  const std::string upstream_name = upstream_ ? to_lower(git::hosted_name(upstream_->url)) : "";
  const bool is_ours = name.repo.empty() || name.repo == here_.name || name.repo == name_today_ ||
                       (here_.name.empty() && !upstream_);
  if (is_ours) {
    // A caller that passes a forge means that forge's pull request, never the upstream's.
    if (auto found = find_here({name.number, forge_ != nullptr ? here_.name : name.repo}))
      return *found;
  }
  const bool may_be_upstreams =
      name.repo.empty() ? forge_ == nullptr && !unmerged_
                        : !is_ours && (upstream_name.empty() || name.repo == upstream_name);
  if (upstream_ && may_be_upstreams) {
    if (auto found = find_upstream_pull(name)) return *found;
  }
  if (!is_ours) {
    if (auto found = disambiguate(landings(trunk_, name, false), trunk_, {name.repo, "", ""})) {
      found->repo = name.repo;
      return *found;
    }
    if (!upstream_ || !may_be_upstreams) {
      throw input_error(
          "{} belongs to neither this repository nor its upstream: set `upstream` in {}",
          pull_label(name), config::kProjectFile);
    }
  }
  // A closed pull request may have been landed by a bot, in words that we do not know.
  const bool is_open = unmerged_ == forge::PullRequest::State::kOpen;
  std::string problem =
      fmt::format("pull request {} {}: no commit on {} names it", pull_label(name),
                  is_open ? "has not landed" : "was not found", trunk_.name);
  if (is_open) {
    problem += ", and it is still open";
  } else {
    problem += fmt::format(
        "{}. If it landed, name its commit, or add its wording to "
        "`landing_patterns` in {}",
        unmerged_ ? ", and it was closed without a merge" : "", config::kProjectFile);
  }
  throw NotLanded(problem + (clone_.repository.is_shallow() ? " (this clone is shallow)" : ""));
}

std::optional<FoundPull> PullFinder::find_here(const git::PullName& name) {
  std::vector<git::LandedCommit> found = landings(trunk_, name, true);
  if (found.empty() && forge_ == nullptr && !trunk_.remote.empty()) {
    clone_.progress.step(fmt::format("Fetching {} from {}", trunk_.name, trunk_.remote));
    try_fetch(clone_, [&] {
      trunk_ = git::fetch_branch(clone_.repository, trunk_.remote, trunk_.name).value_or(trunk_);
    });
    found = landings(trunk_, name, true);
  }
  // A number in a subject may be an upstream's, or stand on just one of several rebased commits.
  const bool doubtful = forge_ != nullptr && std::ranges::none_of(found, [](const auto& commit) {
                          return commit.landing.by_trailer;
                        });
  if (found.empty() || doubtful) {
    if (auto asked = ask_forge(here_, name.number)) return asked;
    if (upstream_ || unmerged_ == forge::PullRequest::State::kOpen) return std::nullopt;
  }
  return disambiguate(std::move(found), trunk_, here_);
}

std::optional<FoundPull> PullFinder::find_upstream_pull(const git::PullName& name) {
  const Home home{to_lower(git::hosted_name(upstream_->url)), upstream_->url,
                  upstream_->remote.empty() ? upstream_->url : upstream_->remote, true};
  const git::Branch trunk = fetch_upstream(clone_, *upstream_, trunk_.name);
  const std::vector<git::LandedCommit> found = landings(trunk, name, true);
  std::optional<FoundPull> pull =
      found.empty() ? ask_forge(home, name.number) : disambiguate(found, trunk, home);
  if (!pull) return std::nullopt;
  trunk_ = trunk;
  pull->repo = !name.repo.empty() ? name.repo : home.name.empty() ? "upstream" : home.name;
  return pull;
}

std::vector<git::LandedCommit> PullFinder::landings(const git::Branch& trunk,
                                                    const git::PullName& name,
                                                    bool subjects_count) {
  git::Repository& repository = clone_.repository;
  const git::Wordings wordings = project_wordings(clone_);
  const auto search = [&](const std::vector<std::string>& revisions) {
    std::vector<git::LandedCommit> found =
        git::find_landings(repository, revisions, name.number, wordings);
    for (git::LandedCommit& commit : found) {
      if (commit.landing.pull.repo == name_today_) commit.landing.pull.repo = here_.name;
    }
    std::erase_if(found, [&](const git::LandedCommit& commit) {
      const std::string& repo = commit.landing.pull.repo;
      return repo.empty() ? !subjects_count : !name.repo.empty() && repo != name.repo;
    });
    return found;
  };
  std::vector<CommitId> tips = targets_;
  tips.push_back(trunk.commit);
  const std::optional<CommitId> fork = git::common_ancestor(repository, tips);
  if (!fork) return search({trunk.commit});
  std::vector<git::LandedCommit> found = search({trunk.commit, "^" + *fork});
  return found.empty() ? search({*fork}) : found;
}

std::optional<FoundPull> PullFinder::disambiguate(std::vector<git::LandedCommit> found,
                                                  const git::Branch& trunk, const Home& home) {
  if (found.empty()) return std::nullopt;
  // A trailer that names this repository is more reliable than a number in a subject.
  const auto is_certain = [&](const git::LandedCommit& commit) {
    return commit.landing.by_trailer &&
           (home.name.empty() || commit.landing.pull.repo == home.name);
  };
  if (std::ranges::any_of(found, is_certain)) std::erase_if(found, std::not_fn(is_certain));

  const git::PullName& name = found.front().landing.pull;
  FoundPull pull;
  for (const git::LandedCommit& commit : found) pull.landed.push_back(commit.id);
  if (!home.name.empty() && name.repo != home.name) pull.repo = name.repo;
  pull.goes_by_number = !home.is_upstream && !found.front().landing.by_trailer;
  if (are_one_change(clone_.repository, trunk, found)) return pull;

  if (auto asked = ask_forge(home, name.number)) return asked;
  std::string listing;
  for (const CommitId& id : pull.landed) {
    listing += fmt::format("\n  {} {}", short_id(id), clone_.repository.commit(id).subject());
  }
  throw input_error("#{} may mean several changes; name the commits, or OWNER/REPO#{}:{}",
                    name.number, name.number, listing);
}

std::optional<FoundPull> PullFinder::ask_forge(const Home& home, std::int64_t number) {
  std::unique_ptr<forge::Forge> own;
  forge::Forge* asked = home.is_upstream ? nullptr : forge_;
  if (asked == nullptr && !home.url.empty()) {
    const bool from_file = home.is_upstream && upstream_->remote.empty();
    own = clone_.connect_forge(home.url,
                               from_file ? forge::UrlSource::kRepository : forge::UrlSource::kUser);
    asked = own.get();
  }
  if (asked == nullptr) return std::nullopt;
  clone_.progress.step(fmt::format("Asking the forge about {}#{}", asked->name(), number));
  const std::optional<forge::PullRequest> pull = asked->pull_request(number);
  if (!pull) return std::nullopt;
  if (pull->state == forge::PullRequest::State::kMerged) {
    return FoundPull{commits_merged_for(clone_, *asked, *pull, home.remote), "", pull->title};
  }
  unmerged_ = pull->state;
  return std::nullopt;
}

}  // namespace regraft::flow
