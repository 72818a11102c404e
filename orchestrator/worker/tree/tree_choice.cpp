#include "worker/tree/tree_choice.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

#include "base/text.hpp"
#include "worker/tree/disk.hpp"
#include "worker/tree/record.hpp"

namespace regraft::worker {

void fields(auto& io, TreeStamp& stamp) {
  TreeOrder& order = stamp.order;
  io(order.owner, order.branch, order.commit, order.files, order.settings, stamp.built,
     stamp.programs, stamp.copies_all);
}

namespace {

std::string name_prefix(TreeUse use) {
  if (use == TreeUse::kBuildAndTest) return "";
  return use == TreeUse::kBuildOnly ? kBuilderPrefix : "r";
}

// Best first.
std::vector<Path> candidate_trees(const Path& work_root, const TreeOrder& order) {
  const std::string prefix = name_prefix(order.use);
  std::vector<std::tuple<bool, bool, std::int64_t, Path>> ranked;
  for (const Path& folder : children_of(work_root)) {
    const std::string name = folder.filename();
    if (!name.starts_with(prefix) || !parse_integer(name.substr(prefix.size()))) continue;
    const TreeStamp stamp = load_stamp(folder);
    const bool of_branch = stamp.order.branch == order.branch;
    const bool is_exact = stamp.has_build(order) && (of_branch || order.shares_builds);
    const bool is_spared = stamp.built && stamp.order.commit == order.spare;
    if (stamp.order.owner != order.owner || !(is_exact || (of_branch && !is_spared))) continue;
    // Builds at one path have most of their outputs, and the compiler cache, in common.
    const std::int64_t age =
        order.use == TreeUse::kBuildOnly ? 0 : state_of(folder / "stamp").modified;
    ranked.emplace_back(!is_exact, stamp.built, age, folder);
  }
  std::ranges::sort(ranked);
  std::vector<Path> folders;
  folders.reserve(ranked.size());
  for (const auto& entry : ranked) folders.push_back(std::get<Path>(entry));
  return folders;
}

bool is_vacant(const Path& folder) {
  const FileState state = state_of(folder);
  return !state.exists() || (state.is_folder() && children_of(folder).empty());
}

}  // namespace

TreeStamp load_stamp(const Path& folder) { return load_record<TreeStamp>(folder / "stamp"); }

void save_stamp(const Path& folder, const TreeStamp& stamp) {
  save_record(folder / "stamp", stamp);
}

LockedFolder take_tree(const Path& work_root, const TreeOrder& order) {
  const auto taken = [](const Path& folder, FileLock& lock) {
    record_usage(folder, recorded_usage(folder));
    // pytest looks upwards for its settings, and would find those of the user's own checkout.
    write_file(folder / "pytest.ini", "[pytest]\n");
    return LockedFolder{folder, std::move(lock)};
  };
  for (const Path& folder : candidate_trees(work_root, order)) {
    auto lock = try_lock_folder(folder);
    if (lock && load_stamp(folder).order.owner == order.owner) return taken(folder, *lock);
  }
  for (int number = 0;; ++number) {
    const Path folder = work_root / (name_prefix(order.use) + std::to_string(number));
    if (!is_vacant(folder)) continue;
    auto lock = try_lock_folder(folder);
    if (lock && is_vacant(folder)) return taken(folder, *lock);
  }
}

}  // namespace regraft::worker
