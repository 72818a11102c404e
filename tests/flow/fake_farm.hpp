// Builders and devices that start no process, with one slot each. What a commit's tests do is told
// to it, and it notes all that it is asked to do.
#pragma once

#include <algorithm>
#include <array>
#include <condition_variable>
#include <map>
#include <mutex>
#include <set>

#include "runner/pool.hpp"

namespace regraft::flow {

class FakeFarm : public runner::Pool {
 public:
  using Names = std::vector<std::string>;

  struct Code {
    Names tests = {"a", "b", "c", "d", "e", "f", "g", "h"};
    std::set<std::string> failing{};
    std::set<std::string> skipping{};
    std::set<std::string> passed_over{};           // Listed, and never run.
    std::map<std::string, std::string> victims{};  // Each fails after this other test.
    std::string eats_report{};                     // A process that runs this test writes none.
    bool ignores_selection = false;
    bool lists = true;
    bool builds = true;
  };

  struct Work {
    std::string what;  // "build", "list", "part" or "run".
    std::string runner{};
    CommitId commit{};
    Names tests{};
    int lease = 0;
  };

  Names builders = {"builder"};  // Their label is "compiler", and the others' is "device".
  Names devices = {"d0", "d1", "d2", "d3"};
  std::vector<Device> gpus{};
  std::map<CommitId, Code> code{};
  std::set<std::string> lost{};  // Runners that fail at whatever they are asked.
  std::map<std::string, Duration> durations{};
  std::function<void(const Work&)> before{};  // It may block, or throw.

  [[nodiscard]] std::vector<Work> done(std::string_view what, const CommitId& commit = {}) const {
    const std::scoped_lock lock(mutex_);
    std::vector<Work> some;
    std::ranges::copy_if(work_, std::back_inserter(some), [&](const Work& work) {
      return work.what == what && (commit.empty() || work.commit == commit);
    });
    return some;
  }
  [[nodiscard]] int leases() const { return leases_; }
  void forget_work() { work_.clear(); }
  // False if that takes so long that it must be a hang.
  [[nodiscard]] bool wait_until_devices_are_free() {
    std::unique_lock lock(mutex_);
    return freed_.wait_for(lock, std::chrono::minutes(1), [&] {
      return std::ranges::none_of(devices, [&](const auto& name) { return busy_.contains(name); });
    });
  }

  [[nodiscard]] Names fitting(const Names& needs) const override {
    return needs == Names{"compiler"} ? builders : devices;
  }
  [[nodiscard]] int slots(const Names& needs) const override {
    return static_cast<int>(fitting(needs).size());
  }

  [[nodiscard]] runner::SessionPtr lease(const runner::LeaseRequest& request) override {
    Names names = request.back_to.empty() ? fitting(request.labels()) : Names{request.back_to};
    const auto has_failed = [&](const auto& name) {
      return std::ranges::count(request.avoid, name) > 0;
    };
    if (!std::ranges::all_of(names, has_failed)) std::erase_if(names, has_failed);
    std::unique_lock lock(mutex_);
    auto name = names.end();
    freed_.wait(lock, [&] {
      name = std::ranges::find_if(names, [&](const auto& some) { return !busy_.contains(some); });
      return name != names.end();
    });
    busy_.insert(*name);
    return std::make_unique<Session>(*this, *name, ++leases_);
  }

 private:
  class Session : public runner::Session {
   public:
    Session(FakeFarm& farm, std::string name, int lease)
        : farm_(farm), name_(std::move(name)), lease_(lease) {}
    ~Session() override {
      const std::scoped_lock lock(farm_.mutex_);
      farm_.busy_.erase(name_);
      farm_.freed_.notify_all();
    }

    [[nodiscard]] const std::string& runner() const override { return name_; }
    [[nodiscard]] const std::string& host() const override { return name_; }
    [[nodiscard]] const std::vector<Device>& devices() const override { return farm_.gpus; }
    void report_fault(std::string_view /*problem*/) override {}

    [[nodiscard]] BuildResult build(const runner::BuildRequest& request,
                                    const runner::OutputSink& /*sink*/) override {
      held(request.side) = request.source.commit;
      if (note("build", request.side, {}).builds) return {};
      return {.problem = "the build ended with exit status 2", .log = "a.c:1:1: error: no\n"};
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
      held(request.side) = CommitId(artifact->id);
    }

    [[nodiscard]] TestListing list(Side side, const config::Suite& /*suite*/,
                                   const runner::OutputSink& /*sink*/) override {
      const Code code = note("list", side, {});
      if (!code.lists) return {.unsplittable = "its `list` command failed"};
      TestListing listing;
      for (const std::string& test : code.tests) listing.groups.push_back({test});
      return listing;
    }

    [[nodiscard]] Batch run(Side side, const config::Suite& /*suite*/, const Names& tests,
                            const runner::OutputSink& /*sink*/) override {
      const Code code = note("run", side, tests);
      return play(code, tests.empty() ? code.tests : tests);
    }

    [[nodiscard]] Batch run_part(Side side, const config::Suite& /*suite*/, const Names& tests,
                                 const runner::OutputSink& /*sink*/) override {
      const Code code = note("part", side, tests);
      return play(code, code.ignores_selection ? code.tests : tests);
    }

   private:
    CommitId& held(Side side) { return held_.at(static_cast<std::size_t>(side)); }

    Code note(const char* what, Side side, const Names& tests) {
      if (farm_.lost.contains(name_)) throw runner::RunnerFault(name_, "the connection was lost");
      const Work work{what, name_, held(side), tests, lease_};
      if (farm_.before) farm_.before(work);
      const std::scoped_lock lock(farm_.mutex_);
      farm_.work_.push_back(work);
      return farm_.code[work.commit];
    }

    [[nodiscard]] Batch play(const Code& code, const Names& tests) const {
      if (std::ranges::count(tests, code.eats_report) > 0) {
        return {.not_run = tests, .problem = "it wrote no report"};
      }
      Batch batch;
      std::set<std::string> ran;
      for (const std::string& id : tests) {
        if (std::ranges::count(code.tests, id) == 0 || code.passed_over.contains(id)) {
          batch.absent.push_back(id);
          continue;
        }
        TestResult& result = batch.results.emplace_back(TestResult{id});
        if (farm_.durations.contains(id)) result.duration = farm_.durations.at(id);
        if (code.skipping.contains(id)) result.outcome = Outcome::kSkipped;
        if (code.failing.contains(id) ||
            (code.victims.contains(id) && ran.contains(code.victims.at(id)))) {
          result = {id, Outcome::kFailed, {}, "expected 1, got 2"};
        }
        ran.insert(id);
      }
      return batch;
    }

    FakeFarm& farm_;
    std::string name_;
    int lease_;
    std::array<CommitId, 2> held_;
  };

  mutable std::mutex mutex_;
  std::condition_variable freed_;
  std::set<std::string> busy_;
  std::vector<Work> work_;
  int leases_ = 0;
};

}  // namespace regraft::flow
