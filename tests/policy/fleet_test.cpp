// A day of 200 backports on 256 devices, played through `split_tests` and `deal` a minute at a
// time. docs/figures.md quotes what it prints.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <random>
#include <tuple>
#include <utility>

#include "policy/dealing.hpp"
#include "policy/splitting.hpp"

namespace regraft::policy {
namespace {

using namespace std::chrono_literals;

constexpr int kBackports = 200;
constexpr int kParallelRuns = 32;
constexpr int kBranches = 8;
constexpr int kSuites = 2;
constexpr int kShards = 8;
constexpr int kSlots = 8;               // Of each runner.
constexpr Duration kStep = 1min;        // A freed slot idles until the next one.
constexpr Duration kLeaseStart = 2min;  // Starting a worker and sending it the build.
constexpr Duration kBuild = 1h;
constexpr Duration kReruns = 10min;

enum Kind : std::size_t { kCuda, kRocm, kBuilder };
constexpr std::array kRunnersOf = {16, 16, 8};

struct FleetFigures {
  double busy = 0;  // The share of all devices that run tests, while a run or a shard waits.
  Duration waiting{};
  Duration persons_median{};
  Duration others_median{};
  Duration slowest{};
};

class Fleet {
 public:
  // `holds_device` is the control: each shard builds on its own device.
  explicit Fleet(bool holds_device) : holds_device_(holds_device) {
    for (const Kind kind : {kCuda, kRocm, kBuilder}) {
      for (int number = 0; number < kRunnersOf.at(kind); ++number) {
        names_.at(kind).push_back(fmt::format("{}-{}", static_cast<int>(kind), number));
        for (int slot = 0; slot < kSlots; ++slot) free_.push_back({names_.at(kind).back(), slot});
      }
    }
    std::vector<std::vector<std::string>> groups;
    for (int test = 0; test < 300; ++test) {  // Six hours or so, a quarter of it in a few tests.
      groups.push_back({std::to_string(test)});
      durations_[groups.back().front()] = between(5s, test % 30 == 0 ? 20min : 2min);
    }
    parts_ = split_tests(groups, durations_, kShards);
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      runs_.at(run) = {between(0h, 10h), random_() % 10 == 0, 2 * kSuites * kShards};
      at(runs_.at(run).arrival, [this, run] { queued_.push_back(run); });
    }
  }

  FleetFigures play() {
    FleetFigures figures;
    double busy = 0;
    for (; !events_.empty() || !waiters_.empty(); now_ += kStep) {
      while (!events_.empty() && events_.begin()->first <= now_) {
        events_.extract(events_.begin()).mapped()();
      }
      admit();
      serve();
      if (queued_.empty() && std::ranges::none_of(jobs_, &Job::on_device)) continue;
      figures.waiting += kStep;
      busy += testing_ / (2.0 * kRunnersOf[kCuda] * kSlots);
    }
    figures.busy = busy / static_cast<double>(figures.waiting / kStep);
    std::array<std::vector<Duration>, 2> took;
    for (const Run& run : runs_) {
      EXPECT_EQ(run.left, 0);
      took.at(run.by_person ? 1 : 0).push_back(run.end - run.arrival);
      figures.slowest = std::max(figures.slowest, run.end - run.arrival);
    }
    for (auto& some : took) std::ranges::sort(some);
    figures.others_median = took[0][took[0].size() / 2];
    figures.persons_median = took[1][took[1].size() / 2];
    return figures;
  }

 private:
  struct Run {
    Duration arrival{};
    bool by_person = false;
    int left = 0;
    Duration end{};
  };
  struct Job {
    std::size_t run = 0;
    bool on_device = false;
    Duration idle{};  // Before its tests start.
    Duration tests{};
    std::function<void(const std::string& runner)> then{};
    Duration since{};
  };
  struct Tip {
    bool is_asked_for = false;
    bool is_built = false;
    std::vector<std::function<void()>> waiting{};
  };

  Duration between(Duration low, Duration high) {
    return low + (high - low) * static_cast<Duration::rep>(random_() % 1000) / 1000;
  }
  void at(Duration time, std::function<void()> event) { events_.emplace(time, std::move(event)); }

  void queue(Job job, std::vector<std::string> runners, Duration expected = {}) {
    const Run& run = runs_.at(job.run);
    job.since = now_;
    waiters_.push_back({{run.by_person, 0, run.arrival.count(), expected}, {}, std::move(runners)});
    jobs_.push_back(std::move(job));
  }

