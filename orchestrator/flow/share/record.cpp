#include "flow/share/record.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/json.hpp"
#include "base/text.hpp"
#include "forge/replies.hpp"
#include "git/branches.hpp"
#include "git/commit_writer.hpp"
#include "git/object_store.hpp"

namespace regraft::flow {
namespace {

constexpr const char* kSharedFile = "decisions.jsonl";
constexpr std::string_view kSharedFormat = R"({"format":1})";

std::string decision_line(const DecisionKey& key, const SharedDecision& decision) {
  Json line = {
      {"onto", key.onto}, {"commit", key.commit}, {"by", decision.by}, {"at", decision.at}};
  line.update(key.is_resolution ? Json{{"resolution", decision.resolution}}
                                : Json{{"mark", name_of(decision.mark)}, {"note", decision.note}});
  return dump_json(line) + "\n";
}

}  // namespace

SharedDecisions read_shared(git::Repository& repository, const CommitId& commit) {
  SharedDecisions decisions;
  if (commit.empty()) return decisions;
  const std::string source = fmt::format("{} of {}", kSharedFile, kSharedRef);
  const std::string text = repository.read_file(commit, kSharedFile).value_or("");
  const std::vector<std::string_view> lines = split_lines(text);
  if (lines.empty() || lines.front() != kSharedFormat) {
    throw input_error("{} is absent, damaged, or from a newer version of Regraft", source);
  }
  for (std::size_t index = 1; index < lines.size(); ++index) {
    const Json line = parse_json(lines[index], source);
    const std::string mark = forge::text_at(line, "mark");
    const SharedDecision decision{mark == name_of(Mark::kWontFix) ? Mark::kWontFix : Mark::kPresent,
                                  forge::text_at(line, "note"),
                                  forge::commit_at(line, "resolution"), forge::text_at(line, "by"),
                                  forge::integer_at(line, "at")};
    const DecisionKey key{!decision.resolution.empty(), forge::text_at(line, "onto"),
                          forge::commit_at(line, "commit")};
    const bool is_sound = key.is_resolution ? mark.empty() && git::as_ref_name(key.onto) == key.onto
                                            : mark == name_of(decision.mark);
    if (!is_sound || key.onto.empty() || key.commit.empty()) {
      throw input_error("line {} of {} is neither a mark nor a resolution", index + 1, source);
    }
    decisions[key] = decision;
  }
  return decisions;
}

CommitId write_shared(git::Repository& repository, const CommitId& parent,
                      SharedDecisions decisions, const Exchange& exchange) {
  git::Commit commit;
  const auto add_parent = [&](const CommitId& id) {
    if (!id.empty() && std::ranges::count(commit.parents, id) == 0) commit.parents.push_back(id);
  };
  add_parent(parent);
  for (const auto& [key, decision] : exchange.sent) {
    decisions.erase(key);
    if (!decision) continue;
    decisions[key] = *decision;
    add_parent(decision->resolution);
  }
  commit.message = fmt::format("Share {}\n\n", count_of(exchange.sent.size(), "decision"));
  for (const Disagreement& both : exchange.disagreements) {
    if (!both.overruled) continue;
    commit.message += "Overruled: " + decision_line(both.key, *both.overruled);
    add_parent(both.overruled->resolution);
  }
  std::string text = fmt::format("{}\n", kSharedFormat);
  for (const auto& [key, decision] : decisions) text += decision_line(key, decision);

  git::ObjectStore& objects = repository.objects();
  const git::Node file{git::Mode::kFile, objects.add("blob", std::move(text))};
  commit.tree = objects.add("tree", git::Tree().with({{kSharedFile, {}, file}}));
  commit.author = fmt::format("{} {} +0000", git::committer_name(repository), now());
  commit.committer = commit.author;
  CommitId id(objects.add("commit", git::format_commit(commit)));
  objects.keep(id);
  return id;
}

}  // namespace regraft::flow
