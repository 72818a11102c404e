#include "store/outbox.hpp"

#include "store/columns.hpp"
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
  if (changed > 0) enqueue(database_, repo_, job::SendComment{key.number, key.comment});
  transaction.commit();
}

std::vector<std::string> Outbox::sections(std::int64_t number, const std::string& comment) {
  return all_texts(database_.query(
      "SELECT markdown FROM comment_sections WHERE (repo, number, comment) = (?, ?, ?) "
      "ORDER BY section",
      repo_, number, comment));
}

void Outbox::set_tracker(std::int64_t backport, const Tracker& wanted) {
  Transaction transaction(database_);
  const std::optional<Tracker> old = tracker(backport);
  if (old ? old->body != wanted.body || old->is_open != wanted.is_open : wanted.is_open) {
    database_.execute(R"(
        INSERT INTO trackers (backport_id, repo, title, body, is_open, created_at)
        VALUES (?, ?, ?, ?4, ?5, ?) ON CONFLICT DO UPDATE SET (body, is_open) = (?4, ?5))",
                      backport, repo_, wanted.title, wanted.body, wanted.is_open, now());
    enqueue(database_, repo_, job::SendTracker{backport});
  }
  transaction.commit();
}

void Outbox::set_tracker_issue(std::int64_t backport, std::int64_t issue) {
  database_.execute("UPDATE trackers SET issue = NULLIF(?, 0) WHERE backport_id = ?", issue,
                    backport);
}

std::optional<Tracker> Outbox::tracker(std::int64_t backport) {
  Query row = database_.query(
      "SELECT title, body, is_open, issue, created_at FROM trackers WHERE backport_id = ?",
      backport);
  if (!row.next()) return std::nullopt;
  return Tracker{row.text(0), row.text(1), row.as<bool>(2), row.integer(3), row.integer(4)};
}

}  // namespace regraft::store
