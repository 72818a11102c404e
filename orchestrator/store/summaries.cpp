// Both columns are series of unsigned LEB128 numbers, and stay readable in later releases.
//
//   notes   how many suites; for each: whether it is whole, and its name's size and bytes.
//           Then, to the end, for each test: its key less the last one's, its verdict with the two
//           flags below, its suite, head's runs and failures, base's, and the milliseconds lost.
//   quiet   for each range: its first key less the last one's end, its length, and its passes.
#include "store/summaries.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/time.hpp"
#include "store/browse/rulings.hpp"
#include "store/columns.hpp"

namespace regraft::store {
namespace {

using policy::NotedTest;
using policy::PlatformRun;
using policy::QuietTests;
using policy::RunNotes;
using policy::TestKey;

constexpr int kVerdictBits = 15;
constexpr int kProcessFlag = 16;
constexpr int kBatchOnlyFlag = 32;

void put_numbers(std::string& bytes, std::initializer_list<std::int64_t> numbers) {
  for (const std::int64_t number : numbers) {
    auto rest = static_cast<std::uint64_t>(number);
    for (; rest >= 128; rest >>= 7) bytes += static_cast<char>(rest % 128 + 128);
    bytes += static_cast<char>(rest);
  }
}

class NumberReader {
 public:
  explicit NumberReader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  std::int64_t number() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(rest_.front());
      rest_.remove_prefix(1);
      value |= std::uint64_t{byte % 128U} << shift;
      if (byte < 128) return static_cast<std::int64_t>(value);
    }
    fail();
  }

  Tally tally() {
    const auto runs = static_cast<int>(number());
    return {runs, static_cast<int>(number())};
  }

  std::string text() {
    const auto size = static_cast<std::size_t>(number());
    if (size > rest_.size()) fail();
    std::string text(rest_.substr(0, size));
    rest_.remove_prefix(size);
    return text;
  }

 private:
  [[noreturn]] static void fail() { throw external_error("a run's summary is damaged"); }

  std::string_view rest_;
};

std::string encode_notes(const RunNotes& notes) {
  std::string bytes;
  put_numbers(bytes, {std::ssize(notes.suites)});
  for (const policy::SuiteRun& suite : notes.suites) {
    put_numbers(bytes, {suite.is_whole ? 1 : 0, std::ssize(suite.name)});
    bytes += suite.name;
  }
  TestKey last = 0;
  for (const NotedTest& noted : notes.tests) {
    const int flags =
        (noted.is_process ? kProcessFlag : 0) + (noted.batch_only ? kBatchOnlyFlag : 0);
    put_numbers(bytes,
                {noted.test - last, static_cast<int>(noted.verdict) + flags,
                 static_cast<std::int64_t>(noted.suite), noted.head.runs, noted.head.failures,
                 noted.base.runs, noted.base.failures, noted.time_lost.count()});
    last = noted.test;
  }
  return bytes;
}

std::string encode_quiet(const std::vector<QuietTests>& spans) {
  std::string bytes;
  TestKey last = 0;
  for (const QuietTests& span : spans) {
    put_numbers(bytes, {span.first - last, span.end - span.first, span.passes});
    last = span.end;
  }
  return bytes;
}

