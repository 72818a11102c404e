#include "worker/tree/work_tree.hpp"

#include <algorithm>

#include "worker/tree/disk.hpp"

namespace regraft::worker {

WorkTree::WorkTree(LockedFolder taken, const TreeOrder& order)
    : TreeFolder(std::move(taken.path)),
      lock_(std::move(taken.lock)),
      stamp_(load_stamp(folder())),
      checkout_(root()),
      home_(home()) {
  stamp_.built =
      stamp_.has_build(order) && !checkout_.manifest().empty() &&
      std::ranges::all_of(stamp_.programs, [](const FileStates::value_type& program) {
        // The nodes of a cluster have these two in common.
        const FileState now = state_of(program.first);
        return now.size == program.second.size && now.modified == program.second.modified;
      });
  stamp_.order = order;
  save_stamp(folder(), stamp_);
}

bool WorkTree::restore(const Snapshot::SourceWriter& write_sources) {
  if (stamp_.built && !(checkout_.restore(write_sources) && home_.restore({}))) {
    stamp_.built = false;
    stamp_.copies_all = true;
    save_stamp(folder(), stamp_);
  }
  return stamp_.built;
}

void WorkTree::start_build(const Listing& listing, ObjectCache& objects, const Cancel& cancel) {
  stamp_.built = false;
  save_stamp(folder(), stamp_);
  checkout_.reset(check_out(root(), listing, checkout_.manifest(), objects, cancel));
  remove_tree(home());
  make_directories(home());
  home_.reset({});
}

void WorkTree::keep_build(const FileStates& files, FileStates programs, std::int64_t other_bytes) {
  checkout_.take(files, stamp_.copies_all);
  make_directories(home());
  home_.take(scan_folder(home()), stamp_.copies_all);
  record_usage(folder(), other_bytes + checkout_.disk_usage() + home_.disk_usage());
  stamp_.built = true;
  stamp_.programs = std::move(programs);
  save_stamp(folder(), stamp_);
}

void WorkTree::abandon_build(const FileStates& files, std::int64_t other_bytes) {
  make_directories(home());
  std::int64_t bytes = other_bytes;
  for (const auto& [path, state] : files) bytes += disk_footprint(state.size);
  for (const auto& [path, state] : scan_folder(home())) bytes += disk_footprint(state.size);
  record_usage(folder(), bytes);
}

}  // namespace regraft::worker
