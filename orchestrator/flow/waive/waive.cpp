#include "flow/waive/waive.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "flow/verify/live_run.hpp"
#include "flow/verify/verify.hpp"
#include "store/excuses.hpp"

namespace regraft::flow {

void check_excuse(std::string_view author, std::string_view reason) {
  if (trim(reason).empty()) throw input_error("give a reason: it goes on the record");
  if (trim(author).empty()) throw input_error("name the author, with --author or git's user.name");
  if (reason.size() > kMaxReasonBytes || author.size() > kMaxReasonBytes) {
    throw input_error("a reason or an author may have {} bytes at most", kMaxReasonBytes);
  }
}

Verification waive(store::LazyDatabase& store, const WaiveRequest& request) {
  check_excuse(request.author, request.reason);
  const Verification before = load_verification(store, request.run);
  if (before.state != RunState::kFinished) {
    throw input_error("run {} is {}: only a finished run's failures can be waived", request.run,
                      name_of(before.state));
  }
  store::Transaction transaction(store.open());
  bool found = false;
  for (const TestVerdict& test : before.tests) {
    if (test.id != request.test || !blocks(test) ||
        (!request.platform.empty() && test.platform != request.platform) ||
        (!request.suite.empty() && test.suite != request.suite)) {
      continue;
    }
    store::add_waiver(store.open(), request.run, test, {request.author, request.reason, now()});
    found = true;
  }
  if (!found) {
    throw input_error("no failure of \"{}\" blocks run {}{}", request.test, request.run,
                      request.platform.empty() ? "" : " on " + request.platform);
  }
  store::apply_waivers(store.open(), request.run);
  Verification after = conclude_run(store.open(), request.run);
  transaction.commit();
  return after;
}

}  // namespace regraft::flow
