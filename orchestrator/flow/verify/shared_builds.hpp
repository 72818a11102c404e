// The builds of a platform with `build_needs`: each is made once, on a builder, for all the shards.
#pragma once

#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>

#include "flow/verify/recorded_session.hpp"

namespace regraft::flow {

// Builder after builder failed, so trying another device would not help.
class NoBuilderFinished : public Error {
 public:
  explicit NoBuilderFinished(const std::string& fault) : Error(Kind::kExternal, fault) {}
};

// Thread-safe.
class SharedBuilds {
 public:
  struct Numbered {
    BuildOutcome outcome;
    std::size_t number = 0;  // Among the builds of its source, from 1.
  };

  SharedBuilds(const PlatformContext& context, runner::LeaseRequest lease);

  // A build of the source with a number above `rejected`: one that succeeded, if the last did, else
  // the next. So shards that each try a failing build again make those tries once between them.
  // It calls `before_waiting` unless the build is at hand.
  [[nodiscard]] Numbered get(runner::BuildRequest request, std::size_t rejected,
                             const std::function<void()>& before_waiting);
  // The next `get` makes this artifact again.
  void forget(const std::string& artifact);

 private:
  struct Entry {
    std::vector<BuildOutcome> made{};
    std::exception_ptr error{};  // Whoever asks next would meet it too, an hour later.
    bool is_building = false;
  };

  [[nodiscard]] runner::ArtifactPtr find_cached(const runner::BuildRequest& request,
                                                const runner::ArtifactPtr& like);
  [[nodiscard]] BuildOutcome make(const runner::BuildRequest& request,
                                  const runner::ArtifactPtr& like);

  const PlatformContext& context_;
  runner::LeaseRequest lease_;
  std::mutex mutex_;
  std::condition_variable built_;
  std::map<std::pair<CommitId, CommitId>, Entry> entries_;  // By commit and overlay.
  runner::ArtifactPtr first_;                               // It stands for today's toolchain.
};

}  // namespace regraft::flow
