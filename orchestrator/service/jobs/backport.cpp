#include "service/jobs/backport.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "flow/backport/deliver.hpp"
#include "flow/backport/retire.hpp"
#include "flow/clone/clone.hpp"
#include "flow/share/share.hpp"
#include "report/forge_text.hpp"
#include "service/backport_command.hpp"
#include "service/jobs/assign.hpp"
#include "service/jobs/backoff.hpp"
#include "service/log.hpp"
#include "store/backports.hpp"

namespace regraft::service {
namespace {

std::vector<PullNumber> pull_requests_in(const BackportOrder& order) {
  std::vector<PullNumber> numbers;
  for (const std::string& change : order.changes) {
    if (change.starts_with('#')) numbers.push_back(parse_integer(change.substr(1)).value_or(0));
  }
  return numbers;
}

// The branch that the change landed on, fetched. Nothing while one of its pull requests is open.
std::optional<std::string> find_source_branch(const BackportOrder& order, forge::Forge& forge,
                                              Mirror& mirror) {
  std::string merged_into;
  for (const PullNumber number : pull_requests_in(order)) {
    const auto pull = forge.pull_request(number);
    if (!pull) throw input_error("{} has no pull request #{}", forge.name(), number);
    if (pull->state == forge::PullRequest::State::kOpen) return std::nullopt;
    if (pull->state == forge::PullRequest::State::kMerged) merged_into = pull->base_branch;
  }
  const std::string trunk = mirror.fetch_trunk();
  if (!order.trunk.empty()) {
    if (mirror.fetch_tip(order.trunk)) return order.trunk;
    throw input_error("{} has no branch '{}'", forge.name(), order.trunk);
  }
  // A fix can also travel from one release branch to an older one.
  const bool is_elsewhere = !merged_into.empty() && merged_into != trunk &&
                            merged_into != order.target && mirror.fetch_tip(merged_into);
  return is_elsewhere ? merged_into : trunk;
}

flow::BackportRequest backport_request(const job::Backport& job, const std::string& trunk,
                                       forge::Forge& forge) {
  return {.changes = with_repository(job.order.changes, forge.name()),
          .targets = {job.order.target},
          .trunk = trunk,
          .force = job.order.force,
          .with_prerequisites = job.order.with_prerequisites,
          .with_follow_ups = job.order.with_follow_ups,
          .with_resolutions = job.order.with_resolutions,
          .requested_by = job.requested_by,
          .forge = &forge,
          .batch = job.order.batch,
          .drops = with_repository(job.order.drops, forge.name()),
          .drop_culprits = job.order.drop_culprits};
}

// A bare number holds in any clone, whatever the repository has been called. But in a fork it could
// also be upstream's.
std::vector<std::string> names_for_a_clone(std::vector<std::string> changes, forge::Forge& forge,
                                           const Mirror& mirror) {
  if (!flow::find_upstream(mirror.clone())) return changes;
  return with_repository(std::move(changes), forge.repository().name);
}

std::string backport_answer(const BackportResult& result, const flow::BackportRequest& request,
                            const std::vector<std::string>& names) {
  report::BackportArguments again{names, request.trunk};
  if (request.force) again.flags.emplace_back("--force");
  if (request.with_follow_ups) again.flags.emplace_back("--with-follow-ups");
  if (request.adapt) again.flags.emplace_back("--adapt");
  return report::backport_markdown(result, again);
}

// A batch that has changed has lost its run, and its runners are better spent on the next.
void stop_outdated_search(const std::string& repo, const Backport& backport,
                          store::Database& database, Reconciler& reconciler) {
  if (!backport.is_batch()) return;
  const auto stored = store::find_backport(database, repo, backport.change.key, backport.onto);
  if (stored && (!stored->run || backport.status != BackportStatus::kPicked)) {
    reconciler.cancel(job::FindCulprits{{stored->pull_request}});
  }
}

std::vector<BackportOrder> waiting_orders(const std::string& repo, store::Database& database) {
  std::vector<BackportOrder> orders;
  for (const store::Job& waiting :
       store::list_jobs(database, {.repo = repo, .state = store::JobState::kWaiting})) {
    orders.push_back(std::get<job::Backport>(waiting.payload()).order);
  }
  return orders;
}

// A request that still waits would bring back what has been retired.
void cancel_waiting(const std::string& repo, const Backport& retired, store::Database& database,
                    Reconciler& reconciler) {
  for (const BackportOrder& order : waiting_orders(repo, database)) {
    const bool is_for_it = retired.is_batch() ? order.target == retired.onto &&
                                                    order.batch == batch_name(retired.change.key)
                                              : reconciler.wanted(order).record == retired.id;
    if (is_for_it) reconciler.submit(order, policy::BackportCancelled{});
  }
}

// `is_picked` is set once all that the order names has been found.
store::JobState make_backport(const job::Backport& job, const config::SiteRepo& repo,
                              forge::Forge& forge, Mirror& mirror, store::LazyDatabase& store,
                              Reconciler& reconciler, bool& is_picked) {
  const BackportOrder& order = job.order;
  if (!policy::is_current(reconciler.wanted(order), job.ticket)) return store::JobState::kDone;
  const auto wait = [&](const std::string& trunk) {
    reconciler.submit(order, policy::ChangeNotLanded{job.ticket, trunk});
    return store::JobState::kWaiting;
  };
  if (!mirror.fetch_tip(order.target)) {
    throw input_error(
        "{} has no branch '{}'{}", repo.name, order.target,
        order.target == "all" ? ", and the site file sets no maintained_branches" : "");
  }
  const std::optional<std::string> trunk = find_source_branch(order, forge, mirror);
  if (!trunk) return wait("");

  flow::receive_shared(mirror.clone(), store);
  flow::BackportRequest request = backport_request(job, *trunk, forge);
  request.adapt = repo.adapt && !request.batch.empty();
  const std::vector<std::string> names = names_for_a_clone(order.changes, forge, mirror);
  flow::Delivery delivery{.publish =
                              flow::Destination{forge, repo.pull_request, job.requested_by, false}};
  delivery.on_picked = [&](const auto& /*results*/) { is_picked = true; };
  try {
    BackportResult result =
        order.retire
            ? BackportResult{flow::retire_backports(mirror.clone(), store, request, &forge).at(0)}
            : flow::backport(mirror.clone(), store, request, delivery).at(0);
    const Backport& backport = result.backport;
    // Only now, since a change that waits for another backport will apply as it is.
    if (repo.adapt && !request.adapt && backport.status == BackportStatus::kConflict &&
        backport.waits_for.empty()) {
      request.adapt = true;
      result = flow::backport(mirror.clone(), store, request, delivery).at(0);
    }
    if (result.publication) reconciler.queue(job::LookAtPullRequest{result.publication->number});
    stop_outdated_search(repo.name, backport, store.open(), reconciler);
    if (order.retire) cancel_waiting(repo.name, backport, store.open(), reconciler);
    const bool waits = !backport.waits_for.empty();
    const bool tells = repo.finishing.tell_author && !waits && !backport.is_batch() &&
                       backport.status == BackportStatus::kConflict;
    const PullNumber source =
        backport.change.pull_request_repo.empty() ? backport.change.pull_request : 0;
    const std::string author = tells ? author_of(source, job.requested_by, forge) : "";
    reconciler.submit(order, policy::BackportTried{job.ticket, backport.id,
                                                   backport_answer(result, request, names),
                                                   result.publication.has_value(), waits, author});
    if (waits) return store::JobState::kWaiting;
    // What waited for this one must hear that it is given up, or has a pull request at last.
    wake_backports_onto(repo.name, order.target, store.open(), reconciler);
  } catch (const flow::NotLanded&) {
    return wait(*trunk);
  }
  return store::JobState::kDone;
}

}  // namespace

store::JobState run_backport(const job::Backport& job, const config::SiteRepo& repo,
                             forge::Forge& forge, Mirror& mirror, store::LazyDatabase& store,
                             Reconciler& reconciler) {
  bool is_picked = false;
  try {
    return make_backport(job, repo, forge, mirror, store, reconciler, is_picked);
  } catch (const Error& error) {
    // A mistake in a comment or a label is its author's to mend, and no alarm for an operator.
    // Through the API, only the job's state can tell of it.
    if (is_picked || !job.asked_on || !is_refusal(error)) throw;
    reconciler.submit(job.order,
                      policy::BackportFailed{job.ticket, {without_secrets(error.what()), true}});
    return store::JobState::kDone;
  }
}

void wake_backports(const std::string& repo, const std::optional<std::set<PullNumber>>& numbers,
                    store::Database& database, Reconciler& reconciler) {
  const auto is_named = [&](PullNumber number) { return !numbers || numbers->contains(number); };
  for (const BackportOrder& order : waiting_orders(repo, database)) {
    if (std::ranges::any_of(pull_requests_in(order), is_named)) {
      reconciler.submit(order, policy::ChangeMayHaveLanded{});
    }
  }
}

void wake_backports_onto(const std::string& repo, const std::string& target,
                         store::Database& database, Reconciler& reconciler) {
  for (const BackportOrder& order : waiting_orders(repo, database)) {
    if (order.target == target && reconciler.wanted(order).record) {  // It has been tried.
      reconciler.submit(order, policy::ChangeMayHaveLanded{});
    }
  }
}

}  // namespace regraft::service
