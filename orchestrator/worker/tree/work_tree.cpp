#include "worker/tree/work_tree.hpp"

#include <algorithm>
#include <tuple>

#include "base/error.hpp"
#include "protocol/codec.hpp"
#include "runner/file_name.hpp"
#include "worker/tree/disk.hpp"

namespace regraft::worker {

void fields(auto& io, WorkTree::Stamp& stamp) {
  io(stamp.files, stamp.settings, stamp.side, stamp.progress);
}

namespace {

WorkTree::Stamp read_stamp(const Path& folder) {
  try {
    return protocol::decode<WorkTree::Stamp>(read_file(folder / "stamp", 1000));
  } catch (const Error&) {  // New or damaged: it vouches for nothing.
    return {};
  }
}

bool has_build(const WorkTree::Stamp& stamp, const TreeOrder& order) {
  return stamp.progress == WorkTree::Progress::kBuilt && stamp.files == order.files &&
         stamp.settings == order.settings;
}

// Best first. A side keeps to its own tree where it can, so that one base outlasts many heads.
std::vector<Path> candidate_trees(const TreeOrder& order, const std::string& platform_prefix,
                                  const std::string& branch_prefix) {
  std::vector<std::tuple<bool, bool, bool, Path>> ranked;
  for (const Path& folder : children_of(order.pool)) {
    const std::string name = folder.filename();
    if (!name.starts_with(platform_prefix) || name.ends_with(".lock")) continue;
    const WorkTree::Stamp stamp = read_stamp(folder);
    const bool is_exact = has_build(stamp, order);
    if (name.starts_with(branch_prefix) || (is_exact && order.shares_builds)) {
      ranked.emplace_back(!is_exact, stamp.settings != order.settings, stamp.side != order.side,
                          folder);
    }
  }
  std::ranges::sort(ranked);
  std::vector<Path> folders;
  folders.reserve(ranked.size());
  for (const auto& entry : ranked) folders.push_back(std::get<Path>(entry));
  return folders;
}

}  // namespace

WorkTree::WorkTree(TreeOrder order) : order_(std::move(order)) {
  const std::string platform_prefix = runner::file_name_for(order_.platform) + "+";
  const std::string branch_prefix = platform_prefix + runner::file_name_for(order_.branch) + "+";
  const std::vector<Path> known = candidate_trees(order_, platform_prefix, branch_prefix);
  for (std::size_t index = 0; !lock_; ++index) {
    folder_ = index < known.size()
                  ? known[index]
                  : order_.pool / (branch_prefix + std::to_string(index - known.size()));
    lock_ = try_lock_folder(folder_);
  }
  stamp_ = read_stamp(folder_);
  manifest_ = load_manifest(folder_ / "manifest");
  record_usage(folder_, recorded_usage(folder_));
  // pytest looks upwards for its settings, and would find those of the user's own checkout.
  write_file(folder_ / "pytest.ini", "[pytest]\n");
}

Path WorkTree::fresh_scratch() const {
  Path scratch = folder_ / "scratch";
  remove_tree(scratch);
  make_directories(scratch);
  return scratch;
}

bool WorkTree::reuse() {
  if (!has_build(stamp_, order_) || !restore_to(root(), manifest_)) return false;
  stamp_.side = order_.side;
  write_file(folder_ / "stamp", protocol::encode(stamp_));
  return true;
}

void WorkTree::prepare(const Listing& listing, std::string_view commands, bool incremental,
                       ObjectCache& objects, const Cancel& cancel) {
  Previous previous{.manifest = std::move(manifest_)};
  if (incremental && !commands.empty() && stamp_.settings == order_.settings) {
    previous.carry_over = stamp_.progress == Progress::kCutOff
                              ? CarryOver::kObjects
                              : safe_carry_over(previous.manifest, listing, commands);
  }
  stamp_.progress = Progress::kCutOff;
  write_file(folder_ / "stamp", protocol::encode(stamp_));
  manifest_ = check_out(root(), listing, previous, objects, cancel);
  save(commands.empty() ? Progress::kBuilt : Progress::kCutOff);
}

void WorkTree::finish_build(Progress progress) {
  manifest_ = survey_build(root(), manifest_, progress == Progress::kBuilt);
  save(progress);
}

void WorkTree::save(Progress progress) {
  std::int64_t bytes = 0;
  for (const auto& [path, entry] : manifest_) bytes += disk_footprint(entry.state.size);
  record_usage(folder_, bytes);
  save_manifest(folder_ / "manifest", manifest_);
  stamp_ = {order_.files, order_.settings, order_.side, progress};
  write_file(folder_ / "stamp", protocol::encode(stamp_));
}

}  // namespace regraft::worker
