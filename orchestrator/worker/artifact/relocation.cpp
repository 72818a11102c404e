#include "worker/artifact/relocation.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <thread>

#include "runner/artifact.hpp"

namespace regraft::worker {
namespace {

bool write_setting(const char* file, const std::string& text) {
  const Descriptor setting(::open(file, O_WRONLY | O_CLOEXEC));
  return setting.is_open() && ::write(setting.get(), text.data(), text.size()) == std::ssize(text);
}

// The system's mounts still reach us, and ours reach nobody.
bool unshare_mounts() {
  return unshare(CLONE_NEWNS) == 0 && mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) == 0;
}

// The user stays who they are. The worker may then mount, and the programs that it starts may not.
bool unshare_user_and_mounts() {
  const std::string user = fmt::format("{0} {0} 1", geteuid());
  const std::string group = fmt::format("{0} {0} 1", getegid());
  // A thread that has been joined may count for a moment longer.
  for (int tries = 0; unshare(CLONE_NEWUSER) != 0; ++tries) {
    if (errno != EINVAL || tries == 100) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return write_setting("/proc/self/setgroups", "deny") &&
         write_setting("/proc/self/uid_map", user) && write_setting("/proc/self/gid_map", group) &&
         unshare_mounts();
}

// Some systems grant the first step and refuse the next, and there is no way back.
bool works_in_a_child(bool (*steps)()) {
  const pid_t child = fork();
  if (child == 0) _exit(steps() ? 0 : 1);
  int status = 1;
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

bool has_mount_namespace(runner::Channel& channel) {
  static const bool has = [&] {
    bool entered = unshare_mounts();
    if (!entered) {
      channel.without_thread([&] {
        entered = works_in_a_child(unshare_user_and_mounts) && unshare_user_and_mounts();
      });
    }
    return entered;
  }();
  return has;
}

void check_mount(int result, const Path& path) {
  if (result != 0) throw os_error("cannot mount " + path.string(), errno);
}

void bind_folder(const Path& from, const Path& to) {
  check_mount(mount(from.c_str(), to.c_str(), nullptr, MS_BIND | MS_REC, nullptr), to);
}

// Covers a folder that we may not write with one that we may, and that shows the same entries.
// `stage` is an empty folder.
void cover_folder(const Path& folder, const Path& stage) {
  check_mount(mount("tmpfs", stage.c_str(), "tmpfs", 0, "mode=755"), stage);
  check_mount(mount(nullptr, stage.c_str(), nullptr, MS_UNBINDABLE, nullptr), stage);
  for (const Path& child : children_of(folder)) {
    const FileState state = state_of(child);
    const Path copy = stage / child.filename();
    if (S_ISLNK(state.mode)) {
      copy_entry(child, copy);
    } else if (state.exists()) {
      state.is_folder() ? make_directories(copy) : write_file(copy, "");
      bind_folder(child, copy);
    }
  }
  check_mount(mount(nullptr, stage.c_str(), nullptr, MS_PRIVATE, nullptr), stage);
  if (folder != "/")
    return check_mount(mount(stage.c_str(), folder.c_str(), nullptr, MS_MOVE, nullptr), folder);
  // A mount on top of the root is never seen, so the root is exchanged.
  const bool done = chdir(stage.c_str()) == 0 && syscall(SYS_pivot_root, ".", ".") == 0 &&
                    umount2(".", MNT_DETACH) == 0 && chdir("/") == 0;
  check_mount(done ? 0 : -1, folder);
}

void make_mount_point(const Path& path, const TreeFolder& own) {
  std::error_code problem;
  std::filesystem::create_directories(path, problem);
  if (!problem) return;
  Path nearest = path.parent_path();
  while (!std::filesystem::is_directory(nearest, problem)) nearest = nearest.parent_path();
  cover_folder(nearest, own.fresh_scratch());
  make_directories(path);
}

}  // namespace

Relocation::Relocation(const SideContext& context, Path folder, Path path)
    : folder_(std::move(folder)),
      path_(std::move(path)),
      opened_(::open(folder_.c_str(), O_PATH | O_CLOEXEC)) {
  if (!opened_.is_open()) throw os_error("cannot open " + folder_.string(), errno);
  const bool can_mount = has_mount_namespace(context.channel);
  try {
    can_mount ? mount_folder() : move_folder(context);
  } catch (const Error& error) {
    context.cancel.check();
    throw runner::CannotTravel(
        fmt::format("the build must run at {}, where it was made, and this runner cannot put it "
                    "there ({}): {}give it and the builder the same `work_dir`",
                    path_.string(), error.what(), can_mount ? "" : "allow user namespaces, or "));
  }
}

Relocation::~Relocation() {
  // Should either fail, the next attempt mounts on top, or finds the folder empty and fills it.
  static_cast<void>(turn_ ? ::rename(path_.c_str(), folder_.c_str())
                          : umount2(path_.c_str(), MNT_DETACH));
}

void Relocation::mount_folder() {
  make_mount_point(path_, TreeFolder(folder_));
  bind_folder(folder_, path_);
}

// The lock is the one that a builder takes, should it share this disk. Its tree is of no more use
// once its artifact is in the cache.
void Relocation::move_folder(const SideContext& context) {
  if (!state_of(path_.parent_path()).exists()) throw external_error("it has no such folder");
  for (bool told = false; !(turn_ = try_lock_folder(path_)); told = true) {
    if (!told) {
      context.channel.send(runner::Note{fmt::format(
          "waiting for another job to finish with {}; with user namespaces, both could use it",
          path_.string())});
    }
    if (!context.cancel.sleep(Duration(20))) context.cancel.check();
  }
  if (has_usage_record(path_)) remove_tree(path_);
  if (::rename(folder_.c_str(), path_.c_str()) != 0)
    throw os_error("cannot move a folder there", errno);
}

void Relocation::check() const {
  struct stat ours{};
  struct stat found{};
  if (fstat(opened_.get(), &ours) != 0 || stat(path_.c_str(), &found) != 0 ||
      ours.st_dev != found.st_dev || ours.st_ino != found.st_ino) {
    throw external_error("{} was removed while tests ran in it", path_.string());
  }
}

}  // namespace regraft::worker
