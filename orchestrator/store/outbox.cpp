#include "store/outbox.hpp"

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
  std::vector<std::string> found;
  Query rows = database_.query(
      "SELECT markdown FROM comment_sections WHERE (repo, number, comment) = (?, ?, ?) "
      "ORDER BY section",
      repo_, number, comment);
  while (rows.next()) found.push_back(rows.text(0));
  return found;
}

}  // namespace regraft::store
