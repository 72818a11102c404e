// Right code: the files that one side's build wrote outside its work tree, as `pip install` and
// `make install` do. Other builds write the same paths, so a side puts its own back before each
// attempt, and keeps other jobs away until the attempt ends.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "worker/install/locks.hpp"
#include "worker/install/provenance.hpp"
#include "worker/tree/manifest.hpp"

namespace regraft::worker {

struct InstalledFile {
  FileState state{};
  bool own_code = false;  // Not a dependency, nor a file that others have a share in.
  std::int64_t built_at = 0;
  std::string platform{};
};

// How much is known of what a build wrote outside its tree.
enum class Sight {
  kWatched,
  kConfined,  // It could write nothing there, or its commands suggest that it did not.
  kUnseen,    // It may have installed anything, so it holds only until another such build starts.
};

using InstalledFiles = std::map<std::string, InstalledFile>;

struct InstallRecord {
  InstalledFiles files{};
  std::int64_t built_at = 0;
  Sight sight = Sight::kConfined;
};

// Where the jobs of one user agree on what is installed.
struct InstallRegistry {
  Path folder;
  std::string repository;  // As a file name.
  std::string platform;
};

class Installation {
 public:
  // Its record and its copies lie in `folder`.
  Installation(Path folder, InstallRegistry registry);

  // Removes the code that the project's earlier builds installed, which this one might take for up
  // to date, or no longer replace.
  void start_build(PlaceLocks& locks, Sight sight);
  // Call before the build writes `path`, or makes a folder there.
  void note_write(const std::string& path, PlaceLocks& locks);
  void note_folder(const std::string& path);
  // Whether a write that waited for another job may have failed: `cp` sees no file, and after the
  // wait there is one. The tests would then run the other job's. Ask before `finish_build`.
  [[nodiscard]] bool may_have_lost_a_write() const;
  // Lists what the build wrote, and copies it if the build succeeded.
  void finish_build(const BuildTraces& build, bool succeeded);
  // Also copies the dependencies that the project's earlier builds installed, and that this one
  // found in place: another machine lacks them.
  void add_dependencies(PlaceLocks& locks);

  // Makes this side's files the installed ones. False where only building again can.
  [[nodiscard]] bool establish(PlaceLocks& locks);
  // The same for a build that came from another runner. It replaces whatever is there, as the build
  // would have.
  [[nodiscard]] bool establish_received(PlaceLocks& locks);

  [[nodiscard]] const InstallRecord& record() const { return record_; }
  // A file of the installed paths, one a line; empty where they are not all known.
  [[nodiscard]] Path list_file() const;
  [[nodiscard]] std::int64_t disk_usage() const;

 private:
  [[nodiscard]] Path copy_of(const std::string& path) const;
  [[nodiscard]] Path ledger_file() const;
  [[nodiscard]] InstalledFiles lock_ledger(PlaceLocks& locks) const;
  void update_ledger(const InstalledFiles& files) const;
  [[nodiscard]] bool is_outdated(const InstalledFiles& ledger) const;
  [[nodiscard]] bool put_in_place(const InstalledFiles& ledger);

  Path folder_;
  InstallRegistry registry_;
  InstallRecord record_;
  FileStates before_;  // Of each path that the running build writes.
  bool write_waited_ = false;
  std::set<std::string> new_folders_;
};

}  // namespace regraft::worker
