#include "git/history/needless.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "git/history/edits.hpp"
#include "git/history/lineage.hpp"
#include "git/history/suspects.hpp"
#include "policy/path_kind.hpp"

namespace regraft::git {
namespace {

class NeedJudge {
 public:
  NeedJudge(const History& history, Picker& picker, const NeedQuestion& question)
      : history_(history),
        picker_(picker),
        repository_(picker.repository()),
        question_(question),
        tree_(repository_.commit(question.branch).tree),
        suspects_(picker, question.branch) {}

  std::string judge() {
    std::string first;
    for (const Entry* source : question_.sources) {
      if (blames_the_branch(*source)) return "";
      std::string reason = by_message(*source);
      if (reason.empty() && question_.conflicts) reason = by_files(*source);
      if (reason.empty()) return "";
      if (first.empty()) first = std::move(reason);
    }
    return first;
  }

 private:
  [[nodiscard]] bool is_lacking(const Entry& commit) const {
    return std::ranges::count(question_.sources, &commit) == 0 &&
           !question_.may_be_present(commit) &&
           std::ranges::none_of(commit.brought,
                                [&](const Entry* part) { return question_.may_be_present(*part); });
  }

  // The branch may have a change as it first landed, and lack its reland.
  [[nodiscard]] bool lacks_every_landing(const Entry& commit) const {
    const auto is_held_original = [&](const Entry& earlier) {
      return std::ranges::count(earlier.relands, &commit, &Link::commit) > 0 &&
             !is_lacking(earlier);
    };
    return is_lacking(commit) && is_lacking(*place_in_chain(commit).change) &&
           std::ranges::none_of(history_.entries(), is_held_original);
  }

  // The history may start at the fork, so a cause that it lacks may be an inherited one.
  // What completes a fix that the branch needs is needed too. A merge's commits speak for it.
  bool blames_the_branch(const Entry& source) {
    if (!asked_.insert(&source).second) return false;
    const auto is_held = [&](const Link& cause) {
      return !lacks_every_landing(*cause.commit) || blames_the_branch(*cause.commit);
    };
    const auto is_older = [&](const Mention& cause) {
      if (cause.commit.empty()) {
        const bool may_be_an_issue = contains(to_lower(cause.evidence), "fixes");
        return cause.pull.number != 0 && !may_be_an_issue &&
               history_.with_number(cause.pull.number).empty();
      }
      if (history_.find(cause.commit) != nullptr) return false;
      const std::optional<CommitId> commit = repository_.find_commit(cause.commit);
      return commit && repository_.is_ancestor(*commit, question_.branch);
    };
    return std::ranges::any_of(source.amends, is_held) ||
           std::ranges::any_of(source.brought,
                               [&](const Entry* part) { return blames_the_branch(*part); }) ||
           std::ranges::any_of(amends_of(repository_.commit(source.id).message), is_older);
  }

  // A reland names its first landing or the revert, but it is the change itself.
  static bool is_reland(const Entry& source) {
    return (!source.undoes.empty() && !place_in_chain(source).undoes) ||
           std::ranges::any_of(source.amends, [&](const Link& cause) {
             return std::ranges::count(cause.commit->relands, &source, &Link::commit) > 0;
           });
  }

  [[nodiscard]] std::string by_message(const Entry& source) const {
    if (is_reland(source)) return "";
    if (!source.amends.empty()) {
      const Link& cause = source.amends.back();
      return fmt::format("{} amends {} ({}), which the branch lacks. It says: {}",
                         short_id(source.id), short_id(cause.commit->id), cause.commit->subject,
                         cause.evidence);
    }
    const auto lacks = [&](const Entry* undone) {
      return !undone->on_branch && lacks_every_landing(*undone);
    };
    if (source.undoes.empty() || !std::ranges::all_of(source.undoes, lacks)) return "";
    const Entry& undone = *source.undoes.back();
    return fmt::format("{} reverts {} ({}), which the branch lacks.", short_id(source.id),
                       short_id(undone.id), undone.subject);
  }

