#include "worker/install/watch.hpp"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstddef>
#include <future>
#include <optional>
#include <vector>

#include "base/error.hpp"
#include "base/files.hpp"

namespace regraft::worker {
namespace {

#if defined(__x86_64__)
constexpr std::uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr std::uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#else
constexpr std::uint32_t kArchitecture = 0;  // Matches nothing, so `can_watch` says no.
#endif

// Which arguments of a system call say what.
struct WatchedCall {
  long number;
  std::function<void(const std::string&)> WatchHandlers::* handler;
  std::size_t path;
  std::optional<std::size_t> folder{};
  std::optional<std::size_t> flags{};
};

const std::vector<WatchedCall>& watched_calls() {
  constexpr auto kWrite = &WatchHandlers::on_write;
  constexpr auto kFolder = &WatchHandlers::on_new_folder;
  static const std::vector<WatchedCall> calls = {
      {SYS_execve, &WatchHandlers::on_start, 0},
      {SYS_openat, kWrite, 1, 0, 2},
      {SYS_renameat, kWrite, 3, 2},
      {SYS_renameat2, kWrite, 3, 2},
      {SYS_linkat, kWrite, 3, 2},
      {SYS_symlinkat, kWrite, 2, 1},
      {SYS_mkdirat, kFolder, 1, 0},
#ifdef SYS_open
      {SYS_open, kWrite, 0, {}, 1},
      {SYS_creat, kWrite, 0},
      {SYS_rename, kWrite, 1},
      {SYS_link, kWrite, 1},
      {SYS_symlink, kWrite, 1},
      {SYS_mkdir, kFolder, 0},
#endif
  };
  return calls;
}

std::vector<sock_filter> filter_program() {
  const auto load = [](std::size_t offset) {
    return sock_filter{BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<std::uint32_t>(offset)};
  };
  const auto jump = [](std::uint16_t test, long value, std::uint8_t yes, std::uint8_t no) {
    return sock_filter{static_cast<std::uint16_t>(BPF_JMP | BPF_K | test), yes, no,
                       static_cast<std::uint32_t>(value)};
  };
  const sock_filter allow{BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW};
  const sock_filter notify{BPF_RET | BPF_K, 0, 0, SECCOMP_RET_USER_NOTIF};
  std::vector<sock_filter> program = {load(offsetof(seccomp_data, arch)),
                                      jump(BPF_JEQ, kArchitecture, 1, 0), allow,
                                      load(offsetof(seccomp_data, nr))};
  for (const WatchedCall& call : watched_calls()) {
    if (call.flags) {  // A compiler opens thousands of headers, and must not wait for each.
      program.insert(program.end(), {jump(BPF_JEQ, call.number, 0, 4),
                                     load(offsetof(seccomp_data, args) + 8 * *call.flags),
                                     jump(BPF_JSET, O_CREAT | O_TRUNC, 0, 1), notify, allow});
    } else {
      program.insert(program.end(), {jump(BPF_JEQ, call.number, 0, 1), notify});
    }
  }
  program.push_back(allow);
  return program;
}

// Filters the calling thread and its children. Closed where the system refuses.
Descriptor filter_this_thread() {
  constexpr unsigned kWaitKillable = 1U << 5U;  // Linux 5.19: signals do not interrupt the wait.
  std::vector<sock_filter> program = filter_program();
  const sock_fprog filter{static_cast<unsigned short>(program.size()), program.data()};
  const auto install = [&] {
    const unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    const long fd = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | kWaitKillable, &filter);
    return static_cast<int>(
        fd >= 0 ? fd : syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter));
  };
  if (const int fd = install(); fd >= 0) return Descriptor(fd);
  return Descriptor(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 ? install() : -1);
}

bool replaces_content(std::uint64_t flags) {
  if ((flags & (O_TRUNC | O_EXCL)) != 0) return true;
  return (flags & O_APPEND) == 0 && (flags & O_ACCMODE) == O_WRONLY;
}

// Nothing, with errno set, where the process cannot be read.
std::optional<std::string> text_in(pid_t process, std::uint64_t address) {
  constexpr std::size_t kPage = 4096;  // A read must not run on into a page that is not mapped.
  std::string text;
  while (text.size() < PATH_MAX) {
    std::array<char, kPage> bytes{};
    const std::uint64_t start = address + text.size();
    const iovec here{bytes.data(), kPage - start % kPage};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): an address in the other process.
    const iovec there{reinterpret_cast<void*>(start), here.iov_len};
    if (process_vm_readv(process, &here, 1, &there, 1, 0) < 0) return std::nullopt;
    const std::string_view piece(bytes.data(), here.iov_len);
    text += piece.substr(0, piece.find('\0'));
    if (piece.find('\0') != std::string_view::npos) break;
  }
  return text;
}

