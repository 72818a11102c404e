// Starting and ending other programs. Arguments never pass through a shell.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/cancel.hpp"
#include "base/descriptor.hpp"
#include "base/exit.hpp"
#include "base/time.hpp"

namespace regraft {

using Environment = std::map<std::string, std::string>;

[[nodiscard]] Environment current_environment();
// Nothing when the variable is unset or empty.
[[nodiscard]] std::optional<std::string> environment_variable(const std::string& name);
// The absolute path of the running program.
[[nodiscard]] std::string own_executable();

struct ProcessSpec {
  std::vector<std::string> argv;             // The program is looked up on our own PATH.
  std::string directory{};                   // Empty: ours.
  std::optional<Environment> environment{};  // Nothing: ours.
  // A group of its own lets us end its descendants too, but it cannot then prompt on the terminal.
  bool own_group = true;
  bool merge_errors = false;  // Standard error goes to `output`.
};

// A running program with a pipe on each standard stream, and no other descriptor of ours.
// Destroying it stops it. Not thread-safe, though each pipe may be used by a thread of its own.
class Process {
 public:
  explicit Process(const ProcessSpec& spec);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] int pid() const { return pid_; }
  [[nodiscard]] Descriptor& input() { return input_; }
  [[nodiscard]] Descriptor& output() { return output_; }
  [[nodiscard]] Descriptor& errors() { return errors_; }
  // Becomes readable, for poll(), when the program ends. -1 where the kernel cannot tell.
  [[nodiscard]] int exit_descriptor() const { return exit_descriptor_.get(); }

  // Nothing if it still runs after `limit`. Once it has ended, what is left of its group is killed.
  [[nodiscard]] std::optional<Exit> wait_for(Duration limit);
  // SIGTERM, then SIGKILL after `grace`, to the whole group where it has one.
  Exit stop(Duration grace = Duration(2000));

 private:
  void send(int signal) const;
  [[nodiscard]] std::optional<Exit> reap();

  int pid_ = -1;
  bool own_group_;
  std::optional<Exit> exit_;
  Descriptor input_;
  Descriptor output_;
  Descriptor errors_;
  Descriptor exit_descriptor_;
};

}  // namespace regraft
