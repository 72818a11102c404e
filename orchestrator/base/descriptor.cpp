#include "base/descriptor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/error.hpp"

namespace regraft {

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  if (this != &other) {
    close();
    fd_ = std::exchange(other.fd_, -1);
  }
  return *this;
}

void Descriptor::close() {
  if (is_open()) ::close(std::exchange(fd_, -1));
}

bool Descriptor::read_some(std::string& into) const {
  std::array<char, 65536> buffer;  // NOLINT(*-member-init): read() fills what we use.
  while (true) {
    const ssize_t count = ::read(fd_, buffer.data(), buffer.size());
    if (count >= 0) {
      into.append(buffer.data(), static_cast<std::size_t>(count));
      return count > 0;
    }
    if (errno != EINTR) throw os_error("cannot read", errno);
  }
}

void Descriptor::write_all(std::string_view bytes, std::string_view what) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(fd_, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else if (const int number = errno; number != EINTR) {
      throw os_error(fmt::format("cannot write to {}", what), number);
    }
  }
}

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw os_error("cannot make a pipe", errno);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace regraft
