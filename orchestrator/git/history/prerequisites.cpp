#include "git/history/prerequisites.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "git/history/suspects.hpp"

namespace regraft::git {
namespace {

constexpr std::size_t kMaxPrerequisites = 40;

using EntrySet = std::set<const Entry*>;  // Oldest first.

class PrerequisiteSearch {
 public:
  PrerequisiteSearch(const History& history, Picker& picker, const PrerequisiteQuestion& question)
      : history_(history), picker_(picker), question_(question), finder_(picker, question.onto) {}

  // The smallest set proven so far.
  [[nodiscard]] const EntrySet& best() const { return best_; }

  void run() {
    if (!grow()) return;
    shrink();
    // An older commit alone may do the work of several newer ones.
    for (const Entry* single : considered_) {
      if (best_.size() > 1 && !first_obstacle({single})) best_ = {single};
    }
  }

 private:
  struct Obstacle {
    const Entry* commit;
    ObjectId tree;  // What it does not apply to.
    std::vector<Conflict> conflicts;
  };

  // Adds the likeliest cause of each conflict until there is none.
  bool grow() {
    EntrySet extra;
    while (const std::optional<Obstacle> obstacle = first_obstacle(extra)) {
      const Entry* next = likeliest_cause(*obstacle, extra);
      if (next == nullptr || extra.size() == kMaxPrerequisites) return false;
      extra.insert(next);
    }
    best_ = extra;
    return true;
  }

  void shrink() {
    for (std::size_t before = 0; before != best_.size();) {
      before = best_.size();
      const std::vector<const Entry*> newest_first(best_.rbegin(), best_.rend());
      for (const Entry* commit : newest_first) {
        EntrySet smaller = best_;
        smaller.erase(commit);
        // A commit and its revert can only go together.
        EntrySet without_reverts = smaller;
        for (const Link& revert : commit->reverts) without_reverts.erase(revert.commit);
        if (!first_obstacle(without_reverts)) {
          best_ = without_reverts;
        } else if (smaller != without_reverts && !first_obstacle(smaller)) {
          best_ = smaller;
        }
      }
    }
  }

  std::optional<Obstacle> first_obstacle(EntrySet commits) {
    Repository& repository = picker_.repository();
    commits.insert(question_.sources.begin(), question_.sources.end());
    ObjectId tree = repository.commit(question_.onto).tree;
    for (const Entry* commit : commits) {
      auto known = merges_.find({commit, tree});
      if (known == merges_.end()) {
        Merged merged = picker_.apply(repository.commit(commit->id), tree);
        known = merges_.emplace(std::pair(commit, tree), std::move(merged)).first;
      }
      if (!known->second.clean()) return Obstacle{commit, tree, known->second.conflicts};
      tree = known->second.tree;
    }
    return std::nullopt;
  }

  const Entry* likeliest_cause(const Obstacle& obstacle, const EntrySet& taken) {
    const SuspectFinder::Suspects suspects =
        finder_.find({obstacle.commit->id, obstacle.tree, obstacle.conflicts.front().path});
    for (const auto* list :
         {&suspects.creators, &suspects.same_lines, &suspects.near_lines, &suspects.same_file}) {
      std::vector<const Entry*> usable;
      for (const CommitId& id : *list) {
        const Entry* entry = history_.find(id);
        if (entry == nullptr || taken.contains(entry)) continue;
        if (std::ranges::find(question_.sources, entry) != question_.sources.end()) continue;
        if (!question_.is_present(*entry)) usable.push_back(entry);
        if (!usable.empty() && list != &suspects.same_lines) break;
      }
      considered_.insert(usable.begin(), usable.end());
      if (!usable.empty()) return usable.front();
    }
    return nullptr;
  }

  const History& history_;
  Picker& picker_;
  const PrerequisiteQuestion& question_;
  SuspectFinder finder_;
  EntrySet best_;
  EntrySet considered_;
  std::map<std::pair<const Entry*, ObjectId>, Merged> merges_;
};

}  // namespace

PrerequisiteAnswer find_prerequisites(const History& history, Picker& picker,
                                      const PrerequisiteQuestion& question) {
  PrerequisiteSearch search(history, picker, question);
  const Repository::Budget budget(picker.repository(), question.budget);
  PrerequisiteAnswer answer;
  try {
    search.run();
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::kCancelled || !budget.spent()) throw;
    answer.out_of_time = true;
  }
  answer.commits.assign(search.best().begin(), search.best().end());
  return answer;
}

}  // namespace regraft::git
