#include "base/named_lock.hpp"

#include <fcntl.h>

#include <cerrno>

#include "base/digest.hpp"
#include "base/error.hpp"

namespace regraft {
namespace {

bool set_lock(const Descriptor& file, const std::string& name, short type) {
  struct flock range{};
  range.l_type = type;
  range.l_start = std::stoll(sha256_hex(name).substr(0, 15), nullptr, 16);
  range.l_len = 1;
  if (fcntl(file.get(), F_OFD_SETLK, &range) == 0) return true;
  if (errno == EAGAIN || errno == EACCES) return false;
  throw os_error("cannot lock " + name, errno);
}

}  // namespace

bool try_lock_name(const Descriptor& file, const std::string& name) {
  return set_lock(file, name, F_WRLCK);
}

void unlock_name(const Descriptor& file, const std::string& name) { set_lock(file, name, F_UNLCK); }

}  // namespace regraft
