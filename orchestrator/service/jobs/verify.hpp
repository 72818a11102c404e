// Verifying a pull request, a push or a merge group. It fetches nothing: the job that looked did.
#pragma once

#include "runner/pool.hpp"
#include "service/jobs/mirror.hpp"
#include "service/reconciler.hpp"
#include "store/jobs.hpp"
#include "store/open.hpp"

namespace regraft::service {

void run_verify(store::JobId id, const job::Verify& job, Mirror& mirror, store::LazyDatabase& store,
                runner::Pool& runners, const Cancel& cancel, Reconciler& reconciler);

}  // namespace regraft::service
