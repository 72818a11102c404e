#include "store/backports.hpp"

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "store/names.hpp"
#include "store/surveys.hpp"

namespace regraft::store {
namespace {

std::int64_t save_change(Database& database, const std::string& repository, const Change& change) {
  return database
      .integer(
          "INSERT INTO changes (repository_id, key, title, pull_request, created_at) "
          "VALUES (?, ?, ?, NULLIF(?, 0), ?) "
          "ON CONFLICT (repository_id, key) DO UPDATE SET title = excluded.title RETURNING id",
          repository_id(database, repository), change.key, change.title, change.pull_request, now())
      .value();
}

void forget_undone_pull(Database& database, std::int64_t change, const std::string& onto) {
  const auto id = database.integer(R"(
      UPDATE backports SET pull_request_url = NULL
      WHERE change_id = ? AND onto = ? AND status = BackportStatus::kUndone RETURNING id)",
                                   change, onto);
  if (id) database.execute("DELETE FROM publications WHERE backport_id = ?", *id);
}

void save_backport_details(Database& database, std::int64_t id, const Backport& backport) {
  database.execute("DELETE FROM backport_commits WHERE backport_id = ?", id);
  const auto save = [&](CommitRole role, const std::vector<CommitSummary>& commits) {
    for (std::size_t position = 0; position < commits.size(); ++position) {
      database.execute(
          "INSERT INTO backport_commits (backport_id, role, position, commit_id, subject) "
          "VALUES (?, ?, ?, ?, ?)",
          id, role, position, commits[position].id, commits[position].subject);
    }
  };
  save(CommitRole::kSource, backport.sources);
  save(CommitRole::kPrerequisite, backport.prerequisites.commits);
  save(CommitRole::kFollowUp, backport.follow_ups);
  save(CommitRole::kRevert, backport.reverted_by);

  database.execute("DELETE FROM backport_conflicts WHERE backport_id = ?", id);
  for (const Conflict& conflict : backport.conflicts) {
    database.execute(
        "INSERT OR IGNORE INTO backport_conflicts (backport_id, path, kind) VALUES (?, ?, ?)", id,
        to_valid_utf8(conflict.path), conflict.kind);
  }
}

}  // namespace

std::vector<CommitSummary> load_backport_sources(Database& database, std::int64_t id) {
  std::vector<CommitSummary> sources;
  Query rows = database.query(
      "SELECT commit_id, subject FROM backport_commits WHERE backport_id = ? AND role = ? "
      "ORDER BY position",
      id, CommitRole::kSource);
  while (rows.next()) sources.push_back({rows.commit(0), rows.text(1)});
  return sources;
}

std::vector<BackportItem> load_backport_items(Database& database, std::int64_t id) {
  std::vector<BackportItem> items;
  Query rows = database.query(R"(
      SELECT commit_id, subject, change, status, reason, picked_as, force, with_resolutions, adapt,
             blame, is_culprit
      FROM backport_items WHERE backport_id = ? ORDER BY position)",
                              id);
  while (rows.next()) {
    items.push_back({{rows.commit(0), rows.text(1)},
                     rows.text(2),
                     parse_item_status(rows.text(3)),
                     rows.text(4),
                     rows.commit(5),
                     {rows.as<bool>(6), rows.as<bool>(7), rows.as<bool>(8)},
                     {rows.text(9), rows.as<bool>(10)}});
  }
  return items;
}

void save_backport_items(Database& database, std::int64_t id,
                         const std::vector<BackportItem>& items) {
  Transaction transaction(database);
  database.execute("DELETE FROM backport_items WHERE backport_id = ?", id);
  int position = 0;
  for (const BackportItem& item : items) {
    database.execute(R"(
        INSERT INTO backport_items (backport_id, position, commit_id, subject, change, status,
            reason, picked_as, force, with_resolutions, adapt, blame, is_culprit)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?))",
                     id, position++, item.commit.id, item.commit.subject, item.change,
                     name_of(item.status), to_valid_utf8(item.reason), item.picked_as,
                     item.options.force, item.options.with_resolutions, item.options.adapt,
                     to_valid_utf8(item.blame.what), item.blame.is_culprit);
  }
  transaction.commit();
}

void save_blames(Database& database, std::int64_t id, const std::map<CommitId, Blame>& blames) {
  Transaction transaction(database);
  database.execute("UPDATE backport_items SET blame = '', is_culprit = 0 WHERE backport_id = ?",
                   id);
  for (const auto& [commit, blame] : blames) {
    database.execute(
        "UPDATE backport_items SET blame = ?, is_culprit = ? "
        "WHERE backport_id = ? AND commit_id = ? AND status != ?",
        to_valid_utf8(blame.what), blame.is_culprit, id, commit, name_of(ItemStatus::kDropped));
  }
  transaction.commit();
}

void save_batch_settings(Database& database, std::int64_t id, const BatchSettings& settings) {
  database.execute("REPLACE INTO backport_batches (backport_id, trunk, sign_off) VALUES (?, ?, ?)",
                   id, join(settings.trunks, "\n"), settings.sign_off);
}

