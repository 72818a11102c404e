#include "policy/simulation.hpp"

#include <fmt/core.h>

#include <array>
#include <random>
#include <set>
#include <utility>

#include "base/text.hpp"

namespace regraft::policy {
namespace {

using Shown = CommitStatus::State;
using JobState = ModelJob::State;
using Bugs = unsigned;  // One bit each.

constexpr int kSteps = 120;
constexpr PullNumber kSource = 1;  // It is to be backported. #2 is an issue that also asks.
constexpr PullNumber kOutsiders = 4;
constexpr std::array<PullNumber, 2> kIntoBranch = {3, kOutsiders};
const Subject kBranch = subject::Branch{"rel"};

struct SimulatedPull {
  CommitId head{};
  bool open = true;
};

// A job between two of its steps.
struct Underway {
  JobPayload payload;
  std::function<JobState()> rest;
};

class Day {
 public:
  Day(unsigned seed, const Policy& policy) : random_(seed), service_(policy) {
    bugs_[tip_] = 0;
    for (const PullNumber number : kIntoBranch) push_to_pull(number);
    service_.on_verdict = [this](const ShowVerdict& show) { reported_ |= found_[show.run]; };
  }

  std::string play() {
    for (int step = 0; step < kSteps; ++step) {
      if (one_in(4)) act();
      if (one_in(60)) restart();
      one_in(3) ? deliver() : static_cast<void>(work());
    }
    calm_ = true;
    catch_up();
    while (!deliveries_.empty()) deliver();
    for (int step = 0; work(); ++step) {
      if (step > 1000) return "unanswered: the work never ends";
    }
    check_branch();
    for (const PullNumber number : kIntoBranch) check_pull(number);
    check_requests();
    return broken_;
  }

 private:
  std::size_t below(std::size_t count) { return random_() % count; }
  bool one_in(std::size_t count) { return below(count) == 0; }
  bool goes_wrong(std::size_t count) { return !calm_ && one_in(count); }

  void expect(bool holds, const std::string& promise) {
    if (!holds && broken_.empty()) broken_ = promise;
  }

  // What people do.

  CommitId new_commit(Bugs bugs) {
    CommitId commit(std::to_string(bugs_.size()));
    bugs_[commit] = bugs;
    return commit;
  }

  // A head's bugs are those of the branch that it clashes with; all ones is broken on any base.
  void push_to_pull(PullNumber number) {
    pulls_[number].head = new_commit(one_in(4) ? ~Bugs{0} : Bugs{1} << below(6));
    deliveries_.emplace_back(job::LookAtPullRequest{number});
  }

  bool is_broken(const CommitId& head, const CommitId& base) {
    return bugs_[head] == ~Bugs{0} || (bugs_[head] & bugs_[base]) != 0;
  }

  void comment(PullNumber number, const std::string& body) {
    comments_.push_back({{std::ssize(comments_) + 1, number, "ann", body}});
    deliveries_.emplace_back(comments_.back());
  }

  void act() {
    const PullNumber number = kIntoBranch.at(below(kIntoBranch.size()));
    const std::size_t choice = below(12);
    if (choice < 3) {
      tip_ = new_commit(bugs_[tip_] | (one_in(2) ? Bugs{1} << next_bug_++ % 31 : 0));
      deliveries_.emplace_back(job::LookAtBranch{"rel"});
    } else if (choice == 3) {
      push_to_pull(number);
    } else if (choice == 4) {
      pulls_[number].open = !pulls_[number].open;
      ++repeats_allowed_[number];
      deliveries_.emplace_back(job::LookAtPullRequest{number});
    } else if (choice < 8) {
      const std::array<std::string, 5> bodies = {"rerun", "cancel", "waive", pulls_[number].head,
                                                 pulls_[number].head};
      comment(number, bodies.at(below(bodies.size())));
    } else if (choice < 10) {
      comment(one_in(2) ? kSource : 2, one_in(3) ? "cancel" : "backport");
    } else {
      merged_ = merged_ || one_in(4);
      labelled_ = one_in(2);
      deliveries_.emplace_back(job::LookAtPullRequest{kSource});
    }
  }

  // The wiring.

  void receive(const JobPayload& payload) {
    const bool is_command = std::holds_alternative<job::Command>(payload);
    if (!is_command || !service_.jobs.contains(ServiceModel::job_key(payload))) {
      service_.queue({payload});
    }
  }

  void deliver() {
    if (deliveries_.empty()) return;
    const auto chosen = deliveries_.begin() + static_cast<int>(below(deliveries_.size()));
    goes_wrong(10) ? missed_.push_back(*chosen) : receive(*chosen);
    if (!goes_wrong(5)) deliveries_.erase(chosen);
  }

