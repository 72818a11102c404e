// What our comments in one repository are to say. Each change queues the job that sends it, so
// an outage of the forge delays the news of a verification and never repeats the verification.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/database.hpp"

namespace regraft::store {

struct SectionKey {
  std::int64_t number = 0;  // Of the pull request or issue.
  std::string section{};    // Sections appear in the order of these names.
  std::string comment{};    // Empty: our main comment there.
};

class Outbox {
 public:
  Outbox(Database& database, std::string repo) : database_(database), repo_(std::move(repo)) {}

  // Empty Markdown removes the section.
  void set_section(const SectionKey& key, const std::string& markdown);
  [[nodiscard]] std::vector<std::string> sections(std::int64_t number, const std::string& comment);

 private:
  Database& database_;
  std::string repo_;
};

}  // namespace regraft::store
