#include "flow/ingest/ingest.hpp"

#include <algorithm>
#include <iterator>
#include <map>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "flow/ingest/report_files.hpp"
#include "flow/verify/verify.hpp"
#include "git/repository.hpp"
#include "results/report.hpp"

namespace regraft::flow {
namespace {

constexpr std::size_t kMaxIngestOptionBytes = 2048;

void check_ingest_options(const IngestRequest& request) {
  if (trim(request.platform).empty()) throw input_error("the platform needs a name");
  const std::map<std::string_view, std::string_view> options{
      {"platform", request.platform}, {"suite", request.suite}, {"repo", request.repo},
      {"branch", request.branch},     {"url", request.url},     {"key", request.key}};
  for (const auto& [name, value] : options) {
    if (value.size() > kMaxIngestOptionBytes || printable(value) != value ||
        contains(value, "\n")) {
      throw input_error("the {} must be one line of UTF-8, of at most {} bytes", name,
                        kMaxIngestOptionBytes);
    }
  }
  if (!request.url.empty() && !request.url.starts_with("https://") &&
      !request.url.starts_with("http://")) {
    throw input_error("the url must start with https:// or http://");
  }
}

// A full id is taken on trust: the other CI may have tested a commit that is not fetched here.
CommitId imported_commit(git::Repository* repository, const std::string& revision) {
  const std::string id = to_lower(revision);
  const bool hexadecimal = id.find_first_not_of("0123456789abcdef") == std::string::npos;
  if (hexadecimal && (id.size() == 40 || id.size() == 64)) return CommitId(id);
  if (repository != nullptr) return repository->resolve(revision);
  throw input_error("\"{}\" is not a full commit id, and there is no repository to look it up in",
                    truncate_utf8(revision, 100));
}

RunHeader imported_header(git::Repository* repository, const IngestRequest& request) {
  check_ingest_options(request);
  RunHeader header{request.repo};
  header.head = imported_commit(repository, request.commit);
  if (!request.base.empty()) header.base = imported_commit(repository, request.base);
  header.branch = request.branch.starts_with("refs/heads/")
                      ? request.branch.substr(std::string_view("refs/heads/").size())
                      : request.branch;
  header.url = request.url;
  header.upload_key = request.key;
  if (repository != nullptr && repository->find_commit(header.head)) {
    header.title = repository->commit(header.head).subject();
  }
  return header;
}

bool has_failure(const results::Report& report) {
  return std::ranges::count(report.results, Outcome::kFailed, &TestResult::outcome) > 0;
}

// A failure that no later attempt of its test made good.
bool has_final_failure(const results::Report& report) {
  std::map<std::pair<std::string_view, std::uint32_t>, bool> failing;
  for (const TestResult& result : report.results) {
    if (result.outcome == Outcome::kFailed) failing[{result.id, result.place}] = true;
    if (result.outcome == Outcome::kPassed) failing.erase({result.id, result.place});
  }
  return !failing.empty();
}

// Gathers the reports of one run, and stores them together.
class ReportGatherer {
 public:
  ReportGatherer(git::Repository* repository, const IngestRequest& request)
      : repository_(repository),
        request_(request),
        import_{imported_header(repository, request), request.platform, {}, {}, request.wording} {}

  void warn(std::string text) { warnings_.push_back(std::move(text)); }

  ImportedSuite& add(results::Report report, const std::string& source, const ReportFile& file) {
    const std::string& target = file.target;
    weigh_caveats(report);
    test_places_.adopt(report.results, report.places, file.place, file.place);
    if (report.results.empty()) warn(source + " holds no tests");
    total_ += report.results.size();
    if (total_ > results::kMaxResults) {
      throw input_error("{} takes the run past {} results: ingest it apart", source,
                        results::kMaxResults);
    }
    ImportedSuite& suite = suite_named(!request_.suite.empty() ? request_.suite
                                       : target.empty()        ? std::string(kImportedSuite)
                                                               : target);
    if (suite.results.empty()) {
      suite.results = std::move(report.results);
    } else {
      std::ranges::move(report.results, std::back_inserter(suite.results));
    }
    return suite;
  }

  Ingestion save(store::LazyDatabase& store, const Cancel& cancel) && {
    if (total_ == 0) {
      warnings_.resize(std::min<std::size_t>(warnings_.size(), 5));
      throw input_error("nothing to record: {}", join(warnings_, "; "));
    }
    for (ImportedSuite& suite : import_.suites) test_places_.tell_apart(suite.results);
    Ingestion ingestion{store_import(repository_, store.open(), cancel, std::move(import_)),
                        std::move(warnings_)};
    if (!request_.base.empty()) {
      ingestion.judged = load_verification(store, ingestion.stored.run);
    }
    return ingestion;
  }

 private:
  // A report that lacks records is kept only where those it has already show a failure: otherwise
  // its counts would read as a clean run.
  void weigh_caveats(const results::Report& report) {
    using Kind = results::Caveat::Kind;
    for (const results::Caveat& caveat : report.caveats) {
      if (caveat.kind == Kind::kMissing && !has_final_failure(report)) {
        throw input_error("{}; nothing was recorded", caveat.text);
      }
      if (caveat.kind != Kind::kNote) import_.doubts.push_back(caveat.text);
      warn(caveat.text);
    }
  }

  ImportedSuite& suite_named(const std::string& name) {
    const auto [place, is_new] = places_.try_emplace(name, import_.suites.size());
    if (is_new) import_.suites.push_back({name, {}});
    return import_.suites[place->second];
  }

  git::Repository* repository_;
  const IngestRequest& request_;
  Import import_;
  std::map<std::string, std::size_t> places_;  // In import_.suites.
  results::Places test_places_;
  std::vector<std::string> warnings_;
  std::size_t total_ = 0;
};

}  // namespace

Ingestion ingest(git::Repository* repository, store::LazyDatabase& store, Progress& progress,
                 const Cancel& cancel, const IngestRequest& request,
                 const std::vector<Path>& paths) {
  ReportGatherer gatherer(repository, request);
  for (const ReportFile& file : find_report_files(paths, cancel)) {
    cancel.check();
    const std::string source = file.path.string();
    progress.step("Reading " + source);
    std::string bytes = read_file(file.path, results::kMaxReportBytes);
    std::optional<results::Report> report = file.named
                                                ? results::read_report(std::move(bytes), source)
                                                : results::read_if_report(std::move(bytes), source);
    if (!report) {
      gatherer.warn(source + " is not a test report, and was passed over");
      continue;
    }
    const bool keep_log = !file.log.empty() && has_failure(*report);
    ImportedSuite& suite = gatherer.add(std::move(*report), source, file);
    if (keep_log) suite.log += read_log_end(file.log);
  }
  progress.step("Storing the results");
  return std::move(gatherer).save(store, cancel);
}

Ingestion ingest(git::Repository* repository, store::LazyDatabase& store, const Cancel& cancel,
                 const IngestRequest& request, Upload upload) {
  ReportGatherer gatherer(repository, request);
  gatherer.add(results::read_report(std::move(upload.bytes), upload.name), upload.name, {});
  return std::move(gatherer).save(store, cancel);
}

}  // namespace regraft::flow
