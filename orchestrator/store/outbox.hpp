// What the forge is to be told about one repository. Each change queues the job that sends it, so
// an outage of the forge delays the news of a verification and never repeats the verification.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/commit_id.hpp"
#include "model/commit_status.hpp"
#include "store/database.hpp"

namespace regraft::store {

struct SectionKey {
  std::int64_t number = 0;  // Of the pull request or issue.
  std::string section{};    // Sections appear in the order of these names.
  std::string comment{};    // Empty: our main comment there.
};

struct StoredStatus {
  CommitStatus status;
  std::int64_t revision = 0;
  bool sent = false;
};

class Outbox {
 public:
  Outbox(Database& database, std::string repo) : database_(database), repo_(std::move(repo)) {}

  // Empty Markdown removes the section.
  void set_section(const SectionKey& key, const std::string& markdown);
  [[nodiscard]] std::vector<std::string> sections(std::int64_t number, const std::string& comment);

  void set_status(const CommitId& commit, const CommitStatus& status);
  // Those named `context` and `context/...`; with an empty `context`, all.
  [[nodiscard]] std::vector<StoredStatus> statuses(const CommitId& commit,
                                                   const std::string& context = {});
  void mark_sent(const CommitId& commit, const StoredStatus& sent);

 private:
  Database& database_;
  std::string repo_;
};

}  // namespace regraft::store
