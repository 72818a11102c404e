#include "flow/backport/plan.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "flow/backport/resolutions.hpp"
#include "git/history/lineage.hpp"
#include "git/history/prerequisites.hpp"

namespace regraft::flow {
namespace {

using SourceSet = std::set<const git::Entry*>;  // In the order of ancestry.

class BackportPlanner {
 public:
  BackportPlanner(Progress& progress, Target& target, const BackportRequest& request,
                  const std::optional<std::set<CommitId>>& only_resolved)
      : progress_(progress),
        target_(target),
        picker_(target.picker()),
        request_(request),
        only_resolved_(only_resolved) {}

  BackportPlan plan(const NamedChange& named) {
    Backport start{.change = named.change,
                   .onto = target_.branch().name,
                   .base = target_.branch().commit,
                   .warnings = named.warnings};
    if (!target_.has_whole_history()) {
      start.warnings.emplace_back(
          "this shallow clone does not reach the fork of the branches, so earlier backports, "
          "reverts and follow-ups may have been missed");
    }
    SourceSet sources = effective_sources(named.commits, start);
    if (!start.reverted_by.empty()) return {start};
    note_follow_ups(sources, start);

    BackportPlan plan = apply(sources, start);
    if (plan.result.status != BackportStatus::kPresent)
      warn_of_absent_originals(sources, plan.result);
    if (plan.result.status != BackportStatus::kConflict) return plan;
    const std::vector<const git::Entry*> needed = search_prerequisites(sources, plan.result);
    if (needed.empty() || !request_.with_prerequisites) return plan;

    start.prerequisites = plan.result.prerequisites;
    for (const git::Entry* commit : needed) {
      sources.insert(commit);
      if (git::fate_of(target_.history(), picker_, *commit).current != nullptr) continue;
      start.warnings.push_back(
          fmt::format("trunk has since reverted the prerequisite {}", short_id(commit->id)));
    }
    note_follow_ups(sources, start);
    return apply(sources, start);
  }

 private:
  // Each commit, or its reland if trunk reverted it. One that is asked for with its revert is kept.
  SourceSet effective_sources(const std::vector<CommitId>& commits, Backport& result) {
    SourceSet asked;
    for (const CommitId& id : commits) asked.insert(&target_.history().at(id));
    SourceSet sources;
    SourceSet reverts;
    for (const git::Entry* commit : asked) {
      const git::Fate fate = git::fate_of(target_.history(), picker_, *commit);
      const bool with_its_revert = std::ranges::any_of(
          commit->reverts, [&](const git::Link& link) { return asked.contains(link.commit); });
      if (fate.revert == nullptr || with_its_revert) {
        sources.insert(commit);
        continue;
      }
      // Of a pull request's several landings, --force takes the last.
      const git::Entry* forced = asked.contains(fate.last) ? fate.last : commit;
      sources.insert(request_.force ? forced : fate.current != nullptr ? fate.current : commit);
      const std::string revert_note =
          fmt::format("{} was reverted on trunk by {}", short_id(commit->id),
                      short_id(fate.revert->commit->id));
      if (request_.force) {
        result.warnings.push_back(revert_note);
      } else if (fate.current != nullptr) {
        result.warnings.push_back(
            fmt::format("{}, so its reland {} stands in", revert_note, short_id(fate.current->id)));
      } else if (reverts.insert(fate.revert->commit).second) {
        note_revert(*commit, *fate.revert->commit, result);
      }
    }
    for (const git::Entry* source : sources) result.sources.push_back(source->summary());
    return sources;
  }

  void note_revert(const git::Entry& commit, const git::Entry& revert, Backport& result) {
    result.status = BackportStatus::kReverted;
    result.reverted_by.push_back(revert.summary());
    if (!target_.holds(commit)) return;
    result.warnings.push_back(fmt::format("{} still holds {}: consider backporting its revert, {}",
                                          result.onto, short_id(commit.id), short_id(revert.id)));
  }

  void note_follow_ups(SourceSet& sources, Backport& result) {
    result.follow_ups.clear();
    for (const git::Entry* later :
         git::follow_ups_of(target_.history(), picker_, {sources.begin(), sources.end()})) {
      const store::StoredMark* mark = target_.mark_of(*later);
      if (mark != nullptr || target_.attempt(*later, target_.tree()).presence.match) continue;
      if (request_.with_follow_ups) {
        sources.insert(later);
      } else {
        result.follow_ups.push_back(later->summary());
      }
    }
  }

  // A fix of a commit that the branch never got may be needless there, or wrong.
  void warn_of_absent_originals(const SourceSet& sources, Backport& result) {
    for (const git::Entry& cause : target_.history().entries()) {
      if (!cause.on_trunk || cause.is_merge || sources.contains(&cause)) continue;
      for (const git::Link& link : cause.follow_ups) {
        if (!sources.contains(link.commit) || target_.holds(cause) || target_.guess(cause))
          continue;
        result.warnings.push_back(fmt::format("{} follows up {} ({}), which {} seems to lack",
                                              short_id(link.commit->id), short_id(cause.id),
                                              cause.subject, result.onto));
      }
    }
  }

  BackportPlan apply(const SourceSet& sources, const Backport& start) {
    BackportPlan plan{start};
    plan.result.sources.clear();
    for (const git::Entry* source : sources) plan.result.sources.push_back(source->summary());
    for (const git::Entry* source : sources) {
      progress_.step(fmt::format("Picking {} onto {}", short_id(source->id), start.onto));
      if (apply_one(*source, plan)) continue;
      if (!is_present_as_squash(sources)) return plan;
      plan = {start};
      for (const git::Entry* each : sources)
        plan.result.present.push_back({MatchKind::kContent, each->id});
      break;
    }
    if (plan.steps.empty()) plan.result.status = BackportStatus::kPresent;
    return plan;
  }

