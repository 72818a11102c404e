#include "flow/backport/sources.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "git/history/lineage.hpp"

namespace regraft::flow {

SourceSet SourceFinder::effective_sources(const std::vector<CommitId>& commits, Backport& result) {
  SourceSet asked;
  for (const CommitId& id : commits) asked.insert(&target_.history().at(id));
  SourceSet sources;
  SourceSet reverts;
  for (const git::Entry* commit : asked) {
    const git::Fate fate = git::fate_of(target_.history(), target_.picker(), *commit);
    const bool with_its_revert = std::ranges::any_of(commit->reverts, [&](const git::Link& link) {
      return asked.contains(link.commit) || place_.members.contains(link.commit->id);
    });
    if (fate.revert == nullptr || with_its_revert) {
      sources.insert(commit);
      continue;
    }
    // Of a pull request's several landings, --force takes the last.
    const git::Entry* forced = asked.contains(fate.last) ? fate.last : commit;
    sources.insert(request_.force ? forced : fate.current != nullptr ? fate.current : commit);
    const std::string revert_note = fmt::format(
        "{} was reverted on trunk by {}", short_id(commit->id), short_id(fate.revert->commit->id));
    if (request_.force) {
      if (forced != commit) relands_[commit->id] = forced->id;
      result.warnings.push_back(revert_note);
    } else if (fate.current != nullptr) {
      relands_[commit->id] = fate.current->id;
      result.warnings.push_back(
          fmt::format("{}, so its reland {} stands in", revert_note, short_id(fate.current->id)));
    } else if (reverts.insert(fate.revert->commit).second) {
      note_revert(*commit, *fate.revert->commit, result);
    }
  }
  for (const git::Entry* source : sources) result.sources.push_back(source->summary());
  return sources;
}

void SourceFinder::note_revert(const git::Entry& commit, const git::Entry& revert,
                               Backport& result) {
  result.status = BackportStatus::kReverted;
  result.reverted_by.push_back(revert.summary());
  if (!target_.holds(commit)) return;
  result.warnings.push_back(fmt::format("{} still holds {}: consider backporting its revert, {}",
                                        result.onto, short_id(commit.id), short_id(revert.id)));
}

void SourceFinder::note_follow_ups(SourceSet& sources, Backport& result) {
  result.follow_ups.clear();
  for (const git::Entry* later :
       git::follow_ups_of(target_.history(), target_.picker(), {sources.begin(), sources.end()})) {
    if (place_.members.contains(later->id)) continue;
    const store::StoredMark* mark = target_.mark_of(*later);
    if (mark != nullptr || target_.attempt(*later, target_.tree()).presence.match) continue;
    if (request_.with_follow_ups) {
      sources.insert(later);
    } else {
      result.follow_ups.push_back(later->summary());
    }
  }
}

void SourceFinder::warn_of_absent_originals(const SourceSet& sources, Backport& result) {
  for (const git::Entry& cause : target_.history().entries()) {
    if (!cause.on_trunk || cause.is_merge || sources.contains(&cause)) continue;
    if (place_.taken.contains(cause.id)) continue;
    for (const git::Link& link : cause.follow_ups) {
      if (!sources.contains(link.commit) || target_.holds(cause) || target_.guess(cause)) continue;
      result.warnings.push_back(fmt::format("{} follows up {} ({}), which {} seems to lack",
                                            short_id(link.commit->id), short_id(cause.id),
                                            cause.subject, result.onto));
    }
  }
}

}  // namespace regraft::flow
