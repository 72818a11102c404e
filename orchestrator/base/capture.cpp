#include "base/capture.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/error.hpp"

namespace regraft {
namespace {

// Moves bytes between us and one process without ever blocking on a single pipe.
class Pump {
 public:
  Pump(const ProcessSpec& spec, const CaptureOptions& options)
      : name_(spec.argv.empty() ? "" : spec.argv[0]),
        options_(options),
        process_(spec),
        unsent_(options.input) {
    if (unsent_.empty()) {
      process_.input().close();
    } else if (fcntl(process_.input().get(), F_SETFL, O_NONBLOCK) != 0) {
      throw os_error("cannot write to " + name_, errno);
    }
  }

  Captured run() && {
    const Stopwatch watch;
    while (!process_.wait_for(Duration::zero())) {
      options_.cancel.check();
      if (options_.timeout && watch.elapsed() >= *options_.timeout) {
        captured_.timed_out = true;
        break;
      }
      exchange();
    }
    captured_.exit = process_.stop();
    drain(process_.output(), captured_.output);
    drain(process_.errors(), captured_.errors);
    // Ctrl-C reaches a child in our group directly: its death is then no failure of its own.
    if (!captured_.ok()) options_.cancel.check();
    return std::move(captured_);
  }

 private:
  void exchange() {
    std::array<pollfd, 4> ready{{{process_.input().get(), POLLOUT, 0},
                                 {process_.output().get(), POLLIN, 0},
                                 {process_.errors().get(), POLLIN, 0},
                                 {process_.exit_descriptor(), POLLIN, 0}}};
    const int wait_ms = process_.exit_descriptor() < 0 ? 2 : 50;
    if (poll(ready.data(), ready.size(), wait_ms) < 0 && errno != EINTR) {
      throw os_error("cannot wait for " + name_, errno);
    }
    if (ready[0].revents != 0) send();
    if (ready[1].revents != 0) receive(process_.output(), captured_.output);
    if (ready[2].revents != 0) receive(process_.errors(), captured_.errors);
  }

  // A program may stop reading early; its exit status says whether that is a failure.
  void send() {
    const ssize_t count = ::write(process_.input().get(), unsent_.data(), unsent_.size());
    if (count > 0) unsent_.remove_prefix(static_cast<std::size_t>(count));
    if (unsent_.empty() || (count < 0 && errno != EAGAIN && errno != EINTR)) {
      process_.input().close();
    }
  }

  std::ptrdiff_t receive(Descriptor& pipe, std::string& kept) {
    const std::size_t before = kept.size();
    if (!pipe.read_some(kept)) pipe.close();
    const auto count = static_cast<std::ptrdiff_t>(kept.size() - before);
    if (options_.on_output && &kept == &captured_.output && count > 0) {
      options_.on_output(std::exchange(kept, {}));
    }
    if (kept.size() > options_.max_bytes) {
      throw external_error("{} printed more than {} bytes", name_, options_.max_bytes);
    }
    return count;
  }

  // Takes only what is there now: a daemon that the program left may write forever.
  void drain(Descriptor& pipe, std::string& kept) {
    int waiting = 0;
    if (!pipe.is_open() || ioctl(pipe.get(), FIONREAD, &waiting) != 0) return;
    for (std::ptrdiff_t left = waiting; left > 0 && pipe.is_open();) left -= receive(pipe, kept);
  }

  std::string name_;
  const CaptureOptions& options_;
  Process process_;
  std::string_view unsent_;
  Captured captured_;
};

}  // namespace

Captured capture(const ProcessSpec& spec, const CaptureOptions& options) {
  return Pump(spec, options).run();
}

}  // namespace regraft
