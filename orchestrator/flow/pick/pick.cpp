#include "flow/pick/pick.hpp"

#include "git/range.hpp"

namespace regraft::flow {

Pick PickSession::pick(const std::vector<std::string>& revisions, const std::string& onto) {
  git::Repository& repository = picker_.repository();
  std::vector<CommitId> sources;
  for (const std::string& revision : revisions) {
    for (CommitId& id : git::commits_named(repository, revision)) sources.push_back(std::move(id));
  }
  CommitId tip = repository.resolve(onto);
  git::ObjectId tree = repository.commit(tip).tree;

  Pick result;
  std::vector<std::pair<git::Commit, git::ObjectId>> steps;
  for (const CommitId& id : git::in_ancestry_order(repository, sources)) {
    git::Commit source = repository.commit(id);
    git::Merged merged = picker_.apply(source, tree);
    if (!merged.clean()) {
      return {.status = BackportStatus::kConflict,
              .conflicting = CommitSummary{id, source.subject()},
              .conflicts = std::move(merged.conflicts)};
    }
    if (merged.tree == tree) continue;
    for (std::string& warning : picker_.warnings(source, tree, merged)) {
      result.warnings.push_back(std::move(warning));
    }
    tree = merged.tree;
    steps.emplace_back(std::move(source), tree);
  }
  if (steps.empty()) return result;

  for (const auto& [source, picked] : steps) tip = writer_.write_pick(source, picked, tip);
  result.status = BackportStatus::kPicked;
  result.commit = tip;
  result.tree = tree;
  return result;
}

}  // namespace regraft::flow
