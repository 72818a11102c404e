#include "git/history/cancelled.hpp"

#include <algorithm>
#include <set>

#include "git/history/lineage.hpp"

namespace regraft::git {
namespace {

bool undoes_all(Picker& picker, const Entry& revert, const std::vector<const Entry*>& undone,
                Undoing undoing) {
  Repository& repository = picker.repository();
  Patch inverse;
  for (const Entry* commit : undone) {
    for (const auto& [path, lines] : picker.patch(repository.commit(commit->id)).files) {
      for (const auto& [line, count] : lines) inverse.files[path][line] -= count;
    }
  }
  const Patch made = picker.patch(repository.commit(revert.id));
  if (made.balance() == inverse.balance()) return true;
  return undoing == Undoing::kMostly && likeness(inverse, made) >= kHalfAlike &&
         likeness(made, inverse) >= kHalfAlike && files_left_out(inverse, made).empty();
}

}  // namespace

std::map<const Entry*, const Entry*> find_cancelled(
    Picker& picker, const std::vector<const Entry*>& commits, Undoing undoing,
    const std::function<bool(const Entry&)>& may_cancel) {
  std::set<const Entry*> standing(commits.begin(), commits.end());
  const std::vector<const Entry*> newest_first(standing.rbegin(), standing.rend());
  std::map<const Entry*, const Entry*> cancelled;
  for (const Entry* revert : newest_first) {
    if (!standing.contains(revert)) continue;
    std::vector<const Entry*> undone;
    for (const Entry* commit : revert->undoes) {
      if (standing.contains(commit) && (!may_cancel || may_cancel(*commit)))
        undone.push_back(commit);
    }
    if (undone.empty() || !undoes_all(picker, *revert, undone, undoing)) continue;
    cancelled[revert] = undone.back();
    standing.erase(revert);
    for (const Entry* commit : undone) {
      cancelled[commit] = revert;
      standing.erase(commit);
    }
  }
  return cancelled;
}

}  // namespace regraft::git
