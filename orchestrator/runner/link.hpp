// The coordinator's end of a conversation: a launched worker, and the channel to it.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "runner/channel.hpp"
#include "runner/launch.hpp"

namespace regraft::runner {

class Link {
 public:
  // Returns once the worker has greeted us. If it never does, the Error says what came instead.
  Link(const Launch& launch, Duration silence_timeout, const Cancel& cancel);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link() { static_cast<void>(close()); }

  [[nodiscard]] Channel& channel() { return *channel_; }

  // The channel's Error with its likely cause: the worker's last Fault, else the launcher's output.
  [[nodiscard]] std::string explain(const Error& error);

  // Ends the worker and the launcher. True if they left by themselves, with nothing wrong.
  [[nodiscard]] bool close();

 private:
  void start(const ProcessSpec& spec, Duration timeout, const Cancel& cancel);

  std::string launcher_;
  std::unique_ptr<Process> process_;
  std::unique_ptr<Channel> channel_;
  bool healthy_ = false;
};

}  // namespace regraft::runner
