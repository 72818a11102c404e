#include "service/dispatcher.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include "forge/provider.hpp"
#include "service/polling.hpp"
#include "service/triggers.hpp"

namespace regraft::service {
namespace {

constexpr UnixTime kRetentionSeconds = UnixTime{7} * 24 * 3600;
// Lets a burst of deliveries share the sync that dispatching costs.
constexpr Duration kGatherPause{10};

// A stored delivery can wait, and a forge that wants its 202 cannot. A refusal only costs latency.
void lower_priority_of_this_thread() {
  constexpr int kNiceness = 10;
  static_cast<void>(setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), kNiceness));
}

}  // namespace

Dispatcher::Dispatcher(WorkspaceOptions options, store::Inbox& inbox, Doorbell& delivered,
                       Doorbell& jobs_changed)
    : options_(std::move(options)),
      inbox_(inbox),
      delivered_(delivered),
      jobs_changed_(jobs_changed),
      thread_([this] {
        lower_priority_of_this_thread();
        poll_database(options_.database, delivered_, stopping_, [this](store::Database& database) {
          do_rounds(database);
          return dispatch(database) && stopping_.sleep(kGatherPause);
        });
      }) {}

Dispatcher::~Dispatcher() {
  stopping_.request();
  delivered_.ring();
}

// A crash between the two files' commits only makes the same jobs again.
bool Dispatcher::dispatch(store::Database& database) {
  std::vector<store::Job> jobs;
  const auto last = inbox_.visit_unread([&](const store::Delivery& delivery) {
    const auto event =
        forge::decode_stored(options_.site.repos, delivery.repo, delivery.event, delivery.body);
    if (auto job = event ? job_for_event(delivery, *event) : std::nullopt) {
      jobs.push_back(std::move(*job));
    }
  });
  if (!last) return false;
  if (!jobs.empty()) {
    store::Transaction transaction(database);
    for (const store::Job& job : jobs) {
      if (job.kind == store::JobKind::kCommand) {
        store::enqueue_once(database, job);
      } else {
        store::enqueue(database, job);
      }
    }
    transaction.commit();
    jobs_changed_.ring();
  }
  inbox_.mark_read(*last);
  return true;
}

void Dispatcher::do_rounds(store::Database& database) {
  if (since_rounds_ && since_rounds_->elapsed() < options_.site.service.catch_up_interval) return;
  for (const config::SiteRepo& repo : options_.site.repos)
    store::enqueue(database, catch_up_job(repo.name));
  store::prune_jobs(database, now() - kRetentionSeconds);
  inbox_.prune(now() - kRetentionSeconds);
  since_rounds_.emplace();
  jobs_changed_.ring();
}

}  // namespace regraft::service
