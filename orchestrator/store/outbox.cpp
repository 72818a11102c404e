#include "store/outbox.hpp"

#include <fmt/core.h>

#include "store/jobs.hpp"

namespace regraft::store {

void Outbox::set_section(const SectionKey& key, const std::string& markdown) {
  Transaction transaction(database_);
  const std::int64_t changed =
      markdown.empty()
          ? database_.execute(
                "DELETE FROM comment_sections WHERE (repo, number, comment, section) = (?, ?, ?, "
                "?)",
                repo_, key.number, key.comment, key.section)
          : database_.execute(
                "INSERT INTO comment_sections (repo, number, comment, section, markdown) "
                "VALUES (?, ?, ?, ?, ?5) ON CONFLICT DO UPDATE SET markdown = ?5 "
                "WHERE markdown != ?5",
                repo_, key.number, key.comment, key.section, markdown);
  if (changed > 0) {
    enqueue(database_, {.repo = repo_,
                        .kind = JobKind::kComment,
                        .key = fmt::format("{} {}", key.number, key.comment),
                        .summary = fmt::format("Comment on #{}", key.number),
                        .pull_request = key.number,
                        .text = key.comment});
  }
  transaction.commit();
}

std::vector<std::string> Outbox::sections(std::int64_t number, const std::string& comment) {
  std::vector<std::string> found;
  Query rows = database_.query(
      "SELECT markdown FROM comment_sections WHERE (repo, number, comment) = (?, ?, ?) "
      "ORDER BY section",
      repo_, number, comment);
  while (rows.next()) found.push_back(rows.text(0));
  return found;
}

void Outbox::set_status(const CommitId& commit, const CommitStatus& status) {
  Transaction transaction(database_);
  const std::int64_t changed = database_.execute(
      "INSERT INTO commit_statuses (repo, commit_id, context, state, description, url, details) "
      "VALUES (?, ?, ?, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE "
      "SET (state, description, url, details, revision) = (?4, ?5, ?6, ?7, revision + 1) "
      "WHERE (state, description, url, details) != (?4, ?5, ?6, ?7)",
      repo_, commit, status.context, status.state, status.description, status.url, status.details);
  if (changed > 0) {
    enqueue(database_, {.repo = repo_,
                        .kind = JobKind::kStatuses,
                        .key = commit,
                        .summary = fmt::format("Set the statuses of {}", short_id(commit)),
                        .head = commit});
  }
  transaction.commit();
}

std::vector<StoredStatus> Outbox::statuses(const CommitId& commit, const std::string& context) {
  std::vector<StoredStatus> found;
  Query rows = database_.query(
      "SELECT context, state, description, url, details, revision, sent_revision = revision "
      "FROM commit_statuses WHERE repo = ? AND commit_id = ? "
      "AND (?3 = '' OR instr(context || '/', ?3 || '/') = 1) ORDER BY context",
      repo_, commit, context);
  while (rows.next()) {
    found.push_back(
        {{rows.text(0), rows.as<CommitStatus::State>(1), rows.text(2), rows.text(3), rows.text(4)},
         rows.integer(5),
         rows.as<bool>(6)});
  }
  return found;
}

void Outbox::mark_sent(const CommitId& commit, const StoredStatus& sent) {
  database_.execute(
      "UPDATE commit_statuses SET sent_revision = ? WHERE (repo, commit_id, context) = (?, ?, ?)",
      sent.revision, repo_, commit, sent.status.context);
}

}  // namespace regraft::store
