#include "worker/tree/work_tree.hpp"

#include <algorithm>
#include <tuple>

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

TreeStamp stamp_in(const Path& folder) { return load_record<TreeStamp>(folder / "stamp"); }

bool has_build(const TreeStamp& stamp, const TreeOrder& order) {
  return stamp.built && stamp.order.files == order.files && stamp.order.settings == order.settings;
}

// Best first.
std::vector<Path> candidate_trees(const Path& work_root, const TreeOrder& order,
                                  const std::string& spare, bool shares_builds) {
  std::vector<std::tuple<bool, bool, std::int64_t, Path>> ranked;
  for (const Path& folder : children_of(work_root)) {
    if (!parse_integer(folder.filename().native())) continue;
    const TreeStamp stamp = stamp_in(folder);
    const bool of_branch = stamp.order.branch == order.branch;
    const bool is_exact = has_build(stamp, order) && (of_branch || shares_builds);
    const bool is_spared = stamp.built && stamp.order.commit == spare;
    if (stamp.order.owner == order.owner && (is_exact || (of_branch && !is_spared))) {
      ranked.emplace_back(!is_exact, stamp.built, state_of(folder / "stamp").modified, folder);
    }
  }
  std::ranges::sort(ranked);
  std::vector<Path> folders;
  folders.reserve(ranked.size());
  for (const auto& entry : ranked) folders.push_back(std::get<Path>(entry));
  return folders;
}

// Locks the first candidate that is free, or else a new folder.
LockedFolder take_tree(const Path& work_root, const std::vector<Path>& candidates, const std::string& owner) {
  for (const Path& folder : candidates) {
    auto lock = try_lock_folder(folder);
    if (lock && stamp_in(folder).order.owner == owner) return {folder, std::move(*lock)};
  }
  for (int number = 0;; ++number) {
    const Path folder = work_root / std::to_string(number);
    if (state_of(folder).exists()) continue;
    auto lock = try_lock_folder(folder);
    if (lock && !state_of(folder).exists()) return {folder, std::move(*lock)};
  }
}

}  // namespace

WorkTree::WorkTree(const Path& work_root, const TreeOrder& order, const std::string& spare,
                   bool shares_builds)
    : WorkTree(take_tree(work_root, candidate_trees(work_root, order, spare, shares_builds), order.owner), order) {}

WorkTree::WorkTree(LockedFolder taken, const TreeOrder& order)
    : TreeFolder(std::move(taken.path)),
      lock_(std::move(taken.lock)),
      stamp_(stamp_in(folder())),
      checkout_(root()),
      home_(home()) {
  record_usage(folder(), recorded_usage(folder()));
  stamp_.built =
      has_build(stamp_, order) && !manifest().empty() &&
      std::ranges::all_of(stamp_.programs, [](const FileStates::value_type& program) {
        // The nodes of a cluster have these two in common.
        const FileState now = state_of(program.first);
        return now.size == program.second.size && now.modified == program.second.modified;
      });
  stamp_.order = order;
  save_stamp();
  // pytest looks upwards for its settings, and would find those of the user's own checkout.
  write_file(folder() / "pytest.ini", "[pytest]\n");
}

bool WorkTree::restore(const Snapshot::SourceWriter& write_sources) {
  if (stamp_.built && !(checkout_.restore(write_sources) && home_.restore({}))) {
    stamp_.built = false;
    stamp_.copies_all = true;
    save_stamp();
  }
  return stamp_.built;
}

void WorkTree::start_build(const Listing& listing, ObjectCache& objects, const Cancel& cancel) {
  stamp_.built = false;
  save_stamp();
  checkout_.reset(check_out(root(), listing, manifest(), objects, cancel));
  remove_tree(home());
  make_directories(home());
  home_.reset({});
}

void WorkTree::finish_build(bool succeeded, FileStates programs, std::int64_t other_bytes) {
  std::int64_t bytes = other_bytes;
  if (succeeded) {
    checkout_.take(stamp_.copies_all);
    home_.take(stamp_.copies_all);
    bytes += checkout_.disk_usage() + home_.disk_usage();
  } else {
    for (const auto& [path, state] : scan_folder(folder())) bytes += disk_footprint(state.size);
  }
  record_usage(folder(), bytes);
  stamp_.built = succeeded;
  stamp_.programs = std::move(programs);
  save_stamp();
}

void WorkTree::save_stamp() const { save_record(folder() / "stamp", stamp_); }

}  // namespace regraft::worker
