// What our comments in one repository are to say. Each change queues the job that sends it, so
// an outage of the forge delays the news of a verification and never repeats the verification.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "store/database.hpp"

namespace regraft::store {

struct SectionKey {
  std::int64_t number = 0;  // Of the pull request or issue.
  std::string section{};    // Sections appear in the order of these names.
  std::string comment{};    // Empty: our main comment there.
};

// What a batch's tracker issue is to say.
struct Tracker {
  std::string title{};
  std::string body{};
  bool is_open = true;
  std::int64_t issue = 0;   // Once it is known to exist.
  UnixTime created_at = 0;  // No such issue was opened before this.
};

class Outbox {
 public:
  Outbox(Database& database, std::string repo) : database_(database), repo_(std::move(repo)) {}

  // Empty Markdown removes the section.
  void set_section(const SectionKey& key, const std::string& markdown);
  [[nodiscard]] std::vector<std::string> sections(std::int64_t number, const std::string& comment);

  // Reads its title, body and state. One that is closed from the start is never opened.
  void set_tracker(std::int64_t backport, const Tracker& wanted);
  void set_tracker_issue(std::int64_t backport, std::int64_t issue);
  [[nodiscard]] std::optional<Tracker> tracker(std::int64_t backport);

 private:
  Database& database_;
  std::string repo_;
};

}  // namespace regraft::store
