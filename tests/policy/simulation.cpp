#include "policy/simulation.hpp"

#include <fmt/core.h>

#include <utility>

#include "policy/promises.hpp"

namespace regraft::policy {
namespace {

using Shown = CommitStatus::State;
using JobState = ModelJob::State;

constexpr int kSteps = 120;
const Subject kBranch = subject::Branch{"rel"};

// A job between two of its steps.
struct Underway {
  JobPayload payload;
  std::function<JobState()> rest;
};

class Day {
 public:
  Day(unsigned seed, const Policy& policy) : dice_(seed), service_(policy) {
    service_.on_verdict = [this](const ShowVerdict& show) {
      promises_.reported |= promises_.found[show.run];
    };
  }

  std::string play() {
    for (int step = 0; step < kSteps; ++step) {
      if (dice_.one_in(4)) forge_.act();
      if (dice_.one_in(60)) restart();
      dice_.one_in(3) ? deliver() : static_cast<void>(work());
    }
    calm_ = true;
    catch_up();
    while (!forge_.deliveries.empty()) deliver();
    for (int step = 0; work(); ++step) {
      if (step > 1000) return "unanswered: the work never ends";
    }
    return promises_.first_broken();
  }

 private:
  bool goes_wrong(std::size_t count) { return !calm_ && dice_.one_in(count); }

  // The wiring.

  void receive(const JobPayload& payload) {
    const bool is_command = std::holds_alternative<job::Command>(payload);
    if (!is_command || !service_.jobs.contains(ServiceModel::job_key(payload))) {
      service_.queue({payload});
    }
  }

  void deliver() {
    if (forge_.deliveries.empty()) return;
    const auto chosen =
        forge_.deliveries.begin() + static_cast<int>(dice_.below(forge_.deliveries.size()));
    goes_wrong(10) ? missed_.push_back(*chosen) : receive(*chosen);
    if (!goes_wrong(5)) forge_.deliveries.erase(chosen);
  }

  void catch_up() {
    for (const JobPayload& job : std::exchange(missed_, {})) receive(job);
    for (const job::Command& command : forge_.comments) receive(command);
  }

  void cut_short(const std::string& key) {
    const JobPayload& payload = underway_.at(key).payload;
    if (const auto* verify = std::get_if<job::Verify>(&payload)) {
      service_.submit(verify->subject, RunFailed{verify->ticket});
    }
    service_.jobs[key].finish(JobState::kQueued);
    underway_.erase(key);
  }

  void restart() {
    while (!underway_.empty()) cut_short(std::string(underway_.begin()->first));
    catch_up();
  }

  // Begins or ends one job. False where there is nothing to do.
  bool work() {
    const bool git_is_busy = std::ranges::any_of(
        underway_, [](const auto& each) { return lane_of(each.second.payload) == Lane::kGit; });
    std::vector<std::string> ready;
    for (const auto& [key, job] : service_.jobs) {
      const bool can_begin =
          job.state == JobState::kQueued && !(git_is_busy && lane_of(job.payload) == Lane::kGit);
      if (can_begin || job.state == JobState::kRunning) ready.push_back(key);
    }
    if (ready.empty()) return false;
    const std::string key = ready[dice_.below(ready.size())];
    ModelJob& job = service_.jobs[key];
    if (job.state == JobState::kQueued) {
      job.state = JobState::kRunning;
      const JobPayload payload = job.payload;
      underway_[key] = {payload, std::visit([this](const auto& it) { return begin(it); }, payload)};
    } else if (job.interrupted && dice_.one_in(2)) {  // Else it ends before it notices.
      cut_short(key);
    } else {
      job.finish(underway_.at(key).rest());
      underway_.erase(key);
    }
    return true;
  }

  // The jobs. Each looks at the world as it begins, and reports later, when that may be stale.

  using Rest = std::function<JobState()>;

  template <class Other>
  Rest begin(const Other& /*job*/) {
    return [] { return JobState::kEnded; };
  }

  Rest begin(const job::LookAtBranch& /*look*/) {
    return [this, tip = forge_.tip] {
      if (tip != CommitId("0")) service_.submit(kBranch, BranchSeen{tip, CommitId("0")});
      for (const PullNumber number : kIntoBranch) {
        if (!is_followed(service_.check(subject::PullRequest{number}))) continue;
        service_.queue({job::LookAtPullRequest{number}});
      }
      return JobState::kEnded;
    };
  }

  void look_at_label(bool labelled) {
    if (labelled && !has_label(service_.wanted(), kSource, "rel")) ++promises_.picks_allowed;
    service_.submit(labelled ? BackportEvent(LabelSeen{{kSource, "rel", "ann"}})
                             : LabelRemoved{kSource, "rel"});
  }

  Rest begin(const job::LookAtPullRequest& look) {
    if (look.number == kSource) {
      return [this, labelled = forge_.labelled, merged = forge_.merged] {
        const auto backport = service_.jobs.find("backport rel #1");
        if (merged && backport != service_.jobs.end() &&
            backport->second.state == JobState::kWaiting) {
          service_.submit(ChangeMayHaveLanded{});
        }
        look_at_label(labelled);
        return JobState::kEnded;
      };
    }
    const Subject subject = subject::PullRequest{look.number};
    const SimulatedPull pull = forge_.pulls[look.number];
    PullRequestSeen seen{{.target = "rel",
                          .head = pull.head,
                          .base = forge_.tip,
                          .trusted = look.number != kOutsiders}};
    seen.fetched = may_run(service_.check(subject), seen.comparison);
    return [=, this] {
      service_.submit(subject, pull.open ? CheckEvent(seen) : SubjectGone{});
      if (!pull.open) promises_.approved_now.erase(look.number);
      return JobState::kEnded;
    };
  }

