#include "service/dispatcher.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include "forge/provider.hpp"
#include "service/polling.hpp"
#include "service/reconciler.hpp"
#include "service/triggers.hpp"
#include "store/jobs.hpp"
#include "store/retention.hpp"

namespace regraft::service {
namespace {

constexpr UnixTime kRoutineRetentionSeconds = UnixTime{7} * 24 * 3600;
constexpr UnixTime kRecordRetentionSeconds = UnixTime{90} * 24 * 3600;
// Lets a burst of deliveries share the sync that dispatching costs.
constexpr Duration kGatherPause{10};

// A stored delivery can wait, and a forge that wants its 202 cannot. A refusal only costs latency.
void lower_priority_of_this_thread() {
  constexpr int kNiceness = 10;
  static_cast<void>(setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), kNiceness));
}

struct DeliveredEvent {
  std::string repo;
  std::string delivery;
  ForgeEvent event;
};

void dispatch_event(store::Database& database, const DeliveredEvent& delivered,
                    const std::string& public_url) {
  if (const auto* ended = std::get_if<MergeGroupDestroyed>(&delivered.event)) {
    // There is nothing left to look at, and its runner is wanted by the next group.
    Reconciler(database, delivered.repo, public_url)
        .submit(subject::MergeGroup{ended->group.head},
                policy::SubjectGone{policy::SubjectGone::Why::kLeftQueue});
  }
  const std::optional<JobPayload> job = job_for_event(delivered.event, delivered.delivery);
  if (job && runs_once(*job)) return store::enqueue_once(database, delivered.repo, *job);
  if (job) store::enqueue(database, delivered.repo, *job);
}

}  // namespace

Dispatcher::Dispatcher(WorkspaceOptions options, store::Inbox& inbox, Wakeup& delivered,
                       Wakeup& jobs_changed)
    : options_(std::move(options)),
      inbox_(inbox),
      delivered_(delivered),
      jobs_changed_(jobs_changed),
      thread_([this] {
        lower_priority_of_this_thread();
        poll_database(options_.database, delivered_, stopping_, [this](store::Database& database) {
          queue_periodic_work(database);
          return dispatch(database) && stopping_.sleep(kGatherPause);
        });
      }) {}

Dispatcher::~Dispatcher() {
  stopping_.request();
  delivered_.notify();
}

// A crash between the two files' commits only makes the same jobs again.
bool Dispatcher::dispatch(store::Database& database) {
  std::vector<DeliveredEvent> events;
  const auto last = inbox_.visit_unread([&](const store::Delivery& delivery) {
    auto event =
        forge::decode_stored(options_.site.repos, delivery.repo, delivery.event, delivery.body);
    if (event) events.push_back({delivery.repo, delivery.guid, std::move(*event)});
  });
  if (!last) return false;
  if (!events.empty()) {
    store::Transaction transaction(database);
    for (const DeliveredEvent& event : events) {
      dispatch_event(database, event, options_.site.service.public_url);
    }
    transaction.commit();
    jobs_changed_.notify();
  }
  inbox_.mark_read(*last);
  return true;
}

void Dispatcher::queue_periodic_work(store::Database& database) {
  if (since_periodic_work_ &&
      since_periodic_work_->elapsed() < options_.site.service.catch_up_interval)
    return;
  for (const config::SiteRepo& repo : options_.site.repos)
    store::enqueue(database, repo.name, job::CatchUp{});
  store::prune_service_records(database,
                               {now() - kRoutineRetentionSeconds, now() - kRecordRetentionSeconds});
  inbox_.prune(now() - kRoutineRetentionSeconds);
  since_periodic_work_.emplace();
  jobs_changed_.notify();
}

}  // namespace regraft::service
