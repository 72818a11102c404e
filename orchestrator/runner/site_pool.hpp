// The Pool of a site's real runners.
#pragma once

#include "runner/pool.hpp"
#include "runner/runner_site.hpp"
#include "runner/slot_queue.hpp"

namespace regraft::runner {

class SitePool : public Pool {
 public:
  explicit SitePool(std::unique_ptr<RunnerSite> site)
      : site_(std::move(site)), queue_(SlotQueue::of(site_->state_dir())) {}

  [[nodiscard]] std::vector<std::string> fitting(
      const std::vector<std::string>& needs) const override;
  [[nodiscard]] int slots(const std::vector<std::string>& needs) const override;
  [[nodiscard]] SessionPtr lease(const LeaseRequest& request) override;
  [[nodiscard]] ArtifactPtr find_artifact(const BuildRequest& request,
                                          const ArtifactPtr& like) const override {
    return site_->artifacts().find_like(request, like);
  }
  [[nodiscard]] Descriptor take_turn(const BuildRequest& request, bool trusted,
                                     const Cancel& cancel) const override {
    return site_->artifacts().take_turn(request, trusted, cancel);
  }

 private:
  std::unique_ptr<RunnerSite> site_;
  std::shared_ptr<SlotQueue> queue_;
};

}  // namespace regraft::runner