// From its batches and verdicts. Where it was interrupted, a failure that has no verdict is noted
// as a doubt, with no tally: nothing has shown that the machine was not at fault.
RunNotes read_notes(Database& database, PlatformRun run, bool was_interrupted = false) {
  RunNotes notes;
  std::map<std::string, std::size_t> places;
  const auto place_of = [&](const std::string& suite) {
    const auto [place, is_new] = places.try_emplace(suite, notes.suites.size());
    if (is_new) notes.suites.push_back({suite});
    return place->second;
  };
  for (Query row = database.query(R"(
      SELECT suite, max(kind = BatchKind::kWhole AND coverage = Coverage::kTested) AND NOT EXISTS (
        SELECT 1 FROM omissions o
        WHERE (o.run_id, o.platform, o.suite) = (p.run_id, p.platform, b.suite) AND o.blocks)
      FROM batches b JOIN platform_runs p ON p.id = platform_run_id
      WHERE p.id = ? AND side = Side::kHead GROUP BY suite)",
                                  run);
       row.next();) {
    const std::size_t place = place_of(row.text(0));
    notes.suites[place].is_whole = row.as<bool>(1);
  }
  Query row = database.query(R"(
      SELECT test_id, verdict, head_runs, head_failures, suite, name IN (?2, ?3), batch_only
      FROM verdicts CROSS JOIN tests t ON t.id = test_id
      WHERE platform_run_id = ?1 AND verdict != Verdict::kSkipped
      UNION ALL
      SELECT DISTINCT test_id, Verdict::kInconclusive, 0, 0, suite, name IN (?2, ?3), 0
      FROM failures CROSS JOIN tests t ON t.id = test_id
      WHERE ?4 AND platform_run_id = ?1 AND side = Side::kHead
        AND test_id NOT IN (SELECT test_id FROM verdicts WHERE platform_run_id = ?1)
      ORDER BY 1)",
                             run, kBuildTest, kSuiteTest, was_interrupted);
  while (row.next()) {
    const NotedTest noted{.test = row.integer(0),
                          .verdict = row.as<Verdict>(1),
                          .head = {row.as<int>(2), row.as<int>(3)},
                          .suite = place_of(row.text(4)),
                          .is_process = row.as<bool>(5),
                          .batch_only = row.as<bool>(6)};
    if (noted.is_process && noted.verdict >= Verdict::kPreexisting) {
      notes.suites[noted.suite].is_whole = false;
    }
    notes.tests.push_back(noted);
  }
  return notes;
}

// Takes each test's attempts, in the order of their keys.
class SummaryBuilder {
 public:
  explicit SummaryBuilder(RunNotes& notes) : judged_(notes.tests) {}

  void add(const NotedTest& seen, bool skipped) {
    while (next_ < judged_.size() && judged_[next_].test < seen.test) ++next_;
    if (next_ < judged_.size() && judged_[next_].test == seen.test) {
      NotedTest& noted = judged_[next_];
      noted.head = seen.head;
      noted.base = seen.base;
      noted.time_lost = seen.time_lost;
    } else if (seen.head.always_passed() || (seen.head.runs == 0 && skipped)) {
      const int passes = seen.head.runs == 0 ? 0 : seen.head.runs + seen.base.passes();
      if (quiet.empty() || quiet.back().end != seen.test || quiet.back().passes != passes) {
        quiet.push_back({seen.test, seen.test, passes});
      }
      ++quiet.back().end;
    }
  }

  std::vector<QuietTests> quiet;

 private:
  std::vector<NotedTest>& judged_;
  std::size_t next_ = 0;
};

}  // namespace

void summarize(Database& database, PlatformRun run) {
  RunNotes notes = read_notes(database, run);
  SummaryBuilder builder(notes);
  // Fetching a column costs more than this arithmetic, and every import pays for each row.
  Query row = database.query(R"(
      SELECT test_id * 16 + outcome * 4 + side * 2 + (sequence > 0), duration_ms FROM attempts
      WHERE platform_run_id = ? ORDER BY test_id)",
                             run);
  NotedTest seen;
  bool skipped = false;
  while (row.next()) {
    const std::int64_t packed = row.integer(0);
    if (packed / 16 != seen.test) {
      builder.add(seen, skipped);
      seen = {packed / 16};
      skipped = false;
    }
    const auto outcome = static_cast<Outcome>(packed / 4 % 4);
    const bool on_head = static_cast<Side>(packed / 2 % 2) == Side::kHead;
    skipped = skipped || (on_head && outcome == Outcome::kSkipped);
    if (outcome != Outcome::kPassed && outcome != Outcome::kFailed) continue;
    (on_head ? seen.head : seen.base).add(outcome == Outcome::kFailed);
    if (outcome == Outcome::kFailed || packed % 4 != 0) seen.time_lost += Duration(row.integer(1));
  }
  builder.add(seen, skipped);
  database.execute("REPLACE INTO run_summaries VALUES (?, ?, ?)", run, Blob{encode_notes(notes)},
                   Blob{encode_quiet(builder.quiet)});
}

