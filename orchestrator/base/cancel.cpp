#include "base/cancel.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <thread>

#include "base/error.hpp"

namespace regraft {
namespace {

std::atomic<int> signal_received = 0;

// A second SIGINT or SIGTERM is an order to stop at once.
void note_signal(int number) {
  if (signal_received.exchange(number) == number && number != SIGHUP) {
    static_cast<void>(std::signal(number, SIG_DFL));
    static_cast<void>(std::raise(number));
  }
}

void handle_unless_ignored(int number) {
  struct sigaction action{};
  if (sigaction(number, nullptr, &action) != 0) throw os_error("sigaction", errno);
  if (action.sa_handler == SIG_IGN) return;
  action.sa_handler = note_signal;
  action.sa_flags = 0;  // No SA_RESTART: a blocked read returns, and can notice the request.
  if (sigaction(number, &action, nullptr) != 0) throw os_error("sigaction", errno);
}

}  // namespace

struct Cancel::State {
  std::atomic<bool> requested = false;
  bool follows_signals = false;
  std::shared_ptr<const State> parent;
};

Cancel::Cancel() : state_(std::make_shared<State>()) {}

Cancel Cancel::on_signal() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) handle_unless_ignored(number);
  Cancel cancel;
  cancel.state_->follows_signals = true;
  return cancel;
}

int Cancel::received_signal() { return signal_received; }

Cancel Cancel::child() const {
  Cancel cancel;
  cancel.state_->parent = state_;
  return cancel;
}

void Cancel::request() const { state_->requested = true; }

bool Cancel::requested() const {
  for (const State* state = state_.get(); state != nullptr; state = state->parent.get()) {
    if (state->requested || (state->follows_signals && signal_received != 0)) return true;
  }
  return false;
}

void Cancel::check() const {
  if (requested()) throw Error(Error::Kind::kCancelled, "cancelled");
}

// A signal handler cannot wake a condition variable, so this polls.
bool Cancel::sleep(Duration duration) const {
  constexpr Duration kSlice(20);
  const Stopwatch watch;
  while (!requested()) {
    const Duration left = duration - watch.elapsed();
    if (left <= Duration::zero()) return true;
    std::this_thread::sleep_for(std::min(left, kSlice));
  }
  return false;
}

}  // namespace regraft