std::int64_t save_backport(Database& database, const std::string& repository,
                           const Backport& backport, const std::string& requested_by) {
  Transaction transaction(database);
  const std::int64_t change = save_change(database, repository, backport.change);
  // The pull request that landed what was undone says nothing of a new try.
  if (backport.status != BackportStatus::kPresent)
    forget_undone_pull(database, change, backport.onto);
  // A request that was open and is present now has landed, and keeps its evidence.
  const std::int64_t id = database
                              .integer(R"(
    INSERT INTO backports (change_id, onto, status, base_commit, branch, head_commit, requested_by,
                           created_at, updated_at)
    VALUES (?1, ?2, ?3, ?4, NULLIF(?5, ''), NULLIF(?6, ''), ?7, ?8, ?8)
    ON CONFLICT (change_id, onto) DO UPDATE SET
      status = IIF(?3 = BackportStatus::kPresent AND status IN (
          BackportStatus::kPicked, BackportStatus::kConflict, BackportStatus::kLanded,
          BackportStatus::kClosed, BackportStatus::kUndone), BackportStatus::kLanded, ?3),
      base_commit = IIF(?3 = BackportStatus::kPresent, base_commit, ?4),
      branch = IIF(?3 = BackportStatus::kPresent, branch, excluded.branch),
      head_commit = IIF(?3 = BackportStatus::kPresent, head_commit, excluded.head_commit),
      run_id = IIF(?3 = BackportStatus::kPresent OR (head_commit = ?6 AND base_commit = ?4),
                   run_id, NULL),
      updated_at = ?8
    RETURNING id)",
                                       change, backport.onto, backport.status, backport.base,
                                       backport.branch, backport.commit, requested_by, now())
                              .value();
  save_backport_details(database, id, backport);
  save_backport_items(database, id, backport.items);
  transaction.commit();
  return id;
}

void set_backport_run(Database& database, std::int64_t backport, const CommitId& commit,
                      RunId run) {
  database.execute(
      "UPDATE backports SET run_id = ?, updated_at = ? WHERE id = ? AND head_commit = ?", run,
      now(), backport, commit);
}

bool move_backport(Database& database, const Backport& backport, const CommitId& commit,
                   const CommitId& base) {
  return database.execute(R"(
      UPDATE backports SET run_id = IIF((head_commit, base_commit) = (?3, ?4), run_id, NULL),
                           head_commit = ?3, base_commit = ?4, updated_at = ?5
      WHERE id = ?1 AND head_commit = ?2 AND status = BackportStatus::kPicked)",
                          backport.id, backport.commit, commit, base, now()) > 0;
}

void set_backport_url(Database& database, std::int64_t backport, const std::string& url) {
  database.execute("UPDATE backports SET pull_request_url = ?, updated_at = ? WHERE id = ?", url,
                   now(), backport);
}

void set_backport_status(Database& database, std::int64_t backport, BackportStatus status) {
  database.execute(
      "UPDATE backports SET status = ?1, updated_at = ?2 WHERE id = ?3 AND status != ?1", status,
      now(), backport);
}

std::vector<StoredBackport> load_backports(Database& database, const std::string& repository) {
  return load_backports(database, repository, "*");
}

std::vector<StoredBackport> load_backports(Database& database, const std::string& repository,
                                           const std::string& keys) {
  Query rows = database.query(R"(
    SELECT c.key, c.title, c.pull_request, b.onto, b.status, b.base_commit, b.branch, b.head_commit,
           b.id, b.run_id,
           IIF(r.finished_at IS NULL OR r.narrowed AND r.conclusion = Conclusion::kPassed, NULL,
               r.conclusion),
           b.pull_request_url, b.requested_by, b.updated_at, p.pull_request, s.trunk, s.sign_off,
           EXISTS (SELECT 1 FROM pushed_commits u
                   WHERE (u.repo, u.branch, u.commit_id) = (p.repo, b.branch, b.head_commit)),
           (SELECT count(*) FROM platform_runs q JOIN verdicts v ON v.platform_run_id = q.id
            WHERE q.run_id = b.run_id AND q.regression + q.inconclusive + q.infrastructure > 0
            AND v.excused)
    FROM backports b JOIN changes c ON c.id = b.change_id LEFT JOIN runs r ON r.id = b.run_id
    LEFT JOIN publications p ON p.backport_id = b.id
    LEFT JOIN backport_batches s ON s.backport_id = b.id
    WHERE c.repository_id = ? AND c.key GLOB ? ORDER BY c.id DESC, b.onto)",
                              find_repository(database, repository), keys);
  std::vector<StoredBackport> found;
  while (rows.next()) {
    StoredBackport& row = found.emplace_back(
        StoredBackport{.backport = {.change = {rows.text(0), rows.text(1), rows.integer(2)},
                                    .onto = rows.text(3),
                                    .status = rows.as<BackportStatus>(4),
                                    .sources = load_backport_sources(database, rows.integer(8)),
                                    .base = rows.commit(5),
                                    .branch = rows.text(6),
                                    .commit = rows.commit(7),
                                    .id = rows.integer(8),
                                    .items = load_backport_items(database, rows.integer(8))},
                       .url = rows.text(11),
                       .requested_by = rows.text(12),
                       .updated_at = rows.integer(13),
                       .pull_request = rows.integer(14),
                       .batch = {.sign_off = rows.as<bool>(16)},
                       .is_published = rows.as<bool>(17),
                       .excused = rows.as<std::size_t>(18)});
    const std::string trunks = rows.text(15);
    for (const std::string_view name : split(trunks, '\n')) row.batch.trunks.emplace_back(name);
    if (trunks.empty()) row.batch.trunks.emplace_back();
    if (!rows.is_null(9)) row.run = rows.integer(9);
    // A pass of only some tests or platforms is no verdict on the backport.
    if (!rows.is_null(10)) row.conclusion = rows.as<Conclusion>(10);
  }
  return found;
}

