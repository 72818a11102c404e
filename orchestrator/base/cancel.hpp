// Cooperative cancellation. Every member is safe to call from any thread.
#pragma once

#include <memory>

#include "base/time.hpp"

namespace regraft {

// Copies share one state.
class Cancel {
 public:
  Cancel();

  // Requested by SIGINT, SIGTERM or SIGHUP. The first call installs the handlers, so until then
  // these signals end the process as usual; a signal that was ignored at start stays ignored.
  [[nodiscard]] static Cancel on_signal();
  // The signal that arrived, or 0.
  [[nodiscard]] static int received_signal();

  // A token that is requested with this one, and can also be requested alone.
  [[nodiscard]] Cancel child() const;

  void request() const;
  [[nodiscard]] bool requested() const;
  // Throws an Error of kind kCancelled once requested.
  void check() const;
  // Sleeps; returns false as soon as cancellation is requested.
  [[nodiscard]] bool sleep(Duration duration) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace regraft