  void obey_on_pull(PullNumber number, const std::string& body) {
    const Subject subject = subject::PullRequest{number};
    const CommitId head = forge_.pulls[number].head;
    if (!forge_.pulls[number].open) return;
    if (body == "cancel") {
      if (service_.submit(subject, CancelAsked{head})) promises_.cancelled.insert(head);
    } else if (body == "waive") {
      const auto run = waivable_run(service_.check(subject), head);
      if (!run || service_.run_states[*run] != Shown::kFailure) return;
      promises_.waived.insert(head);
      service_.run_states[*run] = Shown::kSuccess;
      service_.submit(subject, Waived{});
    } else if (body == "rerun" || body == head.hex()) {
      if (body != "rerun") promises_.ever_approved.insert(promises_.approved_now[number] = head);
      promises_.cancelled.erase(head);
      ++promises_.repeats_allowed[number];
      service_.submit(subject, body == "rerun" ? CheckEvent(RerunAsked{head}) : Approved{head});
    }
  }

  Rest begin(const job::Command& command) {
    return [this, number = command.comment.number, body = command.comment.body] {
      if (number > 2) {
        obey_on_pull(number, body);
      } else if (body == "backport") {
        ++promises_.picks_allowed;
        promises_.asking[number] = true;
        service_.submit(BackportAsked{{number, "", "ann"}});
      } else {
        if (number == kSource) look_at_label(forge_.labelled);
        promises_.asking[number] = false;
        service_.submit(BackportCancelled{number});
      }
      return JobState::kEnded;
    };
  }

  Rest begin(const job::Backport& job) {
    if (!is_current(service_.wanted(), job.ticket)) return begin(job::CatchUp{});
    return [this, ticket = job.ticket, merged = forge_.merged] {
      if (!merged) {
        service_.submit(ChangeNotLanded{ticket});
        return JobState::kWaiting;
      }
      if (goes_wrong(4)) {
        service_.submit(BackportFailed{ticket, {"the forge is down", false, 9}});
        return JobState::kQueued;
      }
      // One that was overtaken while it ran is made again, which changes nothing on the forge.
      if (is_current(service_.wanted(), ticket)) {
        promises_.expect(--promises_.picks_allowed >= 0,
                         "twice: a backport was made more often than asked for");
      }
      service_.submit(BackportTried{ticket, 1, "Backported", true});
      return JobState::kEnded;
    };
  }

  Rest begin(const job::Verify& job) {
    if (!is_current(service_.check(job.subject), job.ticket)) return begin(job::CatchUp{});
    promises_.expect(
        job.comparison.trusted || promises_.ever_approved.contains(job.comparison.head),
        "unapproved: an outsider's commit ran");
    const RunId run = ++runs_;
    service_.submit(job.subject, RunStarted{job.ticket, run});
    return [=, this] { return finish_run(job, run); };
  }

  JobState finish_run(const job::Verify& job, RunId run) {
    const CommitId& head = job.comparison.head;
    const CommitId& base = job.comparison.base;
    const auto* pull = std::get_if<subject::PullRequest>(&job.subject);
    if (goes_wrong(15)) {
      service_.submit(job.subject, RunFailed{job.ticket, {"the disk is full", true}});
      promises_.spoilt.insert({head, base});
      return JobState::kEnded;
    }
    Reach reach = goes_wrong(4) ? Reach::kOutage : Reach::kDecided;
    if (goes_wrong(12)) reach = Reach::kPartial;
    Shown& shown = service_.run_states[run] = Shown::kError;
    if (reach == Reach::kPartial) promises_.spoilt.insert({head, base});
    if (reach == Reach::kDecided) {
      if (pull == nullptr) promises_.found[run] = forge_.bugs[head] & ~forge_.bugs[base];
      const bool fails = pull == nullptr
                             ? promises_.found[run] != 0
                             : forge_.is_broken(head, base) && !promises_.waived.contains(head);
      shown = fails ? Shown::kFailure : Shown::kSuccess;
      const bool is_repeat = !promises_.decided.insert({head, base}).second;
      promises_.expect(
          !is_repeat || (pull != nullptr && --promises_.repeats_allowed[pull->number] +
                                                    forge_.pulls[pull->number].state_changes >=
                                                0),
          fmt::format("twice: {} was compared with {} again, unasked", head, base));
    }
    service_.submit(job.subject, RunFinished{job.ticket, run, reach});
    return JobState::kEnded;
  }

  Dice dice_;
  SimulatedForge forge_{dice_};
  ServiceModel service_;
  Promises promises_{forge_, service_};
  std::map<std::string, Underway> underway_;
  std::vector<JobPayload> missed_;
  bool calm_ = false;
  RunId runs_ = 0;
};

}  // namespace

std::string simulate_day(unsigned seed, const Policy& policy) { return Day(seed, policy).play(); }

}  // namespace regraft::policy
