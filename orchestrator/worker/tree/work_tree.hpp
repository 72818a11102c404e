// A persistent checkout with its build, held by one side of one session at a time.
#pragma once

#include <memory>
#include <string>

#include "model/outcome.hpp"
#include "worker/tree/checkout.hpp"

namespace regraft::worker {

// What a tree is wanted for.
struct TreeOrder {
  Path pool;  // The folder of one repository and one level of trust.
  std::string platform;
  std::string branch;
  bool shares_builds = true;  // A finished build of another branch will do.
  Side side = Side::kHead;
  std::string files;     // The listing's digest.
  std::string settings;  // A digest of all else that a build depends on.
};

class WorkTree {
 public:
  // Takes a free tree: one that has this very build, else the likeliest to need little work.
  explicit WorkTree(TreeOrder order);

  [[nodiscard]] Path root() const { return folder_ / "tree"; }
  // An empty folder outside the checkout, for one command's reports.
  [[nodiscard]] Path fresh_scratch() const;

  // True if it holds the finished build, now exactly as that build left it.
  [[nodiscard]] bool reuse();
  // `commands`, the platform's, are empty where there is nothing to build.
  void prepare(const Listing& listing, std::string_view commands, bool incremental,
               ObjectCache& objects, const Cancel& cancel);

  enum class Progress { kCutOff, kFailed, kBuilt };
  void finish_build(Progress progress);

  // What a tree holds, kept in a file beside it.
  struct Stamp {
    std::string files{};
    std::string settings{};
    Side side = Side::kHead;
    Progress progress = Progress::kCutOff;
  };

 private:
  void save(Progress progress);

  TreeOrder order_;
  Path folder_;
  std::optional<FileLock> lock_;
  Stamp stamp_;
  Manifest manifest_;
};

}  // namespace regraft::worker
