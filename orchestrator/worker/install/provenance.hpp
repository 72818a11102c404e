// Telling a side's own code among the files that its build installed from the dependencies and
// shared settings that it also wrote. Only the first may ever be removed.
#pragma once

#include <map>
#include <set>
#include <string>

#include "worker/tree/manifest.hpp"

namespace regraft::worker {

class Provenance {
 public:
  // Of the built checkout.
  explicit Provenance(Path root);

  // A copy of one of the checkout's files, a program named like one (installing rewrites its
  // library path), or a new file or link that points into the checkout.
  [[nodiscard]] bool is_own_code(const std::string& path, bool is_new) const;

 private:
  Path root_;
  std::multimap<std::int64_t, std::string> by_size_;
  std::set<std::string> names_;
};

// Whether two files have the same bytes, or two links the same target.
[[nodiscard]] bool have_same_content(const Path& one, const Path& other);

}  // namespace regraft::worker