void summarize_older_runs(Database& database) {
  std::vector<PlatformRun> runs;
  for (Query row = database.query(R"(
      SELECT p.id FROM platform_runs p JOIN runs r ON r.id = p.run_id
      WHERE (coverage != Coverage::kIncomplete OR finished_at NOT NULL AND interruption = '')
        AND p.id NOT IN (SELECT platform_run_id FROM run_summaries) ORDER BY p.id)");
       row.next();) {
    runs.push_back(row.integer(0));
  }
  for (const PlatformRun run : runs) summarize(database, run);
}

RunNotes decode_notes(std::string_view bytes) {
  RunNotes notes;
  NumberReader reader(bytes);
  for (std::int64_t left = reader.number(); left > 0; --left) {
    const bool is_whole = reader.number() != 0;
    notes.suites.push_back({reader.text(), is_whole});
  }
  notes.tests.reserve(bytes.size() / 8);
  for (TestKey test = 0; !reader.at_end();) {
    NotedTest& noted = notes.tests.emplace_back();
    noted.test = test += reader.number();
    const std::int64_t flags = reader.number();
    noted.verdict = static_cast<Verdict>(flags & kVerdictBits);
    noted.is_process = (flags & kProcessFlag) != 0;
    noted.batch_only = (flags & kBatchOnlyFlag) != 0;
    noted.suite = static_cast<std::size_t>(reader.number());
    noted.head = reader.tally();
    noted.base = reader.tally();
    noted.time_lost = Duration(reader.number());
  }
  return notes;
}

std::vector<QuietTests> decode_quiet(std::string_view bytes) {
  std::vector<QuietTests> spans;
  spans.reserve(bytes.size() / 3);
  TestKey last = 0;
  for (NumberReader reader(bytes); !reader.at_end();) {
    const TestKey first = last + reader.number();
    last = first + reader.number();
    spans.push_back({first, last, static_cast<int>(reader.number())});
  }
  return spans;
}

const RunNotes& StoredSummaries::notes(PlatformRun run) {
  if (const auto known = notes_.find(run); known != notes_.end()) return known->second;
  Query row = database_.query("SELECT notes FROM run_summaries WHERE platform_run_id = ?", run);
  if (row.next()) return notes_[run] = decode_notes(row.text(0));
  const auto has_ended = database_.integer(R"(
      SELECT finished_at NOT NULL OR alive_until < ? FROM platform_runs p
      JOIN runs r ON r.id = p.run_id WHERE p.id = ?)",
                                           now(), run);
  return notes_[run] = read_notes(database_, run, has_ended == 1);
}

const std::vector<QuietTests>& StoredSummaries::quiet(PlatformRun run) {
  if (const auto known = quiet_.find(run); known != quiet_.end()) return known->second;
  Query row = database_.query("SELECT quiet FROM run_summaries WHERE platform_run_id = ?", run);
  return quiet_[run] = decode_quiet(row.next() ? row.text(0) : "");
}

policy::Excused StoredSummaries::excused(PlatformRun run, TestKey test) {
  const auto [entry, is_new] = excused_.try_emplace(run);
  if (is_new) {
    Query row = database_.query(R"(
        SELECT test_id, waiver_id IS NULL AND quarantine != '', platform
        FROM verdicts INDEXED BY excused_verdicts CROSS JOIN platform_runs p ON p.id = ?1
        WHERE platform_run_id = ?1 AND excused)",
                                run);
    while (row.next()) {
      const TestKey key = row.integer(0);
      if (!row.as<bool>(1)) {
        entry->second[key] = policy::Excused::kByWaiver;
      } else if (is_quarantined(key, row.text(2))) {
        entry->second[key] = policy::Excused::kByQuarantine;
      }
    }
  }
  const auto found = entry->second.find(test);
  return found == entry->second.end() ? policy::Excused::kNo : found->second;
}

bool StoredSummaries::is_quarantined(TestKey test, const std::string& platform) {
  const auto [entry, is_new] = quarantined_.try_emplace({test, platform});
  if (is_new) entry->second = !rulings_of(database_, test, platform, 0).empty();
  return entry->second;
}

std::vector<TestKey> StoredSummaries::namesakes(TestKey test) {
  return all_ids(database_.query(R"(
      SELECT other.id FROM tests t JOIN tests other USING (repository_id, name)
      WHERE t.id = ? AND other.id != t.id)",
                                 test));
}

}  // namespace regraft::store
