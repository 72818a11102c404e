#include "git/history/rework.hpp"

#include "git/history/edits.hpp"
#include "git/history/standing.hpp"
#include "git/merge/text_merge.hpp"

namespace regraft::git {
namespace {

Node resolve_for_theirs(ObjectStore& objects, const Stages& stages) {
  const Object base = text_at_node(objects, stages.base);
  const Object ours = text_at_node(objects, stages.ours);
  const Object theirs = text_at_node(objects, stages.theirs);
  for (const Object* text : {&base, &ours, &theirs}) {
    if (text->bytes.empty() || !is_diffable(text->bytes)) return stages.theirs;
  }
  return {stages.theirs.mode,
          objects.add("blob", merge_text_for_theirs(base.bytes, ours.bytes, theirs.bytes))};
}

// Like `git revert -X theirs`: what was since written over the commit's lines goes with them.
ObjectId revert_by_force(Picker& picker, const Commit& commit, const ObjectId& tree) {
  ObjectStore& objects = picker.repository().objects();
  const Commit revert = change_between(commit.id, picker.base_tree(commit));
  if (const auto merged = picker.apply_quickly(revert, tree); merged && merged->clean()) {
    return merged->tree;
  }
  const StagedMerge merge = picker.apply_with_stages(revert, tree);
  ObjectId reverted = merge.merged.tree;
  for (const auto& [path, stages] : merge.stages) {
    reverted = with_node(objects, reverted, path, resolve_for_theirs(objects, stages));
  }
  return reverted;
}

}  // namespace

std::optional<Commit> find_remover(Picker& picker, const Commit& change, const CommitId& tip) {
  Repository& repository = picker.repository();
  if (!is_undone_in(picker, change, repository.commit(tip).tree)) return std::nullopt;
  std::vector<std::string> paths;
  for (const FileChange& file : picker.changes(change)) paths.push_back(file.path);
  for (const CommitId& id :
       repository.rev_list({"--ancestry-path", "--full-history", "--topo-order", "--reverse"},
                           {tip, "^" + change.id}, paths)) {
    Commit commit = repository.commit(id);
    if (is_undone_in(picker, change, commit.tree)) return commit;
  }
  return std::nullopt;
}

std::optional<Commit> as_reworked(Picker& picker, const Commit& pick, const CommitId& tip) {
  Repository& repository = picker.repository();
  const ObjectId with = repository.commit(tip).tree;
  ObjectId without = with;
  // What that commit wrote elsewhere has taken the pick's place.
  if (const std::optional<Commit> remover = find_remover(picker, pick, tip)) {
    without = revert_by_force(picker, *remover, without);
  }
  without = revert_by_force(picker, pick, without);
  if (without == with) return std::nullopt;
  ObjectStore& objects = repository.objects();
  return repository.commit(stand_in(objects, with, {stand_in(objects, without, pick.parents)}));
}

}  // namespace regraft::git
