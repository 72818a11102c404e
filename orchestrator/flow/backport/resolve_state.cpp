#include "flow/backport/resolve_state.hpp"

#include <nlohmann/json.hpp>

#include "base/json.hpp"
#include "base/text.hpp"

namespace regraft::flow {
namespace {

constexpr std::size_t kMaxResolveStateBytes = std::size_t{16} << 20U;
constexpr std::string_view kStateSuffix = ".json";

Path resolve_root(git::Repository& repository) {
  return repository.common_dir() / "regraft/resolve";
}

Path state_file_of(Path work_tree) { return work_tree += kStateSuffix; }

ResolveState load_resolve_state(const Path& work_tree) {
  const Path file = state_file_of(work_tree);
  const Json saved = parse_json(read_file(file, kMaxResolveStateBytes), file.string());
  try {
    ResolveState state{work_tree};
    state.named.change = {saved.at("key"), saved.at("title"), saved.at("pull_request"),
                          saved.at("pull_request_repo")};
    saved.at("commits").get_to(state.named.commits);
    state.named.trunk = {saved.at("trunk"), saved.at("trunk_commit")};
    state.named.targets.push_back({saved.at("onto"), saved.at("onto_commit")});
    state.request.force = saved.at("force");
    state.request.with_prerequisites = saved.at("with_prerequisites");
    state.request.with_follow_ups = saved.at("with_follow_ups");
    state.request.with_resolutions = saved.at("with_resolutions");
    state.request.sign_off = saved.at("sign_off");
    saved.at("source").get_to(state.source);
    saved.at("parent").get_to(state.parent);
    saved.at("resolved").get_to(state.decisions.resolved);
    // A file of an earlier release has none of these.
    state.request.targets = {saved.value("onto_as_named", state.named.targets.front().name)};
    state.request.adapt = saved.value("adapt", false);
    state.request.trunk = saved.value("trunk_as_named", "");
    state.request.batch = batch_name(state.named.change.key);
    state.decisions.all_afresh = state.request.batch.empty();
    state.decisions.afresh = saved.value("afresh", std::set<CommitId>());
    state.decisions.skipped = saved.value("skipped", std::set<CommitId>());
    return state;
  } catch (const Json::exception& error) {
    throw input_error("{} is damaged, so remove it: {}", file.string(), error.what());
  }
}

}  // namespace

Path resolve_folder(git::Repository& repository, const std::string& onto) {
  // No branch has a tilde in its name, so two never share a folder.
  return resolve_root(repository) / replace_all(git::as_ref_name(onto), "/", "~");
}

bool has_resolve_state(const Path& work_tree) {
  return std::filesystem::is_regular_file(state_file_of(work_tree));
}

void save_resolve_state(const ResolveState& state) {
  const NamedChange& named = state.named;
  const Json saved = {{"key", named.change.key},
                      {"title", named.change.title},
                      {"pull_request", named.change.pull_request},
                      {"pull_request_repo", named.change.pull_request_repo},
                      {"commits", named.commits},
                      {"trunk", named.trunk.name},
                      {"trunk_commit", named.trunk.commit},
                      {"onto", named.targets.front().name},
                      {"onto_commit", named.targets.front().commit},
                      {"force", state.request.force},
                      {"with_prerequisites", state.request.with_prerequisites},
                      {"with_follow_ups", state.request.with_follow_ups},
                      {"with_resolutions", state.request.with_resolutions},
                      {"adapt", state.request.adapt},
                      {"sign_off", state.request.sign_off},
                      {"source", state.source},
                      {"parent", state.parent},
                      {"onto_as_named", state.request.targets.front()},
                      {"trunk_as_named", state.request.trunk},
                      {"afresh", state.decisions.afresh},
                      {"skipped", state.decisions.skipped},
                      {"resolved", state.decisions.resolved}};
  write_file(state_file_of(state.work_tree), dump_json(saved) + "\n");
}

void remove_resolve_state(const Path& work_tree) {
  std::filesystem::remove(state_file_of(work_tree));
}

ResolveState find_resolve_state(git::Repository& repository, const std::string& onto) {
  if (!onto.empty()) {
    const std::optional<git::Branch> branch = git::find_branch(repository, onto);
    const Path folder = resolve_folder(repository, branch ? branch->name : onto);
    if (!has_resolve_state(folder)) throw input_error("no conflict is being resolved for {}", onto);
    return load_resolve_state(folder);
  }
  std::vector<ResolveState> states;
  std::vector<std::string> targets;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(resolve_root(repository), absent)) {
    if (entry.path().extension() != kStateSuffix || !entry.is_regular_file()) continue;
    states.push_back(load_resolve_state(Path(entry.path()).replace_extension()));
    if (states.back().work_tree == repository.work_tree()) return states.back();
    targets.push_back(states.back().named.targets.front().name);
  }
  if (states.size() == 1) return states.front();
  if (states.empty()) throw input_error("no conflict is being resolved: start with --resolve");
  throw input_error("conflicts are being resolved for {}: choose one with --onto",
                    join(targets, ", "));
}

}  // namespace regraft::flow
