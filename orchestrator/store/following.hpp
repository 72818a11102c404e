// What the service remembers of one repository on its forge: where its branches stood, and how far
// it has caught up.
#pragma once

#include <map>
#include <optional>
#include <string>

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

 private:
  Database& database_;
  std::string repo_;
};

}  // namespace regraft::store
