// Which job an event asks for. No I/O.
//
// An event only says where to look: its job asks the forge how things stand now. Events that come
// late, twice or out of order therefore all lead to the same end.
#pragma once

#include <optional>
#include <string>

#include "forge/values.hpp"
#include "model/forge_event.hpp"
#include "service/commands.hpp"
#include "store/inbox.hpp"
#include "store/jobs.hpp"

namespace regraft::service {

[[nodiscard]] std::optional<store::Job> job_for_event(const store::Delivery& delivery,
                                                      const ForgeEvent& event);
// Nothing where the comment holds no command.
[[nodiscard]] std::optional<store::Job> job_for_comment(const std::string& repo,
                                                        const forge::Comment& comment);

[[nodiscard]] store::Job catch_up_job(const std::string& repo);
[[nodiscard]] store::Job branch_job(const std::string& repo, const std::string& branch);
[[nodiscard]] store::Job pull_request_job(const std::string& repo, forge::Number number);

// One for a change and a target, however it is asked for. `asked_on` is the pull request or issue
// that gets the answer, and is the change where the order names none.
[[nodiscard]] store::Job backport_job(const std::string& repo, BackportOrder order,
                                      forge::Number asked_on, const std::string& requested_by);
[[nodiscard]] BackportOrder order_of(const store::Job& backport);

// Whether the code may run with nobody's approval. A maintainer can open a pull request from
// anybody's fork, so the author's permission is not enough.
[[nodiscard]] bool is_trusted(const forge::PullRequest& pull, const std::string& repo,
                              forge::Permission author);

}  // namespace regraft::service
