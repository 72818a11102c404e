#include "git/history/suspects.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "git/merge/line_diff.hpp"
#include "git/tree_diff.hpp"

namespace regraft::git {
namespace {

constexpr std::size_t kMaxSuspectRanges = 200;

// The conflict names a file as the branch does. Where the commit knows no such path, it is one of
// those that the branch lacks.
std::vector<FileChange> changes_at(Picker& picker, const Commit& commit, const ConflictSite& site) {
  ObjectStore& objects = picker.repository().objects();
  std::vector<FileChange> changes = diff_trees(objects, picker.base_tree(commit), commit.tree);
  const auto named = std::ranges::find(changes, site.path, &FileChange::path);
  if (named != changes.end()) return {*named};
  std::erase_if(changes, [&](const FileChange& change) {
    return objects.lookup(site.tree, change.path).exists();
  });
  changes.resize(std::min(changes.size(), kMaxSuspectRanges));
  return changes;
}

// An option of `git log` for each hunk that the branch's version of the file has no place for.
void add_line_ranges(Args& options, ObjectStore& objects, const FileChange& change,
                     const Node& ours) {
  if (!is_regular(change.before.mode) || !is_regular(change.after.mode)) return;
  const Object before = objects.read(change.before.id, "blob");
  const Object after = objects.read(change.after.id, "blob");
  if (before.bytes.empty() || !is_diffable(before.bytes) || !is_diffable(after.bytes)) return;
  const Object present = is_regular(ours.mode) ? objects.read(ours.id, "blob") : Object{};
  for (const Hunk& hunk : diff_lines(before.bytes, after.bytes)) {
    if (options.size() == kMaxSuspectRanges) return;
    if (contains(present.bytes, with_context(before.bytes, hunk.before, 2))) continue;
    const std::string_view lines = with_context(before.bytes, hunk.before, 1);
    const std::size_t first =
        count_lines(before.bytes.substr(0, offset_in(before.bytes, lines))) + 1;
    options.push_back(fmt::format("-L{},+{}:{}", first, count_lines(lines), change.path));
  }
}

// The outermost folder of the path that the tree lacks, or else the path.
std::string first_absent(ObjectStore& objects, const ObjectId& tree, const std::string& path) {
  for (std::size_t end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
    if (!objects.lookup(tree, path.substr(0, end)).is_folder()) return path.substr(0, end);
  }
  return path;
}

}  // namespace

std::vector<CommitId> find_suspects(Picker& picker, const ConflictSite& site, Clue clue) {
  Repository& repository = picker.repository();
  ObjectStore& objects = repository.objects();
  const Commit commit = repository.commit(site.commit);
  if (commit.parents.empty()) return {};
  const std::vector<std::string> revisions = {commit.parents.front(), "^" + site.branch};

  Args ranges;
  std::vector<std::string> paths;
  for (const FileChange& change : changes_at(picker, commit, site)) {
    const Node ours = objects.lookup(site.tree, change.path);
    if (clue == Clue::kSameLines) add_line_ranges(ranges, objects, change, ours);
    if (clue == Clue::kSameFile) paths.push_back(change.path);
    if (clue == Clue::kFirstOfFile && !ours.exists()) {
      paths.push_back(change.before.exists() ? change.path
                                             : first_absent(objects, site.tree, change.path));
    }
  }
  if (clue == Clue::kSameFile) paths.push_back(site.path);

  if (!paths.empty()) {
    std::vector<CommitId> found =
        repository.rev_list({"--no-merges", "--topo-order"}, revisions, paths);
    if (clue == Clue::kFirstOfFile && !found.empty()) return {found.back()};
    return found;
  }
  if (ranges.empty()) return {};
  Args args = {"log", "--no-patch", "--no-show-signature", "--format=%H"};
  args.insert(args.end(), ranges.begin(), ranges.end());
  args.insert(args.end(), revisions.begin(), revisions.end());
  const std::string listing = repository.run(args);
  const auto ids = split_words(listing);
  return {ids.begin(), ids.end()};
}

}  // namespace regraft::git
