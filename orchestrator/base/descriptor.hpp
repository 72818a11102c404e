// An owned file descriptor.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace regraft {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor() { close(); }

  [[nodiscard]] int get() const { return fd_; }
  [[nodiscard]] bool is_open() const { return fd_ >= 0; }
  void close();

  // Blocks until something can be read and appends it, 64 KiB at most. False at the end.
  [[nodiscard]] bool read_some(std::string& into) const;
  // Blocks until all is written. `what` names the destination in an error.
  void write_all(std::string_view bytes, std::string_view what) const;

 private:
  int fd_ = -1;
};

struct Pipe {
  Descriptor read;
  Descriptor write;
};

// Both ends close on exec.
[[nodiscard]] Pipe make_pipe();

}  // namespace regraft