  void catch_up() {
    for (const JobPayload& job : std::exchange(missed_, {})) receive(job);
    for (const job::Command& command : comments_) receive(command);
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
    const std::string key = ready[below(ready.size())];
    ModelJob& job = service_.jobs[key];
    if (job.state == JobState::kQueued) {
      job.state = JobState::kRunning;
      const JobPayload payload = job.payload;
      underway_[key] = {payload, std::visit([this](const auto& it) { return begin(it); }, payload)};
    } else if (job.interrupted && one_in(2)) {  // Else it ends before it notices.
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
    return [this, tip = tip_] {
      if (tip != CommitId("0")) service_.submit(kBranch, BranchSeen{tip, CommitId("0")});
      for (const PullNumber number : kIntoBranch) {
        if (!is_followed(service_.check(subject::PullRequest{number}))) continue;
        service_.queue({job::LookAtPullRequest{number}});
      }
      return JobState::kEnded;
    };
  }

  void look_at_label(bool labelled) {
    if (labelled && !has_label(service_.wanted(), kSource, "rel")) ++picks_allowed_;
    service_.submit(labelled ? BackportEvent(LabelSeen{{kSource, "rel", "ann"}})
                             : LabelRemoved{kSource, "rel"});
  }

  Rest begin(const job::LookAtPullRequest& look) {
    if (look.number == kSource) {
      return [this, labelled = labelled_, merged = merged_] {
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
    const SimulatedPull pull = pulls_[look.number];
    PullRequestSeen seen{
        {.target = "rel", .head = pull.head, .base = tip_, .trusted = look.number != kOutsiders}};
    seen.fetched = may_run(service_.check(subject), seen.comparison);
    return [=, this] {
      service_.submit(subject, pull.open ? CheckEvent(seen) : SubjectGone{});
      if (!pull.open) approved_now_.erase(look.number);
      return JobState::kEnded;
    };
  }

  void obey_on_pull(PullNumber number, const std::string& body) {
    const Subject subject = subject::PullRequest{number};
    const CommitId head = pulls_[number].head;
    if (!pulls_[number].open) return;
    if (body == "cancel") {
      if (service_.submit(subject, CancelAsked{head})) cancelled_.insert(head);
    } else if (body == "waive") {
      const auto run = waivable_run(service_.check(subject), head);
      if (!run || service_.run_states[*run] != Shown::kFailure) return;
      waived_.insert(head);
      service_.run_states[*run] = Shown::kSuccess;
      service_.submit(subject, Waived{});
    } else if (body == "rerun" || body == head.hex()) {
      if (body != "rerun") ever_approved_.insert(approved_now_[number] = head);
      cancelled_.erase(head);
      ++repeats_allowed_[number];
      service_.submit(subject, body == "rerun" ? CheckEvent(RerunAsked{head}) : Approved{head});
    }
  }

  Rest begin(const job::Command& command) {
    return [this, number = command.comment.number, body = command.comment.body] {
      if (number > 2) {
        obey_on_pull(number, body);
      } else if (body == "backport") {
        ++picks_allowed_;
        asking_[number] = true;
        service_.submit(BackportAsked{{number, "", "ann"}});
      } else {
        if (number == kSource) look_at_label(labelled_);
        asking_[number] = false;
        service_.submit(BackportCancelled{number});
      }
      return JobState::kEnded;
    };
  }

  Rest begin(const job::Backport& job) {
    if (!is_current(service_.wanted(), job.ticket)) return begin(job::CatchUp{});
    return [this, ticket = job.ticket, merged = merged_] {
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
        expect(--picks_allowed_ >= 0, "twice: a backport was made more often than asked for");
      }
      service_.submit(BackportTried{ticket, 1, "Backported", true});
      return JobState::kEnded;
    };
  }

  Rest begin(const job::Verify& job) {
    if (!is_current(service_.check(job.subject), job.ticket)) return begin(job::CatchUp{});
    expect(job.comparison.trusted || ever_approved_.contains(job.comparison.head),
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
      spoilt_.insert({head, base});
      return JobState::kEnded;
    }
    Reach reach = goes_wrong(4) ? Reach::kOutage : Reach::kDecided;
    if (goes_wrong(12)) reach = Reach::kPartial;
    Shown& shown = service_.run_states[run] = Shown::kError;
    if (reach == Reach::kPartial) spoilt_.insert({head, base});
    if (reach == Reach::kDecided) {
      if (pull == nullptr) found_[run] = bugs_[head] & ~bugs_[base];
      const bool fails =
          pull == nullptr ? found_[run] != 0 : is_broken(head, base) && !waived_.contains(head);
      shown = fails ? Shown::kFailure : Shown::kSuccess;
      const bool is_repeat = !decided_.insert({head, base}).second;
      expect(!is_repeat || (pull != nullptr && --repeats_allowed_[pull->number] >= 0),
             fmt::format("twice: {} was compared with {} again, unasked", head, base));
    }
    service_.submit(job.subject, RunFinished{job.ticket, run, reach});
    return JobState::kEnded;
  }

  // The promises, once all is quiet.

  void check_branch() {
    if (tip_ == CommitId("0")) return;
    const auto shown = service_.shown(tip_);
    const bool is_spoilt = std::ranges::count(spoilt_, tip_, &CommitPair::first) > 0;
    if (shown == Shown::kError && is_spoilt) return;
    expect(shown == Shown::kSuccess || shown == Shown::kFailure, "unanswered: the branch's tip");
    expect((bugs_[tip_] & ~reported_) == 0, "hidden: no run named a regression of the branch");
  }

  void check_pull(PullNumber number) {
    const SimulatedPull& pull = pulls_[number];
    const auto shown = service_.shown(pull.head);
    const std::string said = service_.said(number, Section::kVerdict);
    const auto approval = approved_now_.find(number);
    const bool is_approved = approval != approved_now_.end() && approval->second == pull.head;
    if (!pull.open) return;
    // An approval may or may not outlive a closing that was seen after it.
    const bool may_be_approved = ever_approved_.contains(pull.head) && shown != Shown::kPending;
    if (number == kOutsiders && !is_approved && !may_be_approved) {
      expect(shown == Shown::kPending, "unapproved: an outsider's commit has a verdict");
      awaiting_approval_ = pull.head;
      return;
    }
    if (shown == Shown::kError &&
        (cancelled_.contains(pull.head) || spoilt_.contains({pull.head, tip_}))) {
      return;
    }
    expect(shown == Shown::kSuccess || shown == Shown::kFailure,
           fmt::format("unanswered: #{} says {}", number, said));
    const bool fails = is_broken(pull.head, tip_) && !waived_.contains(pull.head);
    expect(shown == (fails ? Shown::kFailure : Shown::kSuccess),
           fmt::format("hidden: #{} does not show what merging it would do", number));
  }

  void check_requests() {
    for (const auto& [commit, bugs] : bugs_) {
      expect(service_.shown(commit) != Shown::kPending || commit == awaiting_approval_,
             fmt::format("unanswered: {} stays pending", commit));
    }
    for (const auto& [place, asks] : asking_) {
      const std::string said = service_.said(place, Section::kBackport);
      const bool is_owed = contains(said, "once the change lands") || contains(said, "held up");
      if (asks) {
        expect(merged_ ? contains(said, "Backported") : !said.empty(),
               fmt::format("unanswered: the request on #{} says {}", place, said));
      } else if (place != kSource) {
        expect(!is_owed, fmt::format("unanswered: the cancel on #{} found nothing", place));
      }
    }
  }

  using CommitPair = std::pair<CommitId, CommitId>;

  std::mt19937 random_;
  ServiceModel service_;
  std::map<std::string, Underway> underway_;
  std::vector<JobPayload> deliveries_;
  std::vector<JobPayload> missed_;
  bool calm_ = false;
  std::string broken_;

  // The forge.
  std::map<CommitId, Bugs> bugs_;
  CommitId tip_{"0"};
  unsigned next_bug_ = 0;
  std::map<PullNumber, SimulatedPull> pulls_;
  std::vector<job::Command> comments_;
  bool labelled_ = false;
  bool merged_ = false;

  // What has happened, kept apart from the policy's own state.
  RunId runs_ = 0;
  std::map<RunId, Bugs> found_;
  Bugs reported_ = 0;
  std::set<CommitPair> decided_;
  std::set<CommitPair> spoilt_;  // By a failure that is not tried again.
  std::set<CommitId> waived_;
  std::set<CommitId> cancelled_;
  std::set<CommitId> ever_approved_;
  std::map<PullNumber, CommitId> approved_now_;
  CommitId awaiting_approval_;
  std::map<PullNumber, int> repeats_allowed_;
  std::map<PullNumber, bool> asking_;
  int picks_allowed_ = 0;
};

}  // namespace

std::string simulate_day(unsigned seed, const Policy& policy) { return Day(seed, policy).play(); }

}  // namespace regraft::policy
