#include "flow/ingest/ingest.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <nlohmann/json.hpp>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "flow/ingest/report_files.hpp"
#include "flow/verification_output.hpp"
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
CommitId imported_commit(Workspace& workspace, const std::string& revision) {
  CommitId id = to_lower(revision);
  const bool hexadecimal = id.find_first_not_of("0123456789abcdef") == std::string::npos;
  if (hexadecimal && (id.size() == 40 || id.size() == 64)) return id;
  if (git::Repository* repository = workspace.find_repository()) {
    return repository->resolve(revision);
  }
  throw input_error("\"{}\" is not a full commit id, and there is no repository to look it up in",
                    truncate_utf8(revision, 100));
}

RunHeader imported_header(Workspace& workspace, const IngestRequest& request) {
  check_ingest_options(request);
  RunHeader header{request.repo.empty() ? workspace.repo_name() : request.repo};
  header.head = imported_commit(workspace, request.commit);
  if (!request.base.empty()) header.base = imported_commit(workspace, request.base);
  header.branch = request.branch.starts_with("refs/heads/")
                      ? request.branch.substr(std::string_view("refs/heads/").size())
                      : request.branch;
  header.url = request.url;
  header.upload_key = request.key;
  git::Repository* repository = workspace.find_repository();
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
  std::map<std::string_view, bool> failing;
  for (const TestResult& result : report.results) {
    if (result.outcome == Outcome::kFailed) failing[result.id] = true;
    if (result.outcome == Outcome::kPassed) failing.erase(result.id);
  }
  return !failing.empty();
}

// Gathers the reports of one run, and stores them together.
class ReportGatherer {
 public:
  ReportGatherer(Workspace& workspace, const IngestRequest& request)
      : workspace_(workspace),
        request_(request),
        import_{imported_header(workspace, request), request.platform, {}} {}

  void warn(std::string text) { warnings_.push_back(std::move(text)); }

  ImportedSuite& add(results::Report report, const std::string& source, const std::string& target) {
    weigh_caveats(report);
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

  Ingestion store() && {
    if (total_ == 0) {
      warnings_.resize(std::min<std::size_t>(warnings_.size(), 5));
      throw input_error("nothing to record: {}", join(warnings_, "; "));
    }
    Ingestion ingestion{store_import(workspace_, std::move(import_)), std::move(warnings_)};
    if (!request_.base.empty()) {
      ingestion.judged = load_verification(workspace_, ingestion.stored.run);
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

  Workspace& workspace_;
  const IngestRequest& request_;
  Import import_;
  std::map<std::string, std::size_t> places_;  // In import_.suites.
  std::vector<std::string> warnings_;
  std::size_t total_ = 0;
};

}  // namespace

Ingestion ingest(Workspace& workspace, const IngestRequest& request,
                 const std::vector<Path>& paths) {
  ReportGatherer gatherer(workspace, request);
  for (const ReportFile& file : find_report_files(paths, workspace.cancel())) {
    workspace.cancel().check();
    const std::string source = file.path.string();
    workspace.progress().step("Reading " + source);
    std::string bytes = read_file(file.path, results::kMaxReportBytes);
    std::optional<results::Report> report = file.named
                                                ? results::read_report(std::move(bytes), source)
                                                : results::read_if_report(std::move(bytes), source);
    if (!report) {
      gatherer.warn(source + " is not a test report, and was passed over");
      continue;
    }
    const bool keep_log = !file.log.empty() && has_failure(*report);
    ImportedSuite& suite = gatherer.add(std::move(*report), source, file.target);
    if (keep_log) suite.log += read_log_end(file.log);
  }
  workspace.progress().step("Storing the results");
  return std::move(gatherer).store();
}

Ingestion ingest(Workspace& workspace, const IngestRequest& request, Upload upload) {
  ReportGatherer gatherer(workspace, request);
  gatherer.add(results::read_report(std::move(upload.bytes), upload.name), upload.name, "");
  return std::move(gatherer).store();
}

Json ingestion_json(const Ingestion& ingestion) {
  const ImportedRun& run = ingestion.stored;
  Json json{{"run", run.run}, {"repeated", run.repeated}, {"warnings", ingestion.warnings}};
  json["counts"] = {{"passed", run.passed},
                    {"failed", run.failed},
                    {"skipped", run.skipped},
                    {"flaky", run.flaky}};
  json["verification"] = ingestion.judged ? verification_json(*ingestion.judged) : Json();
  return json;
}

}  // namespace regraft::flow