  void build(std::size_t run, const std::function<void()>& then) {
    queue({run, false, kBuild, {}, [then](const std::string&) { then(); }}, names_[kBuilder]);
  }

  void start_platform(std::size_t run, Kind kind) {
    const auto start_shards = [this, run, kind] {
      for (int suite = 0; suite < kSuites; ++suite) {
        for (const Part& part : parts_) {
          queue({run, true, holds_device_ ? kBuild : kLeaseStart,
                 between(part.length * 4 / 5, part.length * 6 / 5),
                 [this, run, kind](const std::string& runner) { judge(run, kind, runner); }},
                names_.at(kind), part.length);
        }
      }
    };
    holds_device_ ? start_shards() : build(run, start_shards);
  }

  // One shard in twenty has a failure. It needs the branch's tip, which moves every four hours, and
  // then its own runner again.
  void judge(std::size_t run, Kind kind, const std::string& runner) {
    const auto finish = [this, run](const std::string&) {
      if (--runs_.at(run).left > 0) return;
      runs_.at(run).end = now_;
      --running_;
    };
    if (random_() % 20 != 0) return finish(runner);
    const auto compare = [=, this] { queue({run, true, kLeaseStart, kReruns, finish}, {runner}); };
    Tip& tip = tips_[{run % kBranches, kind, runs_.at(run).arrival / 4h}];
    if (tip.is_built) return compare();
    tip.waiting.emplace_back(compare);
    if (std::exchange(tip.is_asked_for, true)) return;
    build(run, [&tip] {
      tip.is_built = true;
      for (const auto& resume : tip.waiting) resume();
    });
  }

  // As the service does, a person's first.
  void admit() {
    for (; running_ < kParallelRuns && !queued_.empty(); ++running_) {
      const auto next = std::ranges::max_element(
          queued_, {}, [&](std::size_t run) { return runs_.at(run).by_person; });
      for (const Kind kind : {kCuda, kRocm}) start_platform(*next, kind);
      queued_.erase(next);
    }
  }

  void serve() {
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
      waiters_[i].waited = now_ - jobs_[i].since;
      waiters_[i].urgency.shards_left = runs_.at(jobs_[i].run).left;
    }
    for (const auto [waiter, slot] : deal(waiters_, free_)) {
      const Job job = std::exchange(jobs_[waiter], {});
      const FreeSlot held = std::exchange(free_[slot], {});
      waiters_[waiter].runners.clear();
      at(now_ + job.idle, [this, job] { testing_ += job.on_device ? 1 : 0; });
      at(now_ + job.idle + job.tests, [this, job, held] {
        testing_ -= job.on_device ? 1 : 0;
        free_.push_back(held);
        job.then(held.runner);
      });
    }
    std::erase_if(jobs_, [](const Job& job) { return !job.then; });
    std::erase_if(waiters_, [](const Waiter& waiter) { return waiter.runners.empty(); });
    std::erase_if(free_, [](const FreeSlot& slot) { return slot.runner.empty(); });
  }

  bool holds_device_;
  std::mt19937 random_{1};
  std::array<std::vector<std::string>, 3> names_;
  Durations durations_;
  std::vector<Part> parts_;
  std::array<Run, kBackports> runs_;
  std::map<std::tuple<std::size_t, Kind, Duration::rep>, Tip> tips_;
  std::multimap<Duration, std::function<void()>> events_;
  std::vector<Job> jobs_;  // Side by side with the next.
  std::vector<Waiter> waiters_;
  std::vector<FreeSlot> free_;
  Duration now_{};
  std::vector<std::size_t> queued_;
  int running_ = 0;
  int testing_ = 0;
};

FleetFigures play_day(bool holds_device) {
  const FleetFigures day = Fleet(holds_device).play();
  fmt::print("busy {:.1f}% for {}; median run {}, a person's {}; slowest {}\n", 100 * day.busy,
             format_duration(day.waiting), format_duration(day.others_median),
             format_duration(day.persons_median), format_duration(day.slowest));
  return day;
}

TEST(Fleet, KeepsDevicesBusyWhileWorkWaits) {
  const FleetFigures day = play_day(false);
  EXPECT_GT(day.waiting, 8h) << "the day must be a crowded one";
  EXPECT_GE(day.busy, 0.85);
  EXPECT_LT(day.persons_median * 2, day.others_median);
}

TEST(Fleet, BuildingOnTheDevicesWouldMissTheTarget) { EXPECT_LT(play_day(true).busy, 0.5); }

}  // namespace
}  // namespace regraft::policy
