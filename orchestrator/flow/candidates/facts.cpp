#include "flow/candidates/facts.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/text.hpp"
#include "git/merge/line_diff.hpp"
#include "git/prefetch.hpp"

namespace regraft::flow {
namespace {

constexpr std::size_t kMaxFilesCounted = 25;
constexpr std::size_t kMaxFragmentsRead = 3;
constexpr std::size_t kEntryBytesRead = 1000;

UnixTime committed_at(const git::Commit& commit) {
  return git::parse_identity(commit.committer).time;
}

}  // namespace

FactReader::FactReader(Target& target)
    : target_(target), repository_(target.picker().repository()) {}

policy::CommitFacts FactReader::facts_of(const git::Entry& commit) {
  const git::Commit read = repository_.commit(commit.id);
  policy::CommitFacts facts{read.message, git::parse_identity(read.author).email,
                            committed_at(read)};
  std::size_t fragments = 0;
  for (const git::FileChange& change : target_.picker().changes(read)) {
    policy::TouchedFile file{change.path, policy::kind_of_path(change.path),
                             !change.before.exists(),
                             repository_.objects().lookup(target_.tree(), change.path).exists()};
    if (file.kind == policy::PathKind::kFragment && ++fragments <= kMaxFragmentsRead)
      file.entry = entry_added_by(change);
    facts.files.push_back(std::move(file));
  }
  add_series(commit, facts);
  return facts;
}

std::string FactReader::entry_added_by(const git::FileChange& change) {
  if (change.before.exists() && !change.after.exists()) return "";
  const git::Object before = text_of(change.before);
  const git::Object after = text_of(change.after);
  std::string entry;
  for (const git::Hunk& hunk : git::diff_lines(before.bytes, after.bytes)) entry += hunk.after;
  return entry.substr(0, kEntryBytesRead);
}

// The history starts at the fork, so a cause that it does not know is taken to be inherited.
void FactReader::add_causes(const git::Entry& commit, const std::set<const git::Entry*>& held,
                            policy::CommitFacts& facts) {
  for (const git::Link& cause : commit.amends) {
    if (cause.commit->is_merge && !cause.commit->brought.empty()) continue;
    const std::string name(short_id(cause.commit->id));
    if (held.contains(cause.commit) ||
        (cause.commit->on_branch && !cause.commit->undone_on_branch)) {
      facts.amends_held = name + ", which the branch has";
    } else {
      facts.amends_absent = name;
    }
  }
  if (!facts.amends_held.empty()) facts.amends_absent.clear();
  if (!commit.amends.empty()) return;
  for (const git::Mention& cause : git::amends_of(facts.message)) {
    // "Fixes #1" names an issue more often than a pull request.
    const bool names_a_pull = cause.pull.number != 0 && cause.pull.repo.empty() &&
                              !contains(to_lower(cause.evidence), "fix");
    if (cause.commit.empty() && !names_a_pull) continue;
    facts.amends_held =
        (names_a_pull ? fmt::format("#{}", cause.pull.number) : cause.commit.substr(0, 10)) +
        ", which seems to be older than the branch";
  }
}

void FactReader::add_series(const git::Entry& commit, policy::CommitFacts& facts) {
  const git::Entry* merge = commit.merged_by;
  if (merge == nullptr) return;
  git::Commit read = repository_.commit(merge->id);
  facts.landed_at = committed_at(read);
  facts.merge_message = std::move(read.message);
  facts.series = merge->brought.size();
  const auto [fixes, is_new] = fixes_by_merge_.try_emplace(merge);
  if (is_new) {
    for (const git::Entry* part : merge->brought) {
      if (policy::reports_a_fault(repository_.commit(part->id).message))
        fixes->second.push_back(part);
    }
  }
  facts.beside_a_fix =
      std::ranges::any_of(fixes->second, [&](const git::Entry* fix) { return fix != &commit; });
}

void FactReader::prefetch(const std::vector<const git::Entry*>& commits) {
  if (!git::is_partial_clone(repository_)) return;
  std::vector<git::ObjectId> blobs;
  for (const git::Entry* commit : commits) {
    std::vector<git::FileChange> changes = target_.picker().changes(repository_.commit(commit->id));
    changes.resize(std::min(changes.size(), kMaxFilesCounted));
    for (const git::FileChange& change : changes) {
      for (const git::Node& node : {change.before, change.after,
                                    repository_.objects().lookup(target_.tree(), change.path)}) {
        if (git::is_regular(node.mode)) blobs.push_back(node.id);
      }
    }
  }
  git::prefetch(repository_, blobs);
}

policy::LineCounts FactReader::lines_of(const git::Entry& commit,
                                        const policy::CommitFacts& facts) {
  const std::vector<git::FileChange> changes =
      target_.picker().changes(repository_.commit(commit.id));
  std::vector<const policy::TouchedFile*> files = policy::main_files(facts);
  policy::LineCounts counts{.is_partial = files.size() > kMaxFilesCounted};
  files.resize(std::min(files.size(), kMaxFilesCounted));
  for (const policy::TouchedFile* file : files) {
    const git::FileChange& change = changes.at(file - facts.files.data());
    const git::Object before = text_of(change.before);
    const git::Object after = text_of(change.after);
    std::vector<std::string_view> removed;
    for (const git::Hunk& hunk : git::diff_lines(before.bytes, after.bytes)) {
      counts.added += git::count_lines(hunk.after);
      for (const std::string_view line : split_lines(hunk.before)) removed.push_back(line);
    }
    counts.removed += removed.size();
    counts.all_files_held = counts.all_files_held && (file->on_branch || file->is_new);
    if (!file->on_branch || removed.empty()) continue;
    const git::Object ours = text_of(repository_.objects().lookup(target_.tree(), change.path));
    std::unordered_set<std::string_view> unseen(removed.begin(), removed.end());
    for (const std::string_view line : split_lines(ours.bytes)) unseen.erase(line);
    counts.removed_from_held += removed.size();
    for (const std::string_view line : removed)
      counts.removed_and_held += unseen.contains(line) ? 0 : 1;
  }
  return counts;
}

UnixTime FactReader::released_at() {
  const CommitId& tip = target_.branch().commit;
  const Captured tag =
      repository_.try_run({"describe", "--tags", "--abbrev=0", "--first-parent", tip});
  const std::optional<CommitId> tagged =
      tag.ok() ? repository_.find_commit("refs/tags/" + std::string(trim(tag.output)))
               : std::nullopt;
  return committed_at(repository_.commit(tagged.value_or(tip)));
}

// Empty unless it is text, and can be read.
git::Object FactReader::text_of(const git::Node& node) {
  if (git::is_regular(node.mode)) {
    const std::optional<git::Object> file = repository_.objects().find(node.id);
    if (file && git::is_diffable(file->bytes)) return *file;
  }
  return git::make_object("blob", "");
}

}  // namespace regraft::flow
