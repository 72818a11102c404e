// How a program ended.
#pragma once

#include <string>

namespace regraft {

struct Exit {
  int code = 0;    // Meaningful when `signal` is 0.
  int signal = 0;  // The signal that ended it.

  [[nodiscard]] bool ok() const { return code == 0 && signal == 0; }
  // "exit status 2", "signal 11 (Segmentation fault)".
  [[nodiscard]] std::string describe() const;
};

}  // namespace regraft
