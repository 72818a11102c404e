#include "git/history/presence.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "git/history/changed_lines.hpp"
#include "git/history/lineage.hpp"
#include "git/history/loss.hpp"
#include "git/history/rework.hpp"
#include "git/history/standing.hpp"

namespace regraft::git {
namespace {

LineBalance lines_of_file(ObjectStore& objects, const ObjectId& tree, const std::string& path) {
  LineBalance lines;
  const Node node = objects.lookup(tree, path);
  if (!is_regular(node.mode)) return lines;
  const Object file = objects.read(node.id, "blob");
  for (const std::string_view line : split_lines(file.bytes)) ++lines[std::string(line)];
  return lines;
}

std::string describe_copy(const Match& match) {
  if (match.copy == match.source)
    return fmt::format("the branch inherited {}", short_id(match.source));
  return fmt::format("the branch got {} as {}", short_id(match.source), short_id(match.copy));
}

int times_in(const LineBalance& balance, const std::string& line) {
  const auto found = balance.find(line);
  return found == balance.end() ? 0 : found->second;
}

}  // namespace

Presence PresenceJudge::judge(const Entry& source, const ObjectId& onto, const Merged& merged) {
  const std::optional<Match> match = copies_.find(source);
  if (merged.clean() && merged.tree == onto)
    return {match.value_or(Match{MatchKind::kContent, source.id})};
  if (match)
    return merged.clean() ? judge_clean(*match, onto, merged.tree) : judge_conflict(*match, onto);

  Presence presence{.guess = copies_.guess(source)};
  if (presence.guess) {
    presence.warning = fmt::format(
        "{} may already be on the branch as {}: a guess, since only their subjects match",
        short_id(source.id), short_id(presence.guess->copy));
  }
  return presence;
}

// History says that the change is there, yet picking it again changes files.
Presence PresenceJudge::judge_clean(const Match& match, const ObjectId& onto,
                                    const ObjectId& tree) {
  Repository& repository = picker_.repository();
  // One file can need the same edit, between the same lines, in two places.
  if (match.matched_by == MatchKind::kPatchId &&
      plain_subject(repository.commit(match.source).subject()) !=
          plain_subject(repository.commit(match.copy).subject())) {
    return {.warning =
                fmt::format("{} on the branch made the same edits as {}, which still applies",
                            short_id(match.copy), short_id(match.source))};
  }
  const std::string held = describe_copy(match);
  if (would_repeat(match, onto, tree)) {
    return {.match = match,
            .warning = held + "; picking it again would repeat its lines, which --force does"};
  }
  const ObjectId trunk_tree = repository.commit(trunk_).tree;
  const Merged on_trunk = picker_.apply(repository.commit(match.source), trunk_tree);
  const auto balance = [&](const ObjectId& before, const ObjectId& after) {
    return make_patch(repository.objects(), before, after).balance();
  };
  if (on_trunk.clean() && on_trunk.tree != trunk_tree &&
      repository.is_ancestor(match.source, trunk_) &&
      balance(trunk_tree, on_trunk.tree) == balance(onto, tree) &&
      !lacks_replacement(match, onto)) {
    return {.match = match,
            .warning = held + ", and has since replaced it as trunk has; --force picks it again"};
  }
  return {.warning = held + ", but lacks some or all of its lines now, so they are picked"};
}

// A copy that was adapted, or built upon, conflicts with its source. So can one that was undone.
Presence PresenceJudge::judge_conflict(const Match& match, const ObjectId& onto) {
  Repository& repository = picker_.repository();
  const Commit copy = repository.commit(match.copy);
  if (is_whole_in(picker_, change_between(copy.id, picker_.base_tree(copy)), onto) ||
      was_taken_out(copy)) {
    return {.warning = describe_copy(match) + ", but nothing of that commit is left"};
  }
  if (match.copy == match.source) return {match};
  const Patch wanted = picker_.patch(repository.commit(match.source));
  const Patch copied = picker_.patch(copy);
  const std::vector<std::string> left_out = files_left_out(wanted, copied);
  if (!left_out.empty())
    return {.match = match,
            .warning = describe_copy(match) + ", which does not touch " + join(left_out, ", ")};
  if (wanted.balance() == copied.balance() || likeness(wanted, copied) >= kHalfAlike)
    return {match};
  return {.match = match,
          .warning = describe_copy(match) + ", whose diff is quite another: compare them"};
}

// The branch took the change out by itself, and has none of what trunk wrote in its place.
bool PresenceJudge::lacks_replacement(const Match& match, const ObjectId& onto) {
  Repository& repository = picker_.repository();
  if (!was_taken_out(repository.commit(match.copy))) return false;
  const auto remover = find_remover(picker_, repository.commit(match.source), trunk_);
  if (!remover) return false;
  std::vector<FileChange> files = picker_.changes(*remover);
  std::erase_if(files, [](const FileChange& file) { return !file.after.exists(); });
  const ChangedLines lines(repository.objects(), files);
  return lines.adds_any() && lines.are_new_ones_gone(onto);
}

bool PresenceJudge::was_taken_out(const Commit& copy) {
  return find_loss(picker_, copy, {.tip = branch_, .base = trunk_, .trunk = trunk_}) ==
         Loss::kReverted;
}

// Whether the pick, on top of what is left of the copy, makes most of its edits more often than
// the source does.
bool PresenceJudge::would_repeat(const Match& match, const ObjectId& onto, const ObjectId& tree) {
  Repository& repository = picker_.repository();
  ObjectStore& objects = repository.objects();
  const Commit copy = repository.commit(match.copy);
  const LineBalance wanted = picker_.patch(repository.commit(match.source)).balance();
  const LineBalance copied = picker_.patch(copy).balance();
  const Patch picked = make_patch(objects, onto, tree);
  const bool has_words = std::ranges::any_of(
      picked.balance(), [](const auto& line) { return is_telling(line.first); });

  std::size_t edits = 0;
  std::size_t repeated = 0;
  for (const auto& [path, lines] : picked.files) {
    const LineBalance before_copy = lines_of_file(objects, picker_.base_tree(copy), path);
    const LineBalance at_present = lines_of_file(objects, onto, path);
    for (const auto& [line, count] : lines) {
      if (has_words && !is_telling(line)) continue;
      ++edits;
      const int sign = count > 0 ? 1 : -1;
      const int left = std::min(sign * (times_in(at_present, line) - times_in(before_copy, line)),
                                sign * times_in(copied, line));
      if (left > 0 && left + sign * count > sign * times_in(wanted, line)) ++repeated;
    }
  }
  return 2 * repeated > edits;
}

}  // namespace regraft::git
