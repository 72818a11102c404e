#include "base/process.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "base/error.hpp"
#include "base/files.hpp"

namespace regraft {
namespace {

void check_spawn(int result) {
  if (result != 0) throw os_error("cannot prepare a process", result);
}

// What posix_spawn does between fork and exec.
class SpawnPlan {
 public:
  SpawnPlan() {
    check_spawn(posix_spawn_file_actions_init(&actions_));
    check_spawn(posix_spawnattr_init(&attributes_));
  }
  SpawnPlan(const SpawnPlan&) = delete;
  SpawnPlan& operator=(const SpawnPlan&) = delete;
  ~SpawnPlan() {
    posix_spawnattr_destroy(&attributes_);
    posix_spawn_file_actions_destroy(&actions_);
  }

  void connect(const Descriptor& from, int to) {
    check_spawn(posix_spawn_file_actions_adddup2(&actions_, from.get(), to));
  }

  [[nodiscard]] int spawn(const ProcessSpec& spec) {
    check_spawn(posix_spawn_file_actions_addclosefrom_np(&actions_, STDERR_FILENO + 1));
    if (!spec.directory.empty()) {
      check_spawn(posix_spawn_file_actions_addchdir_np(&actions_, spec.directory.c_str()));
    }
    reset_signals(spec.own_group);

    std::vector<std::string> variables;
    if (spec.environment) {
      for (const auto& [name, value] : *spec.environment) {
        variables.push_back(fmt::format("{}={}", name, value));
      }
    }
    const std::vector<char*> argv = pointers_to(spec.argv);
    const std::vector<char*> envp = pointers_to(variables);
    int pid = -1;
    const int result = posix_spawnp(&pid, argv[0], &actions_, &attributes_, argv.data(),
                                    spec.environment ? envp.data() : environ);
    if (result != 0) throw os_error("cannot start " + spec.argv[0], result);
    return pid;
  }

 private:
  // We ignore SIGPIPE and SIGXFSZ to see them as errors; a child must not inherit that.
  void reset_signals(bool own_group) {
    sigset_t signals;
    sigemptyset(&signals);
    check_spawn(posix_spawnattr_setsigmask(&attributes_, &signals));
    for (const int number : {SIGPIPE, SIGXFSZ, SIGTERM}) sigaddset(&signals, number);
    check_spawn(posix_spawnattr_setsigdefault(&attributes_, &signals));
    const int flags =
        POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | (own_group ? POSIX_SPAWN_SETPGROUP : 0);
    check_spawn(posix_spawnattr_setflags(&attributes_, static_cast<short>(flags)));
  }

  static std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
    pointers.push_back(nullptr);
    return pointers;
  }

  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
};

}  // namespace

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const std::size_t at = text.find('='); at != std::string_view::npos) {
      environment.emplace(text.substr(0, at), text.substr(at + 1));
    }
  }
  return environment;
}

std::optional<std::string> environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::string own_executable() {
  std::error_code problem;
  std::string path = std::filesystem::read_symlink("/proc/self/exe", problem);
  if (problem) throw os_error("cannot find this program's own file", problem.value());
  // An upgrade replaced the file while we ran: the new one is at the same path.
  constexpr std::string_view kDeleted = " (deleted)";
  if (path.ends_with(kDeleted)) path.resize(path.size() - kDeleted.size());
  return path;
}

Process::Process(const ProcessSpec& spec) : own_group_(spec.own_group) {
  if (spec.argv.empty()) throw input_error("cannot start an empty command");
  Pipe input = make_pipe();
  Pipe output = make_pipe();
  Pipe errors = spec.merge_errors ? Pipe{} : make_pipe();
  SpawnPlan plan;
  plan.connect(input.read, STDIN_FILENO);
  plan.connect(output.write, STDOUT_FILENO);
  plan.connect(spec.merge_errors ? output.write : errors.write, STDERR_FILENO);
  pid_ = plan.spawn(spec);
  input_ = std::move(input.write);
  output_ = std::move(output.read);
  errors_ = std::move(errors.read);
  exit_descriptor_ = Descriptor(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)));
}

Process::~Process() { stop(); }

void Process::send(int signal) const { ::kill(own_group_ ? -pid_ : pid_, signal); }

std::optional<Exit> Process::reap() {
  if (exit_) return exit_;
  // Looking without reaping keeps the group's id ours until its stragglers are killed.
  siginfo_t info{};
  if (waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
    return exit_ = Exit{.code = -1};  // Reaped by somebody else: how it ended is unknown.
  }
  if (info.si_pid == 0) return std::nullopt;
  if (own_group_) send(SIGKILL);
  waitpid(pid_, nullptr, 0);
  return exit_ = info.si_code == CLD_EXITED ? Exit{.code = info.si_status}
                                            : Exit{.signal = info.si_status};
}

std::optional<Exit> Process::wait_for(Duration limit) {
  const Duration slice(exit_descriptor_.is_open() ? 1000 : 2);
  const Stopwatch watch;
  while (!reap()) {
    const Duration left = limit - watch.elapsed();
    if (left <= Duration::zero()) break;
    pollfd ended{.fd = exit_descriptor_.get(), .events = POLLIN, .revents = 0};
    poll(&ended, 1, static_cast<int>(std::min(left, slice).count()));
  }
  return exit_;
}

Exit Process::stop(Duration grace) {
  if (const auto exit = reap()) return *exit;
  send(SIGTERM);
  if (const auto exit = wait_for(grace)) return *exit;
  send(SIGKILL);
  // A process stuck in a GPU driver can outlive SIGKILL; waiting for it would hang us too.
  return wait_for(std::chrono::seconds(30)).value_or(Exit{.signal = SIGKILL});
}

}  // namespace regraft
