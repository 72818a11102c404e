// What the service remembers of one repository on its forge: branches, open pull requests, and how
// far it has caught up.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "model/commit_id.hpp"
#include "store/database.hpp"

namespace regraft::store {

class Following {
 public:
  Following(Database& database, std::string repo) : database_(database), repo_(std::move(repo)) {}

  // Notes the time, unless it has been called before.
  void begin();
  [[nodiscard]] UnixTime since();
  [[nodiscard]] std::optional<UnixTime> caught_up_at();
  void set_caught_up_at(UnixTime time);

  [[nodiscard]] std::map<std::string, CommitId> tips();
  void set_tip(const std::string& branch, const CommitId& tip);
  void forget_branch(const std::string& branch);

  // False where it was followed already.
  bool follow(std::int64_t pull_request, const std::string& base_branch);
  [[nodiscard]] bool is_followed(std::int64_t pull_request);
  void forget_pull_request(std::int64_t pull_request);
  [[nodiscard]] std::vector<std::int64_t> pull_requests_into(const std::string& branch);

  // Of a followed pull request. An approval replaces the one before it.
  void approve(std::int64_t pull_request, const CommitId& commit);
  [[nodiscard]] bool is_approved(std::int64_t pull_request, const CommitId& commit);

 private:
  Database& database_;
  std::string repo_;
};

}  // namespace regraft::store
