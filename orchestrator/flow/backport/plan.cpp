#include "flow/backport/plan.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "flow/backport/items.hpp"
#include "flow/backport/need.hpp"
#include "flow/backport/resolutions.hpp"
#include "flow/backport/sources.hpp"
#include "flow/backport/waiting.hpp"
#include "git/commit_writer.hpp"
#include "git/history/lineage.hpp"
#include "git/history/prerequisites.hpp"

namespace regraft::flow {
namespace {

class BackportPlanner {
 public:
  BackportPlanner(Progress& progress, Target& target, const BackportRequest& request,
                  const Decisions& decisions, const PlaceInBatch& place)
      : progress_(progress),
        target_(target),
        picker_(target.picker()),
        request_(request),
        decisions_(decisions),
        place_(place),
        finder_(target, request, place),
        start_tree_(place.tree.empty() ? target.tree() : place.tree) {}

  BackportPlan plan(const NamedChange& named) {
    // Prerequisites that were asked for come first, since with them the pick is git's own.
    adapts_ = request_.adapt && !request_.with_prerequisites;
    BackportPlan plan = plan_steps(named);
    if (plan.stop && request_.adapt && !adapts_) {
      adapts_ = true;
      plan = plan_steps(named);
    }
    Backport& result = plan.result;
    list_items(plan, decisions_.skipped, finder_.relands());
    if (!plan.stop || !searches()) return plan;
    advise("open backports", result,
           [&] { result.waits_for = awaited_backports(target_, start_tree_, result); });
    if (!result.waits_for.empty()) result.not_needed.clear();  // What it mends is on its way.
    for (BackportItem& item : result.items) {
      if (item.source() == plan.stop->source.id) item.reason = conflict_reason(result);
    }
    return plan;
  }

 private:
  [[nodiscard]] bool searches() const {
    return place_.members.empty() || request_.search_budget > Duration::zero();
  }

  // What only informs must not cost the answer. Returns why it failed, if it did.
  template <class Look>
  static std::string advise(std::string_view what, Backport& result, Look look) {
    try {
      look();
      return "";
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kCancelled) throw;
      result.warnings.push_back(fmt::format("the search for {} failed: {}", what, error.what()));
      return error.what();
    }
  }

  BackportPlan plan_steps(const NamedChange& named) {
    Backport start{.change = named.change,
                   .onto = target_.branch().name,
                   .base = target_.branch().commit,
                   .warnings = named.warnings};
    if (!target_.has_whole_history()) {
      start.warnings.emplace_back(
          "this shallow clone does not reach the fork of the branches, so earlier backports, "
          "reverts and follow-ups may have been missed");
    }
    SourceSet sources = finder_.effective_sources(named.commits, start);
    if (!start.reverted_by.empty()) return {start};
    if (request_.with_follow_ups) {
      finder_.note_follow_ups(sources, start);
    } else {
      advise("follow-ups", start, [&] { finder_.note_follow_ups(sources, start); });
    }

    BackportPlan plan = apply(sources, start);
    if (plan.result.status != BackportStatus::kPresent) {
      advise("what it follows up", plan.result,
             [&] { finder_.warn_of_absent_originals(sources, plan.result); });
      advise("whether it is needed", plan.result,
             [&] { judge_need(target_, place_.members, plan.result); });
    }
    if (!plan.stop || !searches()) return plan;
    std::vector<const git::Entry*> needed;
    plan.result.prerequisites.failure = advise(
        "prerequisites", plan.result, [&] { needed = search_prerequisites(sources, plan.result); });
    if (needed.empty() || !request_.with_prerequisites) return plan;

    start.prerequisites = plan.result.prerequisites;
    for (const git::Entry* commit : needed) {
      sources.insert(commit);
      if (git::fate_of(target_.history(), picker_, *commit).current != nullptr) continue;
      start.warnings.push_back(
          fmt::format("trunk has since reverted the prerequisite {}", short_id(commit->id)));
    }
    finder_.note_follow_ups(sources, start);
    return apply(sources, start);
  }

