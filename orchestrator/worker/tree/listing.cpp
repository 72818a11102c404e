#include "worker/tree/listing.hpp"

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/glob.hpp"
#include "base/text.hpp"
#include "worker/tree/object_cache.hpp"

namespace regraft::worker {
namespace {

constexpr std::size_t kMaxNameBytes = 255;

void add_entry(Listing& listing, const std::string& path, std::string_view name,
               ListedEntry entry) {
  if (name.empty() || name == "." || name == ".." || contains(name, "/") ||
      to_lower(name) == ".git") {
    throw input_error("the commit holds the unsafe path \"{}\"", path);
  }
  if (name.size() > kMaxNameBytes || path.size() > kMaxCheckoutPathBytes) {
    throw input_error("the path {}... is too long to check out", path.substr(0, 100));
  }
  if (listing.size() >= kMaxCheckoutEntries) {
    throw input_error("the commit holds more than the limit of {} paths", kMaxCheckoutEntries);
  }
  if (!listing.emplace(path, std::move(entry)).second) {
    throw input_error("the commit holds the path \"{}\" twice", path);
  }
}

// Nothing for a submodule that is left empty.
std::optional<std::string> root_tree_of(const Lineage& lineage, ObjectCache& objects) {
  constexpr std::string_view kStart = "tree ";
  const std::string& id = lineage.back().id;
  objects.fetch(lineage, {{.id = id}});
  const std::string commit = objects.read(id);
  if (commit.empty()) {
    objects.forget(id);  // Another commit's .gitmodules may want it.
    return std::nullopt;
  }
  if (!commit.starts_with(kStart)) throw input_error("{} is not a commit", id);
  return std::string(first_line(commit).substr(kStart.size()));
}

// Walks a level at a time, so that a round trip is spent on each level and not on each folder.
void list_repository(const std::shared_ptr<const Origin>& origin, ObjectCache& objects,
                     Listing& listing) {
  const auto root = root_tree_of(origin->lineage, objects);
  if (!root) return;
  for (std::vector<ObjectName> level = {{.id = *root}}; !level.empty();) {
    objects.fetch(origin->lineage, level);
    for (const ObjectName& folder : std::exchange(level, {})) {
      const git::Tree tree(folder.id, git::make_object("tree", objects.read(folder.id)));
      for (const git::TreeEntry& entry : tree.entries()) {
        const std::string inner = folder.path + std::string(entry.name);
        const std::string path = origin->prefix + inner;
        git::Node node = entry.node();
        if (!node.is_folder() && node.mode != git::Mode::kSubmodule) {
          add_entry(listing, path, entry.name, {std::move(node), origin});
          continue;
        }
        add_entry(listing, path, entry.name, {{.mode = git::Mode::kFolder}});
        if (node.is_folder()) {
          level.push_back({node.id, inner + "/"});
        } else {
          Origin nested{origin->lineage, path + "/"};
          nested.lineage.push_back({node.id, inner});
          list_repository(std::make_shared<const Origin>(std::move(nested)), objects, listing);
        }
      }
    }
  }
}

Listing list_commit(const CommitId& commit, ObjectCache& objects) {
  Listing listing;
  list_repository(std::make_shared<const Origin>(Origin{{{.id = commit}}, ""}), objects, listing);
  return listing;
}

}  // namespace

Listing list_source(const Source& source, ObjectCache& objects) {
  Listing listing = list_commit(source.commit, objects);
  if (!source.overlay.empty())
    lay_over(listing, list_commit(source.overlay, objects), source.overlay_paths);
  return listing;
}

void lay_over(Listing& listing, const Listing& overlay, const std::vector<std::string>& patterns) {
  const auto is_covered = [&](const Listing::value_type& item) {
    return !item.second.node.is_folder() && glob_match_any(patterns, item.first);
  };
  std::erase_if(listing, is_covered);
  for (const auto& item : overlay) {
    if (!is_covered(item)) continue;
    const std::string& path = item.first;
    for (std::size_t end = path.find('/'); end != std::string::npos;
         end = path.find('/', end + 1)) {
      listing[path.substr(0, end)] = {{.mode = git::Mode::kFolder}};
    }
    // All that lay below a folder of this name; '0' follows '/'.
    listing.erase(listing.lower_bound(path + '/'), listing.lower_bound(path + '0'));
    listing[path] = item.second;
  }
}

std::string digest_of(const Listing& listing) {
  std::string text;
  for (const auto& [path, entry] : listing) {
    text += fmt::format("{:o} {} {}{}", static_cast<unsigned>(entry.node.mode), entry.node.id, path,
                        '\0');
  }
  return sha256_hex(text);
}

}  // namespace regraft::worker