std::vector<StoredBackport> load_batches(Database& database, const std::string& repository) {
  return load_backports(database, repository, std::string(kBatchKey) + "*");
}

std::vector<StoredBackport> backports_onto(Database& database, const std::string& repository,
                                           const std::string& onto) {
  std::vector<StoredBackport> all = load_backports(database, repository);
  std::erase_if(all, [&](const StoredBackport& stored) { return stored.backport.onto != onto; });
  return all;
}

std::optional<StoredBackport> find_backport(Database& database, const std::string& repository,
                                            const std::string& key, const std::string& onto) {
  // A key is part of a branch's name, so it holds no wildcard.
  for (StoredBackport& stored : load_backports(database, repository, key)) {
    if (stored.backport.onto == onto) return std::move(stored);
  }
  return std::nullopt;
}

std::vector<OpenBranches> open_branches(Database& database, const std::string& repository) {
  Query rows = database.query(R"(
      SELECT c.key, b.onto, b.branch, b.head_commit, ifnull(b.run_id, 0)
      FROM backports b JOIN changes c ON c.id = b.change_id
      WHERE c.repository_id = ? AND b.status IN (
          BackportStatus::kPicked, BackportStatus::kConflict, BackportStatus::kClosed)
      ORDER BY b.id)",
                              find_repository(database, repository));
  std::vector<OpenBranches> open;
  while (rows.next()) {
    open.push_back({rows.text(0), rows.text(1), rows.text(2), rows.commit(3), rows.integer(4)});
  }
  return open;
}

std::vector<std::string> backport_targets(Database& database, const std::string& repository) {
  Query rows = database.query(
      "SELECT DISTINCT b.onto FROM backports b JOIN changes c ON c.id = b.change_id "
      "WHERE c.repository_id = ?",
      find_repository(database, repository));
  std::vector<std::string> targets;
  while (rows.next()) targets.push_back(rows.text(0));
  return targets;
}

void save_mark(Database& database, const std::string& repository, const std::string& onto,
               const CommitId& commit, const std::optional<StoredMark>& mark) {
  Transaction transaction(database);
  const std::int64_t owner = repository_id(database, repository);
  database.execute("DELETE FROM marks WHERE repository_id = ? AND onto = ? AND commit_id = ?",
                   owner, onto, commit);
  if (mark) {
    database.execute(
        "INSERT INTO marks (repository_id, onto, commit_id, mark, note, marked_by, created_at) "
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        owner, onto, commit, mark->mark, mark->note, mark->marked_by, now());
  }
  // A commit that the branch holds may have follow-ups, and one with no mark may be lacking.
  if (!mark || mark->mark == Mark::kPresent) Surveys(database, repository).note_changed_mark(onto);
  database.execute(
      "DELETE FROM missing_commits WHERE repository_id = ? AND onto = ? AND commit_id = ?", owner,
      onto, commit);
  transaction.commit();
}

std::map<CommitId, StoredMark> load_marks(Database& database, const std::string& repository,
                                          const std::string& onto) {
  std::map<CommitId, StoredMark> marks;
  Query rows = database.query(
      "SELECT commit_id, mark, note, marked_by FROM marks WHERE repository_id = ? AND onto = ?",
      find_repository(database, repository), onto);
  while (rows.next()) marks[rows.commit(0)] = {rows.as<Mark>(1), rows.text(2), rows.text(3)};
  return marks;
}

void save_missing(Database& database, const std::string& repository, const std::string& onto,
                  const std::vector<Missing>& rows) {
  Transaction transaction(database);
  const std::int64_t owner = repository_id(database, repository);
  database.execute("DELETE FROM missing_commits WHERE repository_id = ? AND onto = ?", owner, onto);
  for (const Missing& row : rows) {
    database.execute(
        "INSERT INTO missing_commits (repository_id, onto, commit_id, subject, reason, of_commit, "
        "evidence, applies, checked_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        owner, onto, row.commit.id, row.commit.subject, row.reason, row.of.id, row.evidence,
        row.applies, now());
  }
  transaction.commit();
}

}  // namespace regraft::store
