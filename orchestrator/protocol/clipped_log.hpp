// Output of any length in bounded memory: its head and its tail.
#pragma once

#include <string>
#include <string_view>

namespace regraft::protocol {

class ClippedLog {
 public:
  // Keeps this many bytes of each end.
  explicit ClippedLog(std::size_t each_end = std::size_t{1} << 20U) : each_end_(each_end) {}

  void append(std::string_view text);
  // With a line that says how much was left out, if any was.
  [[nodiscard]] std::string text() const;

 private:
  std::size_t each_end_;
  std::size_t total_ = 0;
  std::string head_;
  std::string tail_;
};

}  // namespace regraft::protocol
