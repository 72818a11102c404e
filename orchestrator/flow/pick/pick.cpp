#include "flow/pick/pick.hpp"

#include "flow/pick/adapt.hpp"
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
  std::vector<std::tuple<git::Commit, git::ObjectId, std::vector<Adaptation>>> steps;
  for (const CommitId& id : git::in_ancestry_order(repository, sources)) {
    git::Commit source = repository.commit(id);
    git::Merged merged = picker_.apply(source, tree);
    if (!merged.clean()) {
      git::Proposal proposal;
      if (adapting_) {
        proposal = adapt_change(*adapting_, picker_, source, tip, tree);
        if (proposal.is_whole()) {
          tree = proposal.tree;
          std::ranges::copy(proposal.warnings, std::back_inserter(result.warnings));
          std::ranges::copy(proposal.adaptations, std::back_inserter(result.adaptations));
          steps.emplace_back(std::move(source), tree, std::move(proposal.adaptations));
          continue;
        }
      }
      return {.status = BackportStatus::kConflict,
              .conflicting = CommitSummary{id, source.subject()},
              .conflicts = std::move(merged.conflicts),
              .warnings = std::move(proposal.warnings)};
    }
    if (merged.tree == tree) continue;
    for (std::string& warning : picker_.warnings(source, tree, merged)) {
      result.warnings.push_back(std::move(warning));
    }
    tree = merged.tree;
    steps.emplace_back(std::move(source), tree, std::vector<Adaptation>());
  }
  if (steps.empty()) return result;

  for (const auto& [source, picked, adaptations] : steps) {
    tip = writer_.write_pick(source, picked, tip, adaptations);
  }
  result.status = BackportStatus::kPicked;
  result.commit = tip;
  result.tree = tree;
  return result;
}

}  // namespace regraft::flow