  std::string by_files(const Entry& source) {
    const Commit commit = repository_.commit(source.id);
    const Entry* author = nullptr;
    std::string path;
    for (const FileChange& change : picker_.changes(commit)) {
      if (!change.before.exists() || !policy::is_code(change.path)) continue;
      author = author_of_absent_code(source, change);
      if (author == nullptr) return "";
      path = change.path;
    }
    if (author == nullptr) return "";
    return fmt::format(
        "{} only edits code that the branch never had. In {}, that came with {} ({}).",
        short_id(source.id), path, short_id(author->id), author->subject);
  }

  // Null unless every edit lies within lines that trunk has written since the fork.
  const Entry* author_of_absent_code(const Entry& source, const FileChange& change) {
    const std::optional<std::set<std::string>> edited = absent_lines(change);
    if (!edited) return nullptr;
    const SuspectFinder::Suspects found = suspects_.find({source.id, tree_, change.path});
    const bool has_file = repository_.objects().lookup(tree_, change.path).exists();
    const std::vector<CommitId>& editors = has_file ? found.same_lines : found.creators;
    const Entry* author = editors.empty() ? nullptr : history_.find(editors.back());
    if (author == nullptr || !lacks_every_landing(*author)) return nullptr;

    const Patch written = picker_.patch(repository_.commit(author->id));
    const auto own = written.files.find(change.path);
    if (own == written.files.end()) return nullptr;
    const LineBalance overall = written.balance();
    std::size_t added = 0;
    std::size_t moved = 0;
    for (const auto& [line, count] : own->second) {
      if (count < 0 || !is_telling(line)) continue;
      ++added;
      const auto net = overall.find(line);
      if (net != overall.end() && net->second > 0) continue;
      if (edited->contains(line)) return nullptr;
      ++moved;
    }
    return 2 * moved < added ? author : nullptr;
  }

  // The lines that the change replaces, unless one of its edits is at a place that the branch has.
  std::optional<std::set<std::string>> absent_lines(const FileChange& change) {
    ObjectStore& objects = repository_.objects();
    const Object ours = text_at_node(objects, objects.lookup(tree_, change.path));
    const Object before = text_at_node(objects, change.before);
    const Object after = text_at_node(objects, change.after);
    const std::vector<SpanEdit> since_fork = span_edits(ours.bytes, before.bytes);
    std::set<std::string> lines;
    for (const SpanEdit& edit : span_edits(before.bytes, after.bytes)) {
      const Span at = edit.before;
      const std::size_t margin = at.begin == at.end && !ours.bytes.empty() ? 1 : 0;
      const auto encloses = [&](const SpanEdit& written) {
        return written.before.begin == written.before.end &&
               written.after.begin + margin <= at.begin && at.end + margin <= written.after.end;
      };
      if (std::ranges::none_of(since_fork, encloses)) return std::nullopt;
      for (const std::string_view line :
           split_lines(before.bytes.substr(at.begin, at.end - at.begin))) {
        if (is_telling(line)) lines.emplace(line);
      }
    }
    const auto is_elsewhere = [&](const std::string& line) {
      return contains(ours.bytes, trim(line));
    };
    if (!lines.empty() && std::ranges::all_of(lines, is_elsewhere)) return std::nullopt;
    return lines;
  }

  const History& history_;
  Picker& picker_;
  Repository& repository_;
  const NeedQuestion& question_;
  ObjectId tree_;
  SuspectFinder suspects_;
  std::set<const Entry*> asked_;  // Whether they blame the branch. One that does ends the search.
};

}  // namespace

std::string why_needless(const History& history, Picker& picker, const NeedQuestion& question) {
  return NeedJudge(history, picker, question).judge();
}

}  // namespace regraft::git
