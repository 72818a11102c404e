// The mark that a forge shows beside a commit.
#pragma once

#include <string>

namespace regraft {

struct CommitStatus {
  enum class State { kPending = 0, kSuccess = 1, kFailure = 2, kError = 3 };  // Stored.

  std::string context;  // A later status with the same context replaces this one.
  State state = State::kPending;
  std::string description{};  // One line.
  std::string url{};
  std::string details{};  // Markdown; only a check run shows it.
};

}  // namespace regraft
