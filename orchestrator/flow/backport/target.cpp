#include "flow/backport/target.hpp"

#include "flow/clone/clone.hpp"
#include "flow/pick/adapt.hpp"

namespace regraft::flow {
namespace {

std::vector<CommitId> trunk_tips(const git::Branch& trunk, std::vector<CommitId> commits) {
  commits.insert(commits.begin(), trunk.commit);
  return commits;
}

std::vector<git::LoggedCommit> log_of_both(git::Repository& repository, std::vector<CommitId> tips,
                                           const CommitId& branch, Target::Reach reach) {
  tips.push_back(branch);
  std::vector<std::string> revisions(tips.begin(), tips.end());
  if (reach == Target::Reach::kSinceFork) {
    std::optional<CommitId> edge = git::common_ancestor(repository, tips);
    if (!edge) edge = repository.merge_base(tips.front(), branch);  // A commit from elsewhere.
    if (edge) revisions.push_back("^" + *edge + "^@");
  }
  return git::read_log(repository, revisions);
}

}  // namespace

Target::Target(const Clone& clone, store::LazyDatabase& store, git::Picker& picker,
               git::Branch branch, const git::Branch& trunk, const std::vector<CommitId>& commits,
               Reach reach)
    : store_(store),
      clone_(clone),
      picker_(picker),
      branch_(std::move(branch)),
      tree_(clone.repository.commit(branch_.commit).tree),
      has_whole_history_(require_shared_history(clone, trunk, branch_)),
      history_(log_of_both(clone.repository, trunk_tips(trunk, commits), branch_.commit, reach),
               {trunk_tips(trunk, commits), branch_.commit, hosted_names(clone),
                project_wordings(clone)}),
      judge_(history_, picker, trunk.commit, branch_.commit) {
  if (store.find() != nullptr) {
    marks_ = store::load_marks(store.open(), clone.name, branch_.name);
  }
}

git::Proposal Target::adapt(const git::Commit& commit, const git::ObjectId& onto) {
  return adapt_change(clone_, picker_, commit, branch_.commit, onto);
}

const store::StoredMark* Target::mark_of(const git::Entry& commit) const {
  const auto found = marks_.find(commit.id);
  return found == marks_.end() ? nullptr : &found->second;
}

std::vector<store::StoredBackport> Target::backports() const {
  if (store_.find() == nullptr) return {};
  return store::backports_onto(store_.open(), clone_.name, branch_.name);
}

Target::Trial Target::attempt(const git::Entry& commit, const git::ObjectId& onto) {
  const store::StoredMark* mark = mark_of(commit);
  if (mark != nullptr && mark->mark == Mark::kPresent)
    return {{onto}, {Match{MatchKind::kMark, commit.id}}};
  Trial trial{picker_.apply(picker_.repository().commit(commit.id), onto)};
  trial.presence = judge_.judge(commit, onto, trial.merged);
  return trial;
}

bool Target::holds(const git::Entry& commit) {
  if (const auto known = held_.find(&commit); known != held_.end()) return known->second;
  const store::StoredMark* mark = mark_of(commit);
  const auto adds_nothing = [&] {
    const git::Commit source = picker_.repository().commit(commit.id);
    const std::optional<git::Merged> merged = picker_.apply_quickly(source, tree_);
    return merged && merged->tree == tree_ && picker_.base_tree(source) != source.tree;
  };
  return held_[&commit] = (mark != nullptr && mark->mark == Mark::kPresent) ||
                          judge_.copies().find(commit) || adds_nothing();
}

std::optional<Match> Target::guess(const git::Entry& commit) {
  return judge_.copies().guess(commit);
}

}  // namespace regraft::flow
