// Runners that start no process. Every commit has the tests Steady and Fragile.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <set>

#include "runner/pool.hpp"

namespace regraft::flow {

class FakePool : public runner::Pool {
 public:
  std::vector<std::string> runners = {"first", "second"};  // They have no labels.
  std::set<std::string> dying{};                           // Runners that are lost at each build.
  std::set<CommitId> unbuildable{};
  std::set<CommitId> failing{};  // Where Fragile fails.
  std::function<void()> on_run{};
  std::atomic<int> leases = 0;

  [[nodiscard]] std::vector<std::string> fitting(
      const std::vector<std::string>& needs) const override {
    return needs.empty() ? runners : std::vector<std::string>();
  }

  [[nodiscard]] int slots(const std::vector<std::string>& needs) const override {
    return static_cast<int>(fitting(needs).size());
  }

  [[nodiscard]] runner::SessionPtr lease(const runner::LeaseRequest& request) override {
    ++leases;
    const auto times_failed = [&](const std::string& name) {
      return std::ranges::count(request.avoid, name);
    };
    return std::make_unique<Session>(*this, std::ranges::min(runners, {}, times_failed));
  }

 private:
  class Session : public runner::Session {
   public:
    Session(const FakePool& pool, std::string name) : pool_(pool), name_(std::move(name)) {}

    [[nodiscard]] const std::string& runner() const override { return name_; }
    [[nodiscard]] const std::string& host() const override { return name_; }
    [[nodiscard]] const std::vector<Device>& devices() const override { return devices_; }
    void report_fault(std::string_view /*problem*/) override {}

    [[nodiscard]] BuildResult build(const runner::BuildRequest& request,
                                    const runner::OutputSink& /*sink*/) override {
      if (pool_.dying.contains(name_)) throw runner::RunnerFault(name_, "the connection was lost");
      built_.at(static_cast<std::size_t>(request.side)) = request.source.commit;
      if (!pool_.unbuildable.contains(request.source.commit)) return {};
      return {.problem = "the build ended with exit status 2",
              .log = "a.c:1:1: error: expected ';'\n"};
    }

    [[nodiscard]] runner::MadeArtifact make_artifact(const runner::BuildRequest& request,
                                                     const runner::OutputSink& sink) override {
      const BuildResult result = build(request, sink);
      if (!result.ok()) return {result};
      return {result, std::make_shared<runner::Artifact>(
                          runner::Artifact{request.source.commit.hex(), name_})};
    }

    void take_artifact(const runner::BuildRequest& request,
                       const runner::ArtifactPtr& artifact) override {
      built_.at(static_cast<std::size_t>(request.side)) = CommitId(artifact->id);
    }

    [[nodiscard]] Batch run(Side side, const config::Suite& /*suite*/,
                            const std::vector<std::string>& tests,
                            const runner::OutputSink& /*sink*/) override {
      if (pool_.on_run) pool_.on_run();
      const bool is_broken = pool_.failing.contains(built_.at(static_cast<std::size_t>(side)));
      const std::vector<std::string> all = {"Steady", "Fragile"};
      Batch batch;
      for (const std::string& id : tests.empty() ? all : tests) {
        if (std::ranges::count(all, id) == 0) {
          batch.absent.push_back(id);
        } else if (id == "Fragile" && is_broken) {
          batch.results.push_back({id, Outcome::kFailed, {}, "expected 1, got 2"});
        } else {
          batch.results.push_back({id});
        }
      }
      return batch;
    }

    [[nodiscard]] TestListing list(Side /*side*/, const config::Suite& /*suite*/,
                                   const runner::OutputSink& /*sink*/) override {
      return {.groups = {{"Steady"}, {"Fragile"}}};
    }

    [[nodiscard]] Batch run_part(Side side, const config::Suite& suite,
                                 const std::vector<std::string>& tests,
                                 const runner::OutputSink& sink) override {
      return run(side, suite, tests, sink);
    }

   private:
    const FakePool& pool_;
    std::string name_;
    std::vector<Device> devices_;
    std::array<CommitId, 2> built_;
  };
};

}  // namespace regraft::flow
