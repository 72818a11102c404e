#include "flow/backport/batch.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "flow/backport/requests.hpp"
#include "git/history/lineage.hpp"

namespace regraft::flow {
namespace {

template <class T>
void append_to(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

// One change of the batch, and what came of it.
struct BatchPart {
  std::vector<BackportItem> members;
  bool is_chosen = false;
  PlaceInBatch place{};
  BackportPlan plan{};
};

class BatchPlanner {
 public:
  BatchPlanner(Progress& progress, Target& target, const NamedChange& named, Members members,
               const BackportRequest& request, Decisions decisions)
      : progress_(progress),
        target_(target),
        named_(named),
        members_(std::move(members)),
        request_(request),
        decisions_(std::move(decisions)),
        search_time_(request.search_budget) {
    if (members_.before) landed_ = landed_items(target, *members_.before);
    for (const BackportItem& item : members_.items) {
      if (item.status != ItemStatus::kSkipped) continue;
      // It may since have arrived another way.
      if (!target.holds(target.history().at(item.commit.id)))
        decisions_.skipped.insert(item.source());
    }
  }

  BackportPlan plan() {
    // What joins the batch takes its place by ancestry, so everything is planned again.
    std::vector<BatchPart> parts;
    do {
      parts = pick_parts();
      explain_conflicts(parts);
    } while (add_members(parts));
    return combine(parts);
  }

 private:
  // Oldest first, each by its newest commit.
  std::vector<BatchPart> ordered_parts() {
    std::map<std::string, std::pair<const git::Entry*, BatchPart>> by_change;
    for (const BackportItem& item : members_.items) {
      if (item.status == ItemStatus::kDropped) continue;
      const git::Entry* entry = &target_.history().at(item.commit.id);
      const auto is_member = [&](const git::Link& link) { return holds(link.commit->id); };
      if (!item.options.force && std::ranges::none_of(entry->reverts, is_member)) {
        const git::Entry* current =
            git::fate_of(target_.history(), target_.picker(), *entry).current;
        if (current != nullptr) entry = current;
      }
      auto& [newest, part] = by_change[item.change];
      if (newest == nullptr || newest < entry) newest = entry;
      part.members.push_back(item);
      part.is_chosen |= (decisions_.afresh.empty() ? members_.chosen : decisions_.afresh)
                            .contains(item.commit.id);
    }
    std::multimap<const git::Entry*, BatchPart> by_age;
    for (auto& [change, dated] : by_change) by_age.insert(std::move(dated));
    std::vector<BatchPart> parts;
    for (auto& [newest, part] : by_age) parts.push_back(std::move(part));
    return parts;
  }

  const BackportItem* find(const CommitId& id) const {
    const auto found = std::ranges::find(members_.items, id,
                                         [](const BackportItem& item) { return item.commit.id; });
    return found == members_.items.end() ? nullptr : &*found;
  }

  bool holds(const CommitId& id) const {
    const BackportItem* item = find(id);
    return item != nullptr && item->status != ItemStatus::kDropped;
  }

  // The item's row, if a maintainer has marked it as not to be fixed.
  std::optional<BackportItem> ruled_out_by_mark(BackportItem item) const {
    const store::StoredMark* mark = target_.mark_of(target_.history().at(item.commit.id));
    if (mark == nullptr || mark->mark != Mark::kWontFix || item.options.force) return std::nullopt;
    item.status = ItemStatus::kWontFix;
    item.reason = mark->note.empty() ? "by " + mark->marked_by : mark->note;
    return item;
  }

  // The plan changes no more than it would have when the batch landed, so it only makes again what
  // the batch's later commits had moved or removed.
  bool undoes_rework(const BackportPlan& plan, const git::ObjectId& onto) {
    const Backport& before = members_.before->backport;
    git::Picker& picker = target_.picker();
    git::Repository& repository = picker.repository();
    const CommitId& landing = before.commit.empty() ? before.base : before.commit;
    if (plan.steps.empty() || !repository.has_commit(landing)) return false;
    const git::ObjectId landed = repository.commit(landing).tree;
    git::ObjectId tree = landed;
    for (const PlanStep& step : plan.steps) {
      const git::Merged merged = picker.apply(repository.commit(step.source), tree);
      if (!merged.clean()) return false;
      tree = merged.tree;
    }
    git::ObjectStore& objects = repository.objects();
    return tree != landed && git::make_patch(objects, landed, tree).files ==
                                 git::make_patch(objects, onto, plan.steps.back().tree).files;
  }

  BackportPlan plan_part(const BatchPart& part, Duration search_time) {
    NamedChange named{.change = named_.change};
    BackportRequest request{.changes = {}, .targets = {}, .search_budget = search_time};
    std::vector<BackportItem> ruled_out;
    for (const BackportItem& member : part.members) {
      if (std::optional<BackportItem> item = ruled_out_by_mark(member)) {
        ruled_out.push_back(std::move(*item));
        continue;
      }
      named.commits.push_back(member.commit.id);
      request.force |= member.options.force;
      request.with_resolutions |= member.options.with_resolutions;
      request.adapt |= member.options.adapt;
    }
    const auto was_taken = [&](const CommitId& id) { return landed_.contains(id); };
    const bool is_forced_anew = request_.force && part.is_chosen;
    const bool is_landed = !is_forced_anew && std::ranges::all_of(named.commits, was_taken);
    if (is_landed) request.adapt = false;
    BackportPlan plan = plan_backport(progress_, target_, named, request, decisions_, part.place);
    // Changes to the same lines conflict with the squash that holds them all, and one that was
    // forced, adapted or reworked would be made a second time.
    if (is_landed && (plan.stop || request.force || undoes_rework(plan, part.place.tree))) {
      plan = {
          {.change = named.change, .status = BackportStatus::kPresent, .items = plan.result.items}};
      for (BackportItem& item : plan.result.items) {
        item.status = ItemStatus::kLanded;
        item.reason.clear();
      }
    }
    append_to(plan.result.items, ruled_out);
    return plan;
  }

  std::vector<BatchPart> pick_parts() {
    PlaceInBatch place{target_.tree()};
    for (const BackportItem& item : members_.items) {
      if (item.status != ItemStatus::kDropped) place.members.insert(item.commit.id);
    }
    std::vector<BatchPart> parts = ordered_parts();
    for (BatchPart& part : parts) {
      part.place = std::move(place);
      part.plan = plan_part(part, Duration::zero());
      place = part.plan.stop ? part.place : std::exchange(part.place, {});
      if (part.plan.result.status != BackportStatus::kPicked) continue;
      place.tree = part.plan.steps.back().tree;
      for (const PlanStep& step : part.plan.steps) place.taken.insert(step.source);
    }
    return parts;
  }

  // The conflicts share the time for searching, and those that were asked about come first.
  void explain_conflicts(std::vector<BatchPart>& parts) {
    std::vector<BatchPart*> stuck;
    for (BatchPart& part : parts) {
      if (part.plan.stop) stuck.push_back(&part);
    }
    std::ranges::stable_partition(stuck, &BatchPart::is_chosen);
    const Stopwatch clock;
    for (std::size_t done = 0; done < stuck.size(); ++done) {
      const Duration left = search_time_ - clock.elapsed();
      const auto sharers = static_cast<Duration::rep>((stuck.size() - done + 1) / 2);
      if (left > Duration::zero()) {
        stuck[done]->plan = plan_part(*stuck[done], left / sharers);
      } else {
        stuck[done]->plan.result.prerequisites.out_of_time = true;
      }
    }
  }

  // What was dropped stays out, and then the rest of a change's prerequisites are of no use.
  bool add_members(const std::vector<BatchPart>& parts) {
    const std::size_t before = members_.items.size();
    const auto add = [&](const CommitSummary& commit) {
      if (find(commit.id) != nullptr) return;
      members_.items.push_back({commit, std::string(short_id(commit.id))});
      members_.chosen.insert(commit.id);
    };
    const auto is_dropped = [&](const CommitSummary& commit) {
      return find(commit.id) != nullptr && !holds(commit.id);
    };
    for (const BatchPart& part : parts) {
      const Backport& result = part.plan.result;
      if (!part.is_chosen) continue;
      if (request_.with_follow_ups) std::ranges::for_each(result.follow_ups, add);
      if (request_.with_prerequisites &&
          std::ranges::none_of(result.prerequisites.commits, is_dropped)) {
        std::ranges::for_each(result.prerequisites.commits, add);
      }
    }
    return members_.items.size() > before;
  }

  // Each member keeps its own name, switches and blame.
  static void add_items(const BatchPart& part, Backport& whole) {
    const std::vector<BackportItem>& outcomes = part.plan.result.items;
    const auto id_of = [](const BackportItem& item) { return item.commit.id; };
    const auto add = [&](BackportItem item, const BackportItem& outcome) {
      item.status = outcome.status;
      item.reason = outcome.reason;
      if (!item.is_taken()) item.blame = {};
      whole.items.push_back(std::move(item));
    };
    for (const BackportItem& outcome : outcomes) {
      const auto member = std::ranges::find(part.members, outcome.commit.id, id_of);
      BackportItem item = member == part.members.end() ? outcome : *member;
      item.change = part.members.front().change;
      item.picked_as = outcome.picked_as;
      add(std::move(item), outcome);
    }
    // Of a pull request's several landings only one is picked, and the others share its outcome.
    for (const BackportItem& member : part.members) {
      const auto names_it = [&](const BackportItem& outcome) {
        return outcome.commit.id == member.commit.id || outcome.picked_as == member.commit.id;
      };
      if (std::ranges::any_of(outcomes, names_it)) continue;
      BackportItem item = member;
      item.picked_as = outcomes.back().source();
      add(std::move(item), outcomes.back());
    }
  }

  static void add_part(const BatchPart& part, BackportPlan& batch) {
    const Backport& result = part.plan.result;
    Backport& whole = batch.result;
    add_items(part, whole);
    for (const std::string& warning : result.warnings) {
      if (std::ranges::count(whole.warnings, warning) == 0) whole.warnings.push_back(warning);
    }
    append_to(whole.reverted_by, result.reverted_by);
    whole.prerequisites.out_of_time |= result.prerequisites.out_of_time;
    if (result.status != BackportStatus::kPicked && result.status != BackportStatus::kPresent)
      return;
    append_to(batch.steps, part.plan.steps);
    append_to(whole.sources, result.sources);
    append_to(whole.present, result.present);
    append_to(whole.adaptations, result.adaptations);
    append_to(whole.guesses, result.guesses);
    for (const CommitSummary& later : result.follow_ups) {
      if (std::ranges::count(whole.follow_ups, later.id, &CommitSummary::id) == 0) {
        whole.follow_ups.push_back(later);
      }
    }
  }

  static BackportStatus status_of(const BackportPlan& batch) {
    const auto has = [&](ItemStatus status) {
      return std::ranges::count(batch.result.items, status, &BackportItem::status) > 0;
    };
    if (!batch.steps.empty()) return BackportStatus::kPicked;
    if (has(ItemStatus::kConflict) || has(ItemStatus::kSkipped)) return BackportStatus::kConflict;
    if (has(ItemStatus::kPresent) || has(ItemStatus::kLanded)) return BackportStatus::kPresent;
    if (has(ItemStatus::kReverted)) return BackportStatus::kReverted;
    return has(ItemStatus::kWontFix) ? BackportStatus::kWontFix : BackportStatus::kRetired;
  }

  BackportPlan combine(const std::vector<BatchPart>& parts) const {
    BackportPlan batch{.result = {.change = named_.change,
                                  .onto = target_.branch().name,
                                  .base = target_.branch().commit,
                                  .warnings = named_.warnings},
                       .settings = members_.settings};
    bool stop_is_chosen = false;
    for (const BatchPart& part : parts) {
      if (part.plan.stop && (!batch.stop || (part.is_chosen && !stop_is_chosen))) {
        batch.stop = {part.plan.stop->source, part.plan.stop->conflicts, batch.steps,
                      part.plan.stop->partial};
        append_to(batch.stop->after, part.plan.stop->after);
        stop_is_chosen = part.is_chosen;
      }
      add_part(part, batch);
    }
    for (const BackportItem& item : members_.items) {
      if (item.status == ItemStatus::kDropped) batch.result.items.push_back(item);
    }
    batch.result.status = status_of(batch);
    if (batch.stop && batch.steps.empty()) {
      batch.result.conflicting = batch.stop->source;
      batch.result.conflicts = batch.stop->conflicts;
    }
    return batch;
  }

  Progress& progress_;
  Target& target_;
  const NamedChange& named_;
  Members members_;
  const BackportRequest& request_;
  Decisions decisions_;
  Duration search_time_;
  std::set<CommitId> landed_;  // With an earlier state of the batch's branch.
};

}  // namespace

BackportPlan plan_batch(Progress& progress, Target& target, const NamedChange& named,
                        Members members, const BackportRequest& request, Decisions decisions) {
  return BatchPlanner(progress, target, named, std::move(members), request, std::move(decisions))
      .plan();
}

}  // namespace regraft::flow