// Another process may remove the path while its links are followed, and the call then makes it
// anew.
Path without_links(const Path& path, std::error_code& problem) {
  Path real = std::filesystem::weakly_canonical(path, problem);
  if (problem != std::errc::no_such_file_or_directory || !path.has_relative_path()) return real;
  return (without_links(path.parent_path(), problem) / path.filename()).lexically_normal();
}

// Empty where it names nothing on a disk.
std::string resolved(const seccomp_notif& request, const WatchedCall& call, Path path) {
  namespace fs = std::filesystem;
  std::error_code problem;
  if (path.is_relative()) {
    const int folder = call.folder ? static_cast<int>(request.data.args[*call.folder]) : AT_FDCWD;
    const std::string link = folder == AT_FDCWD ? "cwd" : fmt::format("fd/{}", folder);
    path = fs::read_symlink(fmt::format("/proc/{}/{}", request.pid, link), problem) / path;
  }
  // These mean something else in each process.
  const std::string& text = path.native();
  if (problem || text.starts_with("/proc/") || text.starts_with("/dev/std") ||
      text.starts_with("/dev/fd/")) {
    return {};
  }
  if (!path.has_filename()) path = path.parent_path();
  const bool follows_link = call.flags || call.number == SYS_execve;
  path = follows_link ? without_links(path, problem)
                      : without_links(path.parent_path(), problem) / path.filename();
  return problem ? std::string() : path.native();
}

// False where the process could not be read.
bool report(const seccomp_notif& request, const WatchHandlers& handlers) {
  const WatchedCall& call =
      *std::ranges::find(watched_calls(), request.data.nr, &WatchedCall::number);
  if (call.flags && !replaces_content(request.data.args[*call.flags])) return true;
  const auto text = text_in(static_cast<pid_t>(request.pid), request.data.args[call.path]);
  if (!text) return errno == ESRCH || errno == EFAULT;  // Then the call does nothing.
  if (const std::string path = resolved(request, call, *text); !path.empty()) {
    (handlers.*call.handler)(path);
  }
  return true;
}

// Answers until `done` is closed.
bool answer_requests(Descriptor listener, const Descriptor& done, const WatchHandlers& handlers) {
  bool saw_all = true;
  while (true) {
    std::array<pollfd, 2> ready{{{listener.get(), POLLIN, 0}, {done.get(), POLLIN, 0}}};
    if (poll(ready.data(), ready.size(), -1) < 0 && errno != EINTR) {
      throw os_error("cannot watch the build", errno);
    }
    if (ready[1].revents != 0) return saw_all;
    if ((ready[0].revents & POLLIN) == 0) continue;
    seccomp_notif request{};
    // ENOENT: a signal came first, and the process will ask again if it lives.
    if (ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_RECV, &request) != 0) {
      if (errno == ENOENT || errno == EINTR) continue;
      throw os_error("cannot watch the build", errno);
    }
    saw_all = report(request, handlers) && saw_all;
    seccomp_notif_resp response{request.id, 0, 0, SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    while (ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_SEND, &response) != 0 && errno != ENOENT) {
      if (errno != EINTR) throw os_error("cannot watch the build", errno);
    }
  }
}

}  // namespace

bool can_watch() {
  static const bool works = [] {
    bool seen = false;
    try {
      const auto write = [] { const Descriptor file(::open("/dev/null", O_WRONLY | O_TRUNC)); };
      return watch_processes(write, {[&](const std::string&) { seen = true; }, {}, {}}) && seen;
    } catch (const Error&) {
      return false;
    }
  }();
  return works;
}

bool watch_processes(const std::function<void()>& work, const WatchHandlers& handlers) {
  Pipe done = make_pipe();
  std::promise<Descriptor> listener;
  std::future<Descriptor> filtered = listener.get_future();
  // Should a handler throw, the listener closes first. The processes' calls then fail, so they end.
  std::future<void> worked = std::async(std::launch::async, [&] {
    const Descriptor until_done = std::move(done.write);
    Descriptor filter = filter_this_thread();
    const bool is_filtered = filter.is_open();
    listener.set_value(std::move(filter));
    if (!is_filtered) throw external_error("this system cannot watch a build");
    work();
  });
  const bool saw_all = answer_requests(filtered.get(), done.read, handlers);
  worked.get();
  return saw_all;
}

}  // namespace regraft::worker
