#include "git/merge/neighbours.hpp"

#include "git/merge/line_diff.hpp"
#include "git/prefetch.hpp"
#include "git/tree_diff.hpp"

namespace regraft::git {
namespace {

constexpr std::size_t kMaxNeighbours = 300;
constexpr std::size_t kMaxNeighbourBytes = std::size_t{1} << 20U;

std::vector<FileChange> changed_files_near(ObjectStore& objects, const MergeSides& sides,
                                           const std::string& path) {
  std::vector<FileChange> files;
  const Path own = Path(path).parent_path();
  for (const Path& folder : std::set{own, own.parent_path()}) {
    const Node here = folder.empty() ? Node{Mode::kFolder, sides.ours}
                                     : objects.lookup(sides.ours, folder.string());
    if (!here.is_folder()) continue;
    const auto tree = objects.tree(here.id);
    for (const TreeEntry& entry : tree->entries()) {
      const Path other = folder / entry.name;
      if (!is_regular(entry.mode) || other == path || other.extension() != Path(path).extension()) {
        continue;
      }
      const Node on_trunk = objects.lookup(sides.base, other.string());
      if (on_trunk.id != entry.node().id && files.size() < kMaxNeighbours) {
        files.push_back({other, on_trunk, entry.node()});
      }
    }
  }
  return files;
}

}  // namespace

std::vector<adapt::Neighbour> neighbours_of(Repository& repository, const MergeSides& sides,
                                            const ObjectId& merged, const std::string& path) {
  ObjectStore& objects = repository.objects();
  const std::vector<FileChange> files = changed_files_near(objects, sides, path);
  if (is_partial_clone(repository)) {
    std::vector<ObjectId> blobs;
    for (const FileChange& file : files) {
      blobs.push_back(file.after.id);
      if (is_regular(file.before.mode)) blobs.push_back(file.before.id);
    }
    prefetch(repository, blobs);
  }
  std::vector<adapt::Neighbour> neighbours;
  for (const FileChange& file : files) {
    const Node now = objects.lookup(merged, file.path);
    if (!is_regular(now.mode)) continue;
    const Object text = objects.read(now.id, "blob");
    if (text.bytes.size() > kMaxNeighbourBytes || !is_diffable(text.bytes)) continue;
    neighbours.push_back({file.path, std::string(text.bytes)});
    if (is_regular(file.before.mode)) {
      neighbours.back().on_trunk = objects.read(file.before.id, "blob").bytes;
    }
    // What the change itself puts there is trunk's too, and must not pass for the branch's code.
    const Node changed = objects.lookup(sides.theirs, file.path);
    if (is_regular(changed.mode) && changed.id != file.before.id) {
      neighbours.back().on_trunk += objects.read(changed.id, "blob").bytes;
    }
  }
  return neighbours;
}

}  // namespace regraft::git
