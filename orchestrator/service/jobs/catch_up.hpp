// Asking the forge what happened while no webhook reached us.
#pragma once

#include "config/site_repo.hpp"
#include "service/jobs/mirror.hpp"
#include "store/database.hpp"

namespace regraft::service {

// Only queues the jobs that those webhooks would have.
void catch_up(const config::SiteRepo& repo, forge::Forge& forge, Mirror& mirror,
              store::Database& database);

// The part of that which queues the commands of comments that no delivery has brought.
void catch_up_on_comments(const std::string& repo, forge::Forge& forge, store::Database& database);

}  // namespace regraft::service
