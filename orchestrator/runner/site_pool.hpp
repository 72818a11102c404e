// The Pool of a site's real runners.
#pragma once

#include "runner/pool.hpp"
#include "runner/runner_site.hpp"

namespace regraft::runner {

class SitePool : public Pool {
 public:
  explicit SitePool(std::unique_ptr<RunnerSite> site) : site_(std::move(site)) {}

  [[nodiscard]] std::vector<std::string> fitting(
      const std::vector<std::string>& needs) const override;
  [[nodiscard]] SessionPtr lease(const LeaseRequest& request) override;

 private:
  std::unique_ptr<RunnerSite> site_;
};

}  // namespace regraft::runner
