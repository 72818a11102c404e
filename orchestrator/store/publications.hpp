// Backports that have gone to the forge.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/backport.hpp"
#include "store/database.hpp"

namespace regraft::store {

// Called before the push, so that a crash cannot make our own commit look like somebody else's.
void record_push(Database& database, const std::string& repo, const std::string& branch,
                 const CommitId& commit);
// Only once the remote has refused it.
void forget_push(Database& database, const std::string& repo, const std::string& branch,
                 const CommitId& commit);
[[nodiscard]] bool was_pushed(Database& database, const std::string& repo,
                              const std::string& branch, const CommitId& commit);

void record_publication(Database& database, const std::string& repo, std::int64_t backport,
                        std::int64_t pull_request);
[[nodiscard]] std::optional<std::int64_t> backport_of_pull_request(Database& database,
                                                                   const std::string& repo,
                                                                   std::int64_t pull_request);

struct PublishedBackport {
  std::int64_t pull_request = 0;
  std::string onto{};
  CommitId head{};
  std::int64_t source_pull_request = 0;
  std::vector<CommitSummary> sources{};
};

[[nodiscard]] std::vector<PublishedBackport> published_backports(Database& database,
                                                                 const std::string& repo);

}  // namespace regraft::store
