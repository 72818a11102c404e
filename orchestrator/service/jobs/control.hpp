// Starting, stopping and failing jobs, together with what the forge is told of it. Only the
// database is touched, so comments, the API and the job loop can all use these.
#pragma once

#include <optional>
#include <string>

#include "forge/values.hpp"
#include "model/verification.hpp"
#include "store/jobs.hpp"
#include "store/outbox.hpp"

namespace regraft::service {

// Sets the section that belongs to a backport, a verification or a command, if it has a place.
void tell(store::Database& database, const store::Job& job, const std::string& markdown);

// With no pull request, it verifies a push to the branch.
[[nodiscard]] store::Job verify_job(const std::string& repo, forge::Number pull_request,
                                    const std::string& branch);
[[nodiscard]] std::optional<store::Job> find_verify_job(store::Database& database,
                                                        const std::string& repo,
                                                        forge::Number pull_request,
                                                        const std::string& branch = {});
[[nodiscard]] std::string status_context(const store::Job& verify);

// Whether a running job has been superseded or cancelled, and so must say no more.
[[nodiscard]] bool is_interrupted(store::Database& database, store::JobId job);

// Queues it. A pull request's verification in progress is stopped, and its old verdict withdrawn.
store::JobId start_job(store::Database& database, const store::Job& job);
// False unless it was waiting, queued or running. `why` is a few plain words of ours.
bool stop_job(store::Database& database, const store::Job& job, const std::string& why);
// `final`: it will not be tried again.
void tell_failure(store::Database& database, const store::Job& job, const std::string& error,
                  bool final);

// Makes every status of the job's head pending: what was green against another base says nothing
// now.
void withdraw_verdict(store::Database& database, const store::Job& verify, const std::string& why);
// Ends, as errors, the statuses that runs of its earlier commits left pending.
void settle_superseded(store::Database& database, const store::Job& verify);
// Does nothing where the job has since been superseded or cancelled.
void tell_verdict(store::Database& database, const store::Job& verify,
                  const Verification& verification, const std::string& public_url,
                  const std::string& remark = {});

// Empty without a public URL.
[[nodiscard]] std::string run_url(const std::string& public_url, RunId run);

}  // namespace regraft::service
