#include "flow/carry/successor.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "git/history/lineage.hpp"

namespace regraft::flow {
namespace {

constexpr std::size_t kMaxLaterVersions = 20;
constexpr std::size_t kMaxEditorsRead = 300;

git::Patch sum_of_patches(git::Picker& picker, const std::vector<CommitId>& commits) {
  git::Patch sum;
  for (const CommitId& id : commits) {
    for (const auto& [path, lines] : picker.patch(picker.repository().commit(id)).files) {
      git::LineBalance& total = sum.files[path];
      for (const auto& [line, count] : lines) total[line] += count;
    }
  }
  return sum;
}

std::size_t count_lines_not_added(const git::Patch& patch, const git::Patch& copy) {
  const git::LineBalance theirs = copy.balance();
  return static_cast<std::size_t>(std::ranges::count_if(patch.balance(), [&](const auto& line) {
    const auto same = theirs.find(line.first);
    return line.second > 0 && git::is_telling(line.first) &&
           (same == theirs.end() || same->second < 0);
  }));
}

}  // namespace

Successor::Successor(Target& target, CommitId old_tip,
                     const std::vector<const git::Entry*>& patches)
    : target_(target),
      picker_(target.picker()),
      repository_(picker_.repository()),
      old_tip_(std::move(old_tip)),
      patches_(patches) {}

Whereabouts Successor::find(const git::Entry& patch, const git::Merged& merged) {
  Whereabouts named = by_name(patch);
  if (named.is_present) return named;
  // A file that was moved would read as one that was deleted.
  const bool moved = std::ranges::any_of(
      merged.conflicts, [](const Conflict& conflict) { return contains(conflict.kind, "rename"); });
  const Whereabouts seen = moved ? Whereabouts() : by_content(patch);
  return seen.reason.empty() ? named : seen;
}

bool Successor::covers(const CommitId& copy, const git::Entry& patch) {
  return git::may_stand_for(sum_of_patches(picker_, {copy}), sum_of_patches(picker_, {patch.id}));
}

Whereabouts Successor::by_name(const git::Entry& patch) {
  std::vector<CommitId> copies;
  std::optional<Match> match = target_.find_copy(patch);
  if (patch.origins.size() > 1 && (!match || match->matched_by != MatchKind::kOriginLine)) {
    for (const std::string& id : patch.origins) {
      const git::Entry* origin = target_.history().find(id);
      if (origin != nullptr && origin->on_branch && !origin->undone_on_branch)
        copies.push_back(origin->id);
    }
    if (!copies.empty()) match = Match{MatchKind::kOriginLine, patch.id, copies.front()};
  }
  if (!match) match = target_.guess(patch);
  if (!match) return {};
  if (copies.empty()) copies = {match->copy};

  const git::Patch ours = sum_of_patches(picker_, {patch.id});
  const git::Patch theirs = sum_of_patches(picker_, copies);
  const std::string named =
      fmt::format("{} matches it by {}", short_id(match->copy), describe(match->matched_by));
  // Only a copy's other lines can be taken as adapted, and a subject does not prove a copy.
  const std::size_t differing = count_lines_not_added(ours, theirs);
  const bool is_unlike = match->matched_by == MatchKind::kSubject &&
                         (differing > 0 || git::likeness(ours, theirs) <= git::kHalfAlike);
  if (is_unlike || !git::may_stand_for(theirs, ours))
    return {.reason = named + ", but does not do all that it does"};
  const std::string unmade = first_lacking(
      git::Edits(repository_.objects(), picker_.changes(repository_.commit(patch.id))),
      copies.back());
  if (!unmade.empty()) return {.reason = named + ", but an edit of " + unmade + " is not there"};
  if (git::is_gone_from(repository_.objects(), target_.tree(), theirs, ours))
    return {.reason = named + ", but nothing of that is left"};
  if (differing == 0) return {true, match->copy, named};
  return {true, match->copy,
          fmt::format("{}, but has others for {} of it: compare them", named,
                      count_of(differing, "line"))};
}

// A squash names nothing, and later work may since have changed the lines. So each commit that
// touched these files is asked whether it had them.
Whereabouts Successor::by_content(const git::Entry& patch) {
  const std::vector<git::FileChange> changes = picker_.changes(repository_.commit(patch.id));
  std::vector<std::string> paths;
  for (const git::FileChange& change : changes) paths.push_back(change.path);
  std::vector<CommitId> editors = repository_.rev_list(
      {"--topo-order", "--reverse"}, {target_.branch().commit, "^" + old_tip_}, paths);
  editors.resize(std::min(editors.size(), kMaxEditorsRead));
  editors.push_back(target_.branch().commit);

  for (const auto& [last, edits] : versions_of(patch)) {
    const auto witness = std::ranges::find_if(editors, [&, &wanted = edits](const CommitId& id) {
      repository_.check_time();
      return wanted.are_all_in(repository_.commit(id).tree);
    });
    if (witness == editors.end()) continue;
    std::string reason = fmt::format("{} has its edits", short_id(*witness));
    if (last != &patch) reason += fmt::format(", as {} left them", short_id(last->id));
    if (edits.are_all_in(target_.tree())) return {true, *witness, reason};
    const git::Entry* entry = target_.history().find(*witness);
    if ((entry != nullptr && entry->undone_on_branch) || !first_lacking(edits, *witness).empty()) {
      return {.reason = reason + ", but some or all are gone since"};
    }
    return {true, *witness, reason + ", and later commits built on them"};
  }
  return {};
}

std::string Successor::first_lacking(const git::Edits& edits, const CommitId& copy) {
  const git::Commit commit = repository_.commit(copy);
  return edits.first_taken_back(picker_.base_tree(commit), commit.tree, target_.tree());
}

// Its edits, then the same together with each later patch of its files: a series may have gone over
// as one commit.
std::vector<std::pair<const git::Entry*, git::Edits>> Successor::versions_of(
    const git::Entry& patch) {
  git::ObjectStore& objects = repository_.objects();
  std::vector<git::FileChange> changes = picker_.changes(repository_.commit(patch.id));
  std::vector<std::pair<const git::Entry*, git::Edits>> versions;
  versions.emplace_back(&patch, git::Edits(objects, changes));
  for (auto later = std::ranges::upper_bound(patches_, &patch);
       later != patches_.end() && versions.size() <= kMaxLaterVersions; ++later) {
    const git::Commit commit = repository_.commit((*later)->id);
    const git::ObjectId base = picker_.base_tree(commit);
    bool goes_on = false;
    for (git::FileChange& change : changes) {
      const git::Node after = objects.lookup(commit.tree, change.path);
      if (after == change.after || objects.lookup(base, change.path) != change.after) continue;
      change.after = after;
      goes_on = true;
    }
    // A file that is as it was before says nothing of whether the new branch ever had the patch.
    const auto is_restored = [](const git::FileChange& change) {
      return change.before == change.after;
    };
    if (std::ranges::any_of(changes, is_restored)) break;
    if (goes_on) versions.emplace_back(*later, git::Edits(objects, changes));
  }
  return versions;
}

}  // namespace regraft::flow
