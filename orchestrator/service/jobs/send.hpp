// Making the forge show what the database holds.
#pragma once

#include "forge/forge.hpp"
#include "model/job.hpp"
#include "store/database.hpp"

namespace regraft::service {

void send_comment(const job::SendComment& job, forge::Forge& forge, store::Database& database);
void send_statuses(const CommitId& commit, forge::Forge& forge, store::Database& database);

}  // namespace regraft::service
