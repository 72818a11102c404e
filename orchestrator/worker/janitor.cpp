#include "worker/janitor.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace regraft::worker {
namespace {

// Its input ends with the worker, who writes a line first if there is nothing left to do.
constexpr const char* kJanitorScript = R"sh(trap '' HUP INT TERM
read -r line && exit
for round in 1 2 3 4 5; do
  marked=$(grep -lF "$0=" /proc/[0-9]*/environ)
  [ -n "$marked" ] || exit 0
  for file in $marked; do
    pid=${file#/proc/}
    pid=${pid%/*}
    kill -s KILL -- "-$pid" || kill -s KILL "$pid"
  done
done 2>/dev/null)sh";

constexpr Duration kSweepLimit = std::chrono::seconds(10);

}  // namespace

Janitor::Janitor()
    : mark_("REGRAFT_JOB_" + random_hex(8)),
      shell_({.argv = {"/bin/sh", "-c", kJanitorScript, mark_}, .directory = "/"}) {
  swept_clean_ = prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
}

Janitor::~Janitor() {
  sweep();
  // If the line is lost the shell searches, and finds nothing.
  if (swept_clean_) swept_clean_ = ::write(shell_.input().get(), "\n", 1) == 1;
  shell_.input().close();
  static_cast<void>(shell_.wait_for(kSweepLimit));
}

void Janitor::sweep() {
  const std::string file = fmt::format("/proc/self/task/{}/children", getpid());
  for (const Stopwatch watch; watch.elapsed() < kSweepLimit;) {
    std::string children;
    try {
      children = read_file(file, std::size_t{64} << 20U);
    } catch (const Error&) {  // Not every kernel has it.
      break;
    }
    bool found = false;
    for (const std::string_view word : split_words(children)) {
      const auto pid = static_cast<pid_t>(parse_integer(word).value_or(0));
      if (pid <= 0 || pid == shell_.pid()) continue;
      found = true;
      kill(pid, SIGKILL);
      waitpid(pid, nullptr, WNOHANG);
    }
    if (!found) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  swept_clean_ = false;
}

}  // namespace regraft::worker
