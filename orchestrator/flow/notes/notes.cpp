#include "flow/notes/notes.hpp"

#include <algorithm>
#include <map>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "git/history/cancelled.hpp"
#include "git/history/copies.hpp"
#include "git/history/lineage.hpp"
#include "git/range.hpp"

namespace regraft::flow {
namespace {

constexpr int kMaxPicksOfPicks = 3;

class SourceTracer {
 public:
  SourceTracer(const git::History& history, git::Picker& picker)
      : history_(history), picker_(picker), repository_(picker.repository()) {}

  std::vector<CommitId> sources_of(const git::Entry& commit) {
    std::vector<CommitId> named = named_sources(commit.origins, kMaxPicksOfPicks);
    if (!named.empty() || commit.on_trunk) return named;
    if (!by_copy_) index_copies();
    return (*by_copy_)[commit.id];
  }

  // Nothing where the clone lacks the commit.
  std::optional<git::Landing> landing_of(const CommitId& source) {
    if (const git::Entry* entry = history_.find(source)) return entry->pull_request();
    const std::optional<std::string> message = message_at_hand(source);
    return message ? git::landing_of(*message, history_.wordings()) : std::nullopt;
  }

 private:
  // A pick of another release's pick names that one too, or only that one.
  std::vector<CommitId> named_sources(const std::vector<std::string>& origins, int hops) {
    std::vector<CommitId> sources;
    for (const std::string& id : origins) {
      const git::Entry* entry = history_.find(id);
      const CommitId origin = entry != nullptr ? entry->id
                              : repository_.objects().is_id(id)
                                  ? CommitId(id)
                                  : repository_.find_commit(id).value_or(CommitId(id));
      std::vector<CommitId> earlier;
      if (hops > 0 && (entry == nullptr || !entry->on_trunk)) {
        earlier = named_sources(
            git::origins_of(message_at_hand(origin).value_or(""), history_.wordings()), hops - 1);
      }
      if (earlier.empty()) earlier = {origin};
      for (CommitId& source : earlier) {
        if (std::ranges::count(sources, source) == 0) sources.push_back(std::move(source));
      }
    }
    return sources;
  }

  std::optional<std::string> message_at_hand(const CommitId& id) {
    git::ObjectStore& objects = repository_.objects();
    const auto object = objects.is_id(id) ? objects.find_at_hand(id) : std::nullopt;
    if (!object || object->type != "commit") return std::nullopt;
    return git::parse_commit(id, object->bytes).message;
  }

  void index_copies() {
    git::CopyFinder copies(history_, picker_);
    by_copy_.emplace();
    for (const git::Entry& source : history_.entries()) {
      if (source.on_branch || source.is_merge) continue;
      repository_.check_time();
      const std::optional<Match> match = copies.find(source);
      if (!match) continue;
      std::vector<CommitId>& known = (*by_copy_)[match->copy];
      // A land and its reland may both make the copy's edits.
      if (known.empty() || match->matched_by != MatchKind::kPatchId) known.push_back(source.id);
    }
  }

  const git::History& history_;
  git::Picker& picker_;
  git::Repository& repository_;
  std::optional<std::map<CommitId, std::vector<CommitId>>> by_copy_;
};

// Without its source at hand, a pick's first number is the source's; a later one is the backport's.
git::PullName pull_of_pick(const git::Entry& commit) {
  if (commit.landing && !commit.landing->pull.repo.empty()) return commit.landing->pull;
  const std::vector<std::int64_t> numbers = git::subject_numbers(commit.subject);
  if (!commit.landing) return {};
  return numbers.size() > 1 ? git::PullName{numbers.end()[-2]} : commit.landing->pull;
}

}  // namespace

ReleaseNotes release_notes(const Clone& clone, const std::string& range, const std::string& trunk) {
  git::Repository& repository = clone.repository;
  const std::optional<git::Range> ends = git::parse_range(range);
  if (!ends) throw input_error("expected a range such as v1.0..v1.1, not '{}'", range);
  const git::Branch from = find_target(clone, ends->from);
  const git::Branch to = find_target(clone, ends->to);
  if (repository.is_shallow() && !git::share_history(repository, from, to)) {
    throw input_error("this shallow clone lacks part of {}: run `git fetch --unshallow`", range);
  }
  const std::vector<CommitId> listed = git::commits_between(repository, from.commit, to.commit);
  if (listed.empty() && from.commit != to.commit &&
      repository.is_ancestor(to.commit, from.commit)) {
    throw input_error("{} holds no commit: the older release comes first", range);
  }

  // Sources lie on trunk since the older release left it.
  clone.progress.step("Reading the history of " + range);
  const std::optional<git::Branch> found = find_trunk(clone, trunk);
  const std::optional<CommitId> fork =
      found ? git::common_ancestor(repository, {from.commit, to.commit, found->commit})
            : std::nullopt;
  if (!fork) {
    clone.progress.warn(
        "no trunk shares this history, so only picks that name their sources are "
        "traced: pass --from BRANCH");
  }
  git::HistoryTips tips{{to.commit}, to.commit, hosted_names(clone), project_wordings(clone)};
  const git::History own(git::read_log(repository, {to.commit, "^" + from.commit}), tips);
  if (fork) tips.trunk = {found->commit};
  const git::History history(
      git::read_log(repository, {to.commit, tips.trunk.front(), "^" + fork.value_or(from.commit)}),
      tips);

  std::vector<const git::Entry*> commits;
  for (const CommitId& id : listed) commits.push_back(&history.at(id));
  git::Picker picker(repository);
  const auto cancelled = git::find_cancelled(picker, commits, git::Undoing::kMostly);
  SourceTracer tracer(history, picker);
  ReleaseNotes notes{range};
  for (const git::Entry* commit : commits) {
    if (cancelled.contains(commit)) {
      if (!git::place_in_chain(*commit).undoes && cancelled.at(commit) > commit)
        notes.reverted.push_back(commit->summary());
      continue;
    }
    ReleaseChange change{commit->summary(), tracer.sources_of(*commit)};
    const std::optional<git::Landing> landing = change.sources.empty()
                                                    ? own.at(commit->id).pull_request()
                                                    : tracer.landing_of(change.sources.front());
    const git::PullName pull = landing ? landing->pull : pull_of_pick(*commit);
    change.pull_request = pull.number;
    if (pull.repo != own_hosted_name(clone)) change.pull_request_repo = pull.repo;
    change.author = to_valid_utf8(git::parse_identity(repository.commit(commit->id).author).name);
    notes.changes.push_back(std::move(change));
  }
  return notes;
}

}  // namespace regraft::flow
