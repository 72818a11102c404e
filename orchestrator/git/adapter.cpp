#include "git/adapter.hpp"

#include <algorithm>

#include "adapt/difference.hpp"
#include "base/digest.hpp"
#include "base/text.hpp"
#include "git/history/log.hpp"
#include "git/history/message.hpp"
#include "git/merge/conflicts.hpp"
#include "git/merge/line_diff.hpp"
#include "git/merge/neighbours.hpp"
#include "git/merge/renames.hpp"
#include "git/trailers.hpp"
#include "git/tree_diff.hpp"
#include "policy/path_kind.hpp"

namespace regraft::git {
namespace {

void add_signed_lines(adapt::SignedLines& lines, std::string_view before, std::string_view after) {
  if (!is_diffable(before) || !is_diffable(after)) {
    if (before == after) return;
    lines.push_back(
        fmt::format("+(binary, {} bytes, SHA-256 {:.12})", after.size(), sha256_hex(after)));
    return;
  }
  for (const Hunk& hunk : diff_lines(before, after)) {
    for (const std::string_view line : split_lines(hunk.before))
      lines.push_back("-" + std::string(line));
    for (const std::string_view line : split_lines(hunk.after))
      lines.push_back("+" + std::string(line));
  }
}

class Adapter {
 public:
  Adapter(Picker& picker, const Commit& source, const CommitId& branch, const ObjectId& onto,
          ProjectTools& tools)
      : repository_(picker.repository()),
        objects_(repository_.objects()),
        source_(source),
        branch_(branch),
        sides_{picker.base_tree(source), onto, source.tree},
        merge_(picker.apply_with_stages(source, onto)),
        tools_(tools),
        proposal_{merge_.merged.tree} {}

  Proposal propose() {
    for (const Conflict& conflict : merge_.merged.conflicts)
      proposal_.open.push_back(conflict.path);
    for (const Conflict& conflict : ambiguous_renames(objects_, sides_, proposal_.tree)) {
      proposal_.open.push_back(conflict.path);
    }
    std::vector<File> files;
    for (const Conflict& conflict : merge_.merged.conflicts) {
      // One that is listed twice may be the wrong file, however well its lines fit.
      if (std::ranges::count(proposal_.open, conflict.path) > 1) continue;
      if (std::optional<File> file = read_file(conflict)) files.push_back(std::move(*file));
    }
    const Proposal untouched = proposal_;
    settle_all(files);
    if (leaves_out_too_much()) {  // Then all of it stays in sight, for the resolver or a person.
      proposal_ = untouched;
      proposal_.warnings.push_back(
          fmt::format("the branch lacks over half of the code that {} edits, so none is left out",
                      short_id(source_.id)));
      may_leave_out_code_ = false;
      settle_all(files);
    }
    for (const File& file : files) {
      if (!is_open(file.path) || is_generated(file) || !file.is_on_both_sides()) continue;
      accept(file, tools_.resolve(file.path, file.versions(), proposal_), Strategy::kResolver);
    }
    // These go last, since they are made from the others.
    const auto generated =
        std::ranges::count_if(files, [&](const File& file) { return is_generated(file); });
    if (std::ssize(proposal_.open) == generated) {
      for (const File& file : files) {
        if (is_generated(file)) put(file.path, file.stages.ours.mode, file.ours);
      }
      for (const File& file : files) {
        if (!is_generated(file)) continue;
        accept(file, tools_.regenerate(file.path, proposal_), Strategy::kRegenerated);
      }
    }
    const bool is_empty = proposal_.tree == sides_.ours || proposal_.adaptations.empty();
    if (proposal_.is_whole() && is_empty) return give_up();
    return std::move(proposal_);
  }

 private:
  struct File {
    std::string path;
    Stages stages;
    std::string base;
    std::string ours;
    std::string theirs;
    bool is_marked_binary;  // Or is binary. Either way git did not try to merge it.

    [[nodiscard]] adapt::Versions versions() const { return {base, ours, theirs}; }
    [[nodiscard]] bool is_on_both_sides() const {
      return stages.ours.exists() && stages.theirs.exists();
    }
  };

  std::string text_at(const Node& node) {
    return is_regular(node.mode) ? std::string(objects_.read(node.id, "blob").bytes) : "";
  }

