// Locks by name, among processes and threads. A name stands for one byte of an open file, so a lock
// leaves nothing behind, and ends when that file is closed.
#pragma once

#include <string>

#include "base/descriptor.hpp"

namespace regraft {

// False where somebody else holds it.
[[nodiscard]] bool try_lock_name(const Descriptor& file, const std::string& name);
void unlock_name(const Descriptor& file, const std::string& name);

}  // namespace regraft