  // False after a conflict.
  bool apply_one(const git::Entry& source, BackportPlan& plan) {
    Backport& result = plan.result;
    const git::Commit commit = picker_.repository().commit(source.id);
    const git::ObjectId onto = plan.steps.empty() ? target_.tree() : plan.steps.back().tree;
    auto [merged, presence] =
        request_.force ? Target::Trial{picker_.apply(commit, onto)} : target_.attempt(source, onto);
    if (!presence.warning.empty()) result.warnings.push_back(presence.warning);
    if (presence.guess) result.guesses.push_back(*presence.guess);
    if (const auto* mark = target_.mark_of(source);
        mark != nullptr && mark->mark == Mark::kWontFix) {
      result.warnings.push_back(fmt::format("{} marked {} as not to be fixed on this branch",
                                            mark->marked_by, short_id(source.id)));
    }
    if (presence.match || (merged.clean() && merged.tree == onto)) {
      result.present.push_back(presence.match.value_or(Match{MatchKind::kContent, source.id}));
      return true;
    }
    if (merged.clean()) {
      for (std::string& text : picker_.warnings(commit, onto, merged)) {
        result.warnings.push_back(std::move(text));
      }
      plan.steps.push_back({source.id, merged.tree});
      return true;
    }
    if (apply_resolution(source, onto, plan)) return true;
    result.status = BackportStatus::kConflict;
    result.conflicting = source.summary();
    result.conflicts = std::move(merged.conflicts);
    return false;
  }

  bool apply_resolution(const git::Entry& source, const git::ObjectId& onto, BackportPlan& plan) {
    git::Repository& repository = picker_.repository();
    const std::string own = git::as_ref_name(target_.branch().name);
    const std::map<std::string, CommitId> known = resolutions_of(repository, source.id);
    std::vector<std::pair<std::string, CommitId>> in_turn(known.begin(), known.end());
    std::ranges::stable_partition(in_turn, [&](const auto& entry) { return entry.first == own; });
    for (const auto& [branch, id] : in_turn) {
      if (branch == own && only_resolved_ && !only_resolved_->contains(source.id)) continue;
      const git::Merged merged = picker_.apply(repository.commit(id), onto);
      if (!merged.clean() || (merged.tree == onto && branch != own)) continue;
      if (branch != own && !request_.with_resolutions) {
        plan.result.resolved_for = branch;
        return false;
      }
      plan.result.warnings.push_back(fmt::format(
          "{} conflicts, and is picked as it was resolved for {}", short_id(source.id), branch));
      if (merged.tree == onto) {
        plan.result.present.push_back({MatchKind::kResolution, source.id});
      } else {
        warn_of_untouched_files(source, onto, merged.tree, plan.result);
        plan.steps.push_back({source.id, merged.tree});
      }
      return true;
    }
    return false;
  }

  // A file's part of the fix is easily lost in resolving.
  void warn_of_untouched_files(const git::Entry& source, const git::ObjectId& onto,
                               const git::ObjectId& resolved, Backport& result) {
    git::Repository& repository = picker_.repository();
    const std::vector<std::string> left_out =
        git::files_left_out(picker_.patch(repository.commit(source.id)),
                            git::make_patch(repository.objects(), onto, resolved));
    if (left_out.empty()) return;
    result.warnings.push_back(fmt::format("unlike {}, the resolution does not touch {}",
                                          short_id(source.id), join(left_out, ", ")));
  }

  // A series that was squashed onto the branch conflicts commit by commit.
  bool is_present_as_squash(const SourceSet& sources) {
    git::Repository& repository = picker_.repository();
    if (sources.size() < 2) return false;
    const git::ObjectId start = picker_.base_tree(repository.commit((*sources.begin())->id));
    git::ObjectId tree = start;
    for (const git::Entry* source : sources) {
      const git::Merged merged = picker_.apply(repository.commit(source->id), tree);
      if (!merged.clean()) return false;
      tree = merged.tree;
    }
    git::Commit whole = repository.commit((*sources.begin())->id);
    whole.tree = tree;
    const git::Merged merged = picker_.apply(whole, target_.tree());
    return tree != start && merged.clean() && merged.tree == target_.tree();
  }

  std::vector<const git::Entry*> search_prerequisites(const SourceSet& sources, Backport& result) {
    progress_.step("Looking for prerequisites on " + result.onto);
    git::PrerequisiteQuestion question{
        {}, result.base, request_.search_budget, [this](const git::Entry& commit) {
          return target_.holds(commit);
        }};
    for (const git::Entry* source : sources) {
      const bool present =
          std::ranges::find(result.present, source->id, &Match::source) != result.present.end();
      if (!present) question.sources.push_back(source);
    }
    const git::PrerequisiteAnswer answer =
        git::find_prerequisites(target_.history(), picker_, question);
    result.prerequisites.out_of_time = answer.out_of_time;
    for (const git::Entry* commit : answer.commits) {
      result.prerequisites.commits.push_back(commit->summary());
      result.prerequisites.lines += picker_.patch(picker_.repository().commit(commit->id)).lines;
    }
    return answer.commits;
  }

  Progress& progress_;
  Target& target_;
  git::Picker& picker_;
  const BackportRequest& request_;
  const std::optional<std::set<CommitId>>& only_resolved_;
};

}  // namespace

BackportPlan plan_backport(Progress& progress, Target& target, const NamedChange& named,
                           const BackportRequest& request,
                           const std::optional<std::set<CommitId>>& only_resolved) {
  return BackportPlanner(progress, target, request, only_resolved).plan(named);
}

}  // namespace regraft::flow