  // Nothing where the conflict is over a name, a type or a submodule.
  std::optional<File> read_file(const Conflict& conflict) {
    const auto found = merge_.stages.find(conflict.path);
    if (found == merge_.stages.end() ||
        (conflict.kind != "content" && conflict.kind != "modify/delete" &&
         conflict.kind != "add/add")) {
      return std::nullopt;
    }
    const Stages& stages = found->second;
    for (const Node& node : {stages.base, stages.ours, stages.theirs}) {
      if (node.exists() && !is_regular(node.mode)) return std::nullopt;
    }
    return File{conflict.path,          stages,
                text_at(stages.base),   text_at(stages.ours),
                text_at(stages.theirs), conflict.detail == kBinaryConflict};
  }

  bool is_generated(const File& file) {
    return file.is_on_both_sides() && tools_.is_generated(file.path);
  }
  [[nodiscard]] bool is_open(const std::string& path) const {
    return std::ranges::count(proposal_.open, path) != 0;
  }

  adapt::Surroundings surroundings_of(const File& file) {
    if (!fork_) fork_ = repository_.merge_base(source_.id, branch_).value_or(CommitId());
    adapt::Surroundings around{
        fork_->empty() ? "" : repository_.read_file(*fork_, file.path).value_or("")};
    if (!file.stages.theirs.exists()) return around;
    around.neighbours = neighbours_of(repository_, sides_, proposal_.tree, file.path);
    around.is_known = true;
    for (adapt::Neighbour& neighbour : around.neighbours) {
      neighbour.is_open = is_open(neighbour.path);
    }
    return around;
  }

  void settle_all(const std::vector<File>& files) {
    for (const File& file : files) {
      repository_.check_time();
      if (!is_generated(file)) settle(file);
    }
  }

  [[nodiscard]] static bool leaves_out_code(const File& file, const adapt::Settled& settled) {
    return settled.leaves_out() && policy::is_code(file.path);
  }

  void settle(const File& file) {
    if (!file.stages.base.exists() || !is_diffable(file.base) || !is_diffable(file.ours) ||
        !is_diffable(file.theirs)) {
      return;
    }
    if (!file.stages.theirs.exists()) {
      if (!adapt::may_delete(file.versions(), surroundings_of(file))) return;
      put(file.path, Mode::kAbsent, "");
      return record(file, {.strategies = {Strategy::kDeletedFile}});
    }
    if (!file.stages.ours.exists()) {
      const adapt::Settled settled =
          adapt::settle_absent_file(file.versions(), surroundings_of(file));
      if (settled.open_hunks != 0) return;
      if (!may_leave_out_code_ && leaves_out_code(file, settled)) return;
      put(file.path, Mode::kAbsent, "");
      return record(file, settled);
    }
    const Node merged = objects_.lookup(proposal_.tree, file.path);
    const bool is_unmerged = file.is_marked_binary;
    const std::string marked =
        is_unmerged ? merge_as_text(repository_, file.versions(), merge_.labels) : text_at(merged);
    const std::vector<adapt::Piece> pieces = parse_pieces(marked, merge_.labels);
    if (pieces.size() < (is_unmerged ? 1U : 2U)) return;
    adapt::Settled settled = adapt::settle_file(file.versions(), pieces, {});
    if (settled.open_hunks != 0) {
      adapt::Settled further = adapt::settle_file(file.versions(), pieces, surroundings_of(file));
      if (may_leave_out_code_ || !leaves_out_code(file, further)) settled = std::move(further);
    }
    if (is_unmerged && settled.open_hunks != 0) return;
    if (is_unmerged) settled.strategies.insert(Strategy::kMergedAsText);
    put(file.path, merged.mode, settled.text);
    record(file, settled);
  }

  void accept(const File& file, const std::optional<std::string>& text, Strategy strategy) {
    if (!text) return;
    if (count_conflict_markers(*text) >
        std::max(count_conflict_markers(file.ours), count_conflict_markers(file.theirs))) {
      proposal_.warnings.push_back(
          fmt::format("the project's command left conflict markers in {}", file.path));
      return;
    }
    // A file that git would not merge starts as the branch's, with no markers to give that away.
    if (strategy == Strategy::kResolver &&
        *text == text_at(objects_.lookup(proposal_.tree, file.path))) {
      proposal_.warnings.push_back(fmt::format("the resolver left {} as it was", file.path));
      return;
    }
    const auto partial = std::ranges::find(proposal_.adaptations, file.path, &Adaptation::path);
    if (partial != proposal_.adaptations.end()) proposal_.adaptations.erase(partial);
    put(file.path, objects_.lookup(merge_.merged.tree, file.path).mode, *text);
    record(file, {.text = *text, .strategies = {strategy}});
  }