  BackportPlan apply(const SourceSet& sources, const Backport& start) {
    BackportPlan plan{start};
    std::vector<CommitSummary> summaries;
    for (const git::Entry* source : sources) summaries.push_back(source->summary());
    plan.result.sources = summaries;
    for (const git::Entry* source : sources) {
      if (decisions_.skipped.contains(source->id)) continue;
      progress_.step(fmt::format("Picking {} onto {}", short_id(source->id), start.onto));
      const bool is_applied = apply_one(*source, plan);
      // What was adapted conflicted too, and must not be laid over its own squash.
      if (is_applied && (plan.steps.empty() || plan.steps.back().adaptations.empty())) continue;
      bool is_squashed = false;
      advise("a squash of it", plan.result, [&] { is_squashed = is_present_as_squash(sources); });
      if (!is_squashed && is_applied) continue;
      if (!is_squashed) return plan;
      plan = {start};
      plan.result.sources = summaries;
      for (const git::Entry* each : sources)
        plan.result.present.push_back({MatchKind::kContent, each->id});
      break;
    }
    if (plan.steps.empty()) plan.result.status = BackportStatus::kPresent;
    return plan;
  }

  // By the person who is resolving this very backport, whose word even --force must take.
  bool is_declared_present(const git::Entry& source) const {
    const store::StoredMark* mark = target_.mark_of(source);
    return decisions_.resolved.contains(source.id) && mark != nullptr &&
           mark->mark == Mark::kPresent;
  }

  // False after a conflict.
  bool apply_one(const git::Entry& source, BackportPlan& plan) {
    Backport& result = plan.result;
    const git::Commit commit = picker_.repository().commit(source.id);
    const git::ObjectId onto = plan.steps.empty() ? start_tree_ : plan.steps.back().tree;
    auto [merged, presence] = request_.force && !is_declared_present(source)
                                  ? Target::Trial{picker_.apply(commit, onto)}
                                  : target_.attempt(source, onto);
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
    git::Proposal proposal;
    if (adapts_) {
      proposal = target_.adapt(commit, onto);
      std::ranges::copy(proposal.warnings, std::back_inserter(result.warnings));
      if (proposal.is_whole()) {
        plan.steps.push_back({source.id, proposal.tree, proposal.adaptations});
        return true;
      }
    }
    result.status = BackportStatus::kConflict;
    result.conflicting = source.summary();
    result.conflicts = std::move(merged.conflicts);
    plan.stop = {source.summary(), result.conflicts, plan.steps, std::move(proposal)};
    return false;
  }

  bool apply_resolution(const git::Entry& source, const git::ObjectId& onto, BackportPlan& plan) {
    git::Repository& repository = picker_.repository();
    const std::string own = git::as_ref_name(target_.branch().name);
    const std::map<std::string, CommitId> known = resolutions_of(repository, source.id);
    std::vector<std::pair<std::string, CommitId>> in_turn(known.begin(), known.end());
    std::ranges::stable_partition(in_turn, [&](const auto& entry) { return entry.first == own; });
    for (const auto& [branch, id] : in_turn) {
      const bool afresh = decisions_.all_afresh || decisions_.afresh.contains(source.id);
      if (branch == own && afresh && !decisions_.resolved.contains(source.id)) continue;
      const git::Commit resolution = repository.commit(id);
      // An empty one does not say whether the branch has the change or goes without.
      if (resolution.tree == picker_.base_tree(resolution)) continue;
      const git::Merged merged = picker_.apply(resolution, onto);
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
    const CommitId onto = start_tree_ == target_.tree()
                              ? result.base
                              : git::write_trial_commit(picker_.repository(), start_tree_,
                                                        {result.base}, "A batch so far");
    git::PrerequisiteQuestion question{
        {}, onto, request_.search_budget, [this](const git::Entry& commit) {
          return place_.taken.contains(commit.id) || target_.holds(commit);
        }};
    for (const git::Entry* source : sources) {
      const bool present =
          std::ranges::find(result.present, source->id, &Match::source) != result.present.end();
      if (!present && !decisions_.skipped.contains(source->id)) question.sources.push_back(source);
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
  const Decisions& decisions_;
  const PlaceInBatch& place_;
  SourceFinder finder_;
  git::ObjectId start_tree_;
  bool adapts_ = false;
};

}  // namespace

BackportPlan plan_backport(Progress& progress, Target& target, const NamedChange& named,
                           const BackportRequest& request, const Decisions& decisions,
                           const PlaceInBatch& place) {
  return BackportPlanner(progress, target, request, decisions, place).plan(named);
}

}  // namespace regraft::flow
