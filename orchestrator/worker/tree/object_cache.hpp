// The git objects that a worker has been sent, one file each. Any may be deleted between
// checkouts: what is lacking is asked for again.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "model/source.hpp"
#include "runner/channel.hpp"

namespace regraft::worker {

class ObjectCache {
 public:
  // Waits until no other worker is using the folder, and holds it.
  ObjectCache(Path folder, runner::Channel& channel, const Cancel& cancel);

  // Asks the coordinator for those that are lacking.
  void fetch(const Lineage& lineage, const std::vector<ObjectName>& objects);

  // A file that was cut short, as by a power failure, empties the cache and is an Error.
  void read(const std::string& id, const std::function<void(std::string_view)>& sink) const;
  [[nodiscard]] std::string read(const std::string& id) const;
  void forget(const std::string& id) const;

 private:
  [[nodiscard]] Path file_of(const std::string& id) const;
  [[nodiscard]] std::int64_t receive(const std::string& id);

  Path folder_;
  runner::Channel& channel_;
  FileLock lock_;
};

}  // namespace regraft::worker
