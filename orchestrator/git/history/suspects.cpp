#include "git/history/suspects.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "git/merge/line_diff.hpp"
#include "git/prefetch.hpp"

namespace regraft::git {
namespace {

constexpr std::size_t kMaxSuspectFiles = 20;

// The conflict names a file as the branch does. Where the commit knows no such path, it is one of
// those that the branch lacks, and likeliest one of the same name.
std::vector<FileChange> changes_at(Picker& picker, const Commit& commit, const ConflictSite& site) {
  ObjectStore& objects = picker.repository().objects();
  std::vector<FileChange> changes = picker.changes(commit);
  const auto named = std::ranges::find(changes, site.path, &FileChange::path);
  if (named != changes.end()) return {*named};
  std::erase_if(changes, [&](const FileChange& change) {
    return objects.lookup(site.tree, change.path).exists();
  });
  std::ranges::stable_partition(changes, [&](const FileChange& change) {
    return file_name(change.path) == file_name(site.path);
  });
  changes.resize(std::min(changes.size(), kMaxSuspectFiles));
  return changes;
}

// The outermost folder of the path that the tree lacks, or else the path.
std::string first_absent(ObjectStore& objects, const ObjectId& tree, const std::string& path) {
  for (std::size_t end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
    if (!objects.lookup(tree, path.substr(0, end)).is_folder()) return path.substr(0, end);
  }
  return path;
}

ObjectId text_id(const Node& node) { return is_regular(node.mode) ? node.id : ObjectId(); }

}  // namespace

SuspectFinder::Suspects SuspectFinder::find(const ConflictSite& site) {
  ObjectStore& objects = picker_.repository().objects();
  const Commit commit = picker_.repository().commit(site.commit);
  Suspects suspects;
  if (commit.parents.empty()) return suspects;
  std::vector<std::string> paths;
  for (const FileChange& change : changes_at(picker_, commit, site)) {
    paths.push_back(change.path);
    if (!objects.lookup(site.tree, change.path).exists()) {
      add_creator(
          suspects, commit,
          change.before.exists() ? change.path : first_absent(objects, site.tree, change.path));
    }
    add_line_editors(suspects, versions_before(commit, change.path), change,
                     objects.lookup(site.tree, site.path));
  }
  if (std::ranges::find(paths, site.path) == paths.end()) paths.push_back(site.path);
  for (const std::string& path : paths) {
    for (Version& version : versions_before(commit, path)) {
      suspects.same_file.push_back(std::move(version.commit));
    }
  }
  return suspects;
}

void SuspectFinder::add_creator(Suspects& suspects, const Commit& commit, const std::string& path) {
  const std::vector<CommitId> editors = picker_.repository().rev_list(
      {"--no-merges", "--topo-order"}, {commit.parents.front(), "^" + branch_}, {path});
  if (!editors.empty()) suspects.creators.push_back(editors.back());
}

void SuspectFinder::add_line_editors(Suspects& suspects, const std::vector<Version>& versions,
                                     const FileChange& change, const Node& ours) {
  const ObjectId base = text_id(change.before);
  if (base.empty()) return;
  const Object text = picker_.repository().objects().read(base, "blob");
  std::vector<Span> same;
  std::vector<Span> near;
  for (const SpanEdit& edit : edits(base, text_id(change.after))) {
    const std::string_view context = with_context(
        text.bytes, text.bytes.substr(edit.before.begin, edit.before.end - edit.before.begin),
        kContextLines);
    const Span around = span_of(text.bytes, context);
    if (touches(edits(text_id(ours), base), {edit.before})) same.push_back(edit.before);
    if (touches(edits(text_id(ours), base), {around})) near.push_back(around);
  }
  add_editors(suspects.same_lines, versions, base, same);
  add_editors(suspects.near_lines, versions, base, near);
}

// Carries the spans of `text` back through the versions.
void SuspectFinder::add_editors(std::vector<CommitId>& editors,
                                const std::vector<Version>& versions, const ObjectId& text,
                                const std::vector<Span>& spans) {
  if (spans.empty()) return;
  ObjectId reached = text;
  std::vector<Span> traced = spans;
  for (const Version& version : versions) {
    // Across a merge, a version does not lead to the one listed before it.
    if (version.after != reached) traced = trace_back(edits(version.after, text), spans);
    const std::vector<SpanEdit>& made = edits(version.before, version.after);
    if (touches(made, traced)) editors.push_back(version.commit);
    traced = trace_back(made, traced);
    reached = version.before;
  }
}

const std::vector<SpanEdit>& SuspectFinder::edits(const ObjectId& before, const ObjectId& after) {
  if (const auto known = edits_.find({before, after}); known != edits_.end()) return known->second;
  Repository& repository = picker_.repository();
  repository.check_time();
  const auto read = [&](const ObjectId& id) {
    return id.empty() ? make_object("blob", "") : repository.objects().read(id, "blob");
  };
  return edits_[{before, after}] = span_edits(read(before).bytes, read(after).bytes);
}

// Renames are followed.
std::vector<SuspectFinder::Version> SuspectFinder::versions_before(const Commit& commit,
                                                                   const std::string& path) {
  std::vector<Version>& versions = versions_[path];
  if (std::ranges::find(versions, commit.id, &Version::commit) == versions.end()) {
    // What a merge brought is part of its change, and does not come before it.
    const CommitId& newest = commit.parents.size() > 1 ? commit.parents.front() : commit.id;
    const std::string listing = picker_.repository().run(
        {"log", "--follow", "--no-merges", "--date-order", "--raw", "--no-abbrev", "--no-color",
         "--no-show-signature", "--format=%H", newest, "^" + branch_, "--", path},
        {.environment = {{"GIT_LITERAL_PATHSPECS", "1"}}});
    versions.clear();
    // A commit's id, then ":MODE MODE ID ID STATUS PATH".
    for (const std::string_view line : split_lines(listing)) {
      const auto words = split_words(line);
      if (words.size() == 1) versions.push_back({CommitId(words[0]), "", ""});
      if (words.size() < 5 || versions.empty()) continue;
      if (words[0].starts_with(":100")) versions.back().before = words[2];
      if (words[1].starts_with("100")) versions.back().after = words[3];
    }
    std::vector<ObjectId> blobs;
    for (const Version& version : versions)
      blobs.insert(blobs.end(), {version.before, version.after});
    prefetch(picker_.repository(), blobs);
  }
  const auto own = std::ranges::find(versions, commit.id, &Version::commit);
  return {own == versions.end() ? versions.begin() : own + 1, versions.end()};
}

}  // namespace regraft::git
