#include "policy/batch_culprits.hpp"

#include <algorithm>
#include <map>
#include <optional>

namespace regraft::policy {
namespace {

// Builds in a row that may say nothing before a range is given up.
constexpr std::size_t kMaxUnknownTrials = 4;

using ChangeList = std::vector<std::size_t>;

ChangeSet with_first(ChangeSet set, const ChangeList& list, std::size_t count) {
  set.insert(list.begin(), list.begin() + static_cast<std::ptrdiff_t>(count));
  return set;
}

class CulpritSearch {
 public:
  explicit CulpritSearch(const CulpritQuestion& question) : question_(question) {
    for (std::size_t at = 0; at < question.count; ++at) all_.insert(at);
    pool_ = question.applying(all_);
    known_[{}] = TrialResult::kPasses;
    if (question.whole_fails && pool_ == all_) known_[all_] = TrialResult::kFails;
  }

  CulpritAnswer run() {
    while (result_of(pool_) == TrialResult::kFails) {
      const std::optional<CulpritGroup> group = isolate(narrowed());
      if (!group) return answer_;
      answer_.groups.push_back(*group);
      pool_.erase(*group->blamed.rbegin());
      pool_ = question_.applying(pool_);
    }
    answer_.rest_passes = result_of(pool_) == TrialResult::kPasses;
    if (answer_.rest_passes) acquit();
    return answer_;
  }

 private:
  // With the earlier changes of the pool that it cannot be picked without.
  [[nodiscard]] ChangeSet completed(const ChangeSet& wanted) const {
    if (question_.applying(wanted) == wanted) return wanted;
    ChangeSet set(pool_.begin(), pool_.upper_bound(*wanted.rbegin()));
    for (const std::size_t other : ChangeList(set.rbegin(), set.rend())) {
      if (wanted.contains(other)) continue;
      set.erase(other);
      if (question_.applying(set) != set) set.insert(other);
    }
    return set;
  }

  TrialResult result_of(const ChangeSet& wanted) {
    const ChangeSet set = completed(wanted);
    const auto known = known_.find(set);
    return known != known_.end() ? known->second : known_[set] = question_.attempt(set);
  }

  ChangeSet narrowed() {
    ChangeSet likely;
    std::ranges::set_intersection(question_.likely, pool_, std::inserter(likely, likely.end()));
    const bool helps = !likely.empty() && 2 * likely.size() <= pool_.size() &&
                       result_of(likely) == TrialResult::kFails;
    return helps ? completed(likely) : pool_;
  }

  // The fewest of the first candidates that fail beside `required`, given that all of them do.
  // With nothing required, that names the change to blame, so the step before it must be seen to
  // pass. Later, one that says nothing only lacks what it needs in order to build.
  std::optional<std::size_t> shortest_failing(const ChangeList& candidates,
                                              const ChangeSet& required) {
    std::size_t low = 0;
    std::size_t high = candidates.size();
    for (std::size_t count = 1; count < high; ++count) {  // What earlier trials have shown.
      const auto known = known_.find(with_first(required, candidates, count));
      if (known != known_.end() && known->second == TrialResult::kPasses) low = count;
    }
    ChangeSet unknown;
    for (std::size_t in_a_row = 0; high - low > 1;) {
      std::optional<std::size_t> next;
      const auto off_centre = [&](std::size_t at) {
        return std::max(2 * at, low + high) - std::min(2 * at, low + high);
      };
      const auto is_clear =
          [&](std::size_t at) {  // What breaks a build mostly does so for a while.
            const std::size_t reach = (high - low) / 8;
            const auto near = unknown.lower_bound(at - std::min(at, reach));
            return near == unknown.end() || *near > at + reach;
          };
      for (std::size_t at = low + 1; at < high; ++at) {
        if (is_clear(at) && (!next || off_centre(at) < off_centre(*next))) next = at;
      }
      if (!next || in_a_row == kMaxUnknownTrials) {
        for (std::size_t at = low; at < high; ++at) answer_.suspects.insert(candidates[at]);
        return std::nullopt;
      }
      const TrialResult result = result_of(with_first(required, candidates, *next));
      if (result == TrialResult::kUnknown && required.empty()) {
        unknown.insert(*next);
        ++in_a_row;
      } else {
        (result == TrialResult::kFails ? high : low) = *next;
        in_a_row = 0;
      }
    }
    return high;
  }

  // Finds the members of one failing set, from the last to the first.
  std::optional<CulpritGroup> isolate(const ChangeSet& failing) {
    ChangeList candidates(failing.begin(), failing.end());
    ChangeSet required;
    ChangeSet blamed;
    while (!candidates.empty() && result_of(required) != TrialResult::kFails) {
      const std::optional<std::size_t> count = shortest_failing(candidates, required);
      if (!count) return std::nullopt;
      const std::size_t change = candidates[*count - 1];
      candidates.resize(*count - 1);
      if (result_of(with_first(required, candidates, candidates.size())) == TrialResult::kPasses) {
        blamed.insert(change);
      }
      required.insert(change);
    }
    if (!blamed.empty()) return CulpritGroup{blamed, completed(required)};
    answer_.suspects = required;
    return std::nullopt;
  }

  // A change may break what a later one of the batch mends, while a third breaks it for good.
  void acquit() {
    std::vector<CulpritGroup>& groups = answer_.groups;
    for (std::size_t at = 0; at + 1 < groups.size();) {
      ChangeSet rest = all_;
      for (const CulpritGroup& other : groups) {
        if (&other != &groups[at]) rest.erase(*other.blamed.rbegin());
      }
      rest = question_.applying(rest);
      if (std::ranges::includes(rest, groups[at].blamed) &&
          result_of(rest) == TrialResult::kPasses) {
        groups.erase(groups.begin() + static_cast<std::ptrdiff_t>(at));
      } else {
        ++at;
      }
    }
  }

  const CulpritQuestion& question_;
  ChangeSet all_;
  ChangeSet pool_;  // Those that are not yet blamed, and still apply.
  std::map<ChangeSet, TrialResult> known_;
  CulpritAnswer answer_;
};

}  // namespace

CulpritAnswer find_culprits(const CulpritQuestion& question) {
  return CulpritSearch(question).run();
}

}  // namespace regraft::policy
