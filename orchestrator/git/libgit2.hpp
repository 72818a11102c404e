// Starting libgit2, and checking what it returns.
#pragma once

#include <string_view>

namespace regraft::git {

// Call before any of its functions. Thread-safe, and cheap after the first time.
void start_libgit2();
// A negative status is an external error: "`what`: " and libgit2's words.
void check_libgit2(int status, std::string_view what);

}  // namespace regraft::git