  void put(const std::string& path, Mode mode, const std::string& text) {
    const Node node = mode == Mode::kAbsent ? Node{} : Node{mode, objects_.add("blob", text)};
    proposal_.tree = with_node(objects_, proposal_.tree, path, node);
  }

  void record(const File& file, const adapt::Settled& settled) {
    if (settled.strategies.empty()) return;
    Adaptation adaptation{source_.id, file.path, settled.strategies};
    adapt::SignedLines made;
    for (const auto& [path, text] : settled.neighbours) {
      const Node node = objects_.lookup(proposal_.tree, path);
      add_signed_lines(made, text_at(node), text);
      put(path, node.mode, text);
      adaptation.moved_to.push_back(path);
    }
    adaptation.is_partial = settled.open_hunks != 0;
    if (!adaptation.is_partial) {
      adapt::SignedLines wanted;
      add_signed_lines(wanted, file.base, file.theirs);
      add_signed_lines(made, file.ours, settled.text);
      adaptation.difference = adapt::difference_of(wanted, made);
      std::erase(proposal_.open, file.path);
    }
    if (leaves_out_code(file, settled)) code_left_out_ += adaptation.lines_left_out();
    proposal_.adaptations.push_back(std::move(adaptation));
  }

  // Code can move further than we look, and change on the way. So half of it must be left.
  bool leaves_out_too_much() {
    if (code_left_out_ == 0) return false;
    const Patch patch = make_patch(objects_, sides_.base, sides_.theirs);
    std::size_t code = 0;
    for (const auto& [path, lines] : patch.files) {
      if (!policy::is_code(path)) continue;
      for (const auto& [line, count] : lines) code += static_cast<std::size_t>(std::abs(count));
    }
    return 2 * code_left_out_ > code;
  }

  Proposal give_up() {
    Proposal none{merge_.merged.tree};
    for (const Conflict& conflict : merge_.merged.conflicts) none.open.push_back(conflict.path);
    none.open.resize(std::max<std::size_t>(none.open.size(), 1));
    none.warnings.push_back(fmt::format("{} is not adapted, since too little of it would be left",
                                        short_id(source_.id)));
    return none;
  }

  Repository& repository_;
  ObjectStore& objects_;
  const Commit& source_;
  const CommitId& branch_;
  MergeSides sides_;
  StagedMerge merge_;
  ProjectTools& tools_;
  Proposal proposal_;
  std::optional<CommitId> fork_;   // Empty where they share no history.
  std::size_t code_left_out_ = 0;  // In lines.
  bool may_leave_out_code_ = true;
};

}  // namespace

Proposal propose(Picker& picker, const Commit& source, const CommitId& branch, const ObjectId& onto,
                 ProjectTools& tools) {
  return Adapter(picker, source, branch, onto, tools).propose();
}

std::vector<CommitId> adapted_sources(Repository& repository, const CommitId& base,
                                      const CommitId& head) {
  std::vector<CommitId> sources;
  for (const LoggedCommit& commit : read_log(repository, {head, "^" + base})) {
    const std::vector<std::string> origins = origins_of(commit.message);
    if (!origins.empty() && says_adapted(commit.message, origins.back())) {
      sources.emplace_back(origins.back());
    }
  }
  return sources;
}

void start_from(Repository& repository, const Path& folder, const Proposal& proposal) {
  const auto take = [&](const std::string& path) {
    Args args = {"--literal-pathspecs", "restore", "--worktree", "--source", proposal.tree};
    if (!repository.objects().lookup(proposal.tree, path).exists()) {
      args = {"--literal-pathspecs", "rm", "--quiet", "--force", "--ignore-unmatch"};
    } else if (std::ranges::count(proposal.open, path) == 0) {
      args.emplace_back("--staged");
    }
    args.insert(args.end(), {"--", path});
    repository.run(args, {.directory = folder, .may_prompt = true});
  };
  for (const Adaptation& adaptation : proposal.adaptations) {
    repository.objects().keep(proposal.tree);
    take(adaptation.path);
    std::ranges::for_each(adaptation.moved_to, take);
  }
}

}  // namespace regraft::git
