#include "results/report_set.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "model/verification.hpp"
#include "results/layout.hpp"

namespace regraft::results {
namespace {

constexpr std::size_t kKeptLogBytes = std::size_t{4} << 20U;
constexpr std::size_t kStartBytes = 4096;
constexpr std::size_t kMaxRemarks = 100;

void remark(std::vector<std::string>& remarks, std::string_view text) {
  if (remarks.size() < kMaxRemarks) remarks.push_back(printable(text));
}

std::string with_extension(const std::string& path, const char* extension) {
  return std::filesystem::path(path).replace_extension(extension);
}

std::string name_and_digest(const ReportFile& file, const Records& records) {
  return file.path.substr(file.path.rfind('/') + 1) + records.results.digest();
}

}  // namespace

void ReportSet::warn(std::string_view text) { remark(part_.warnings, text); }

void ReportSet::attempt(const std::function<void()>& step) {
  try {
    step();
  } catch (const Error& error) {
    if (!options_.lenient || error.kind() != Error::Kind::kInput) throw;
    if (std::ranges::count(part_.doubts, error.what()) > 0) return;
    remark(part_.doubts, error.what());
    warn(error.what());
  }
}

void ReportSet::add(const ReportFile& file, Source& bytes) {
  attempt([&] {
    const std::size_t before = candidates_;
    open(file, bytes, 0);
    if (file.named && candidates_ == before) {
      throw input_error("{} holds no .xml or .json file", file.source);
    }
  });
}

void ReportSet::open(const ReportFile& file, Source& bytes, int depth) {
  options_.cancel.check();
  if (!file.named && is_bazel_log(file.path)) return read_log(file, bytes);
  const Packing packing = packing_of(bytes);
  if (packing == Packing::kNone) return read_report(file, bytes, depth);
  if (depth == kMaxArchiveDepth) {
    throw input_error("{} lies within more than {} archives", file.source, kMaxArchiveDepth);
  }
  const ReportFile unpacked{without_packing(file.path), file.source, file.named};
  if (packing != Packing::kGzip) return open_archive(unpacked, bytes, depth);
  Source content = unpacker_.gunzip(bytes, file.source);
  open(unpacked, content, depth + 1);
}

void ReportSet::open_archive(const ReportFile& file, Source& bytes, int depth) {
  const auto wanted = [](const std::string& path) { return role_of(path) != FileRole::kOther; };
  unpacker_.for_each_member(bytes, file.source, wanted, [&](const Member& member, Source& content) {
    const ReportFile inner{file.path + "/" + member.path,
                           fmt::format("{} in {}", printable(member.path), file.source)};
    if (member.link.empty()) return open(inner, content, depth + 1);
    if (role_of(member.path) == FileRole::kBazelLog) return;
    failed_.try_emplace(without_packing(inner.path), false);
    links_[without_packing(file.path + "/" + member.link)] = inner.source;
  });
  failed_.try_emplace(file.path, false);
}

void ReportSet::read_report(const ReportFile& file, Source& bytes, int depth) {
  ++candidates_;
  failed_.try_emplace(file.path, false);
  // A build leaves all manner of files that are called JSON, and GoogleTest's names its suites
  // within its first lines.
  const std::string start(bytes.peek(kStartBytes));
  const bool is_other = options_.lenient && !file.named && file.path.ends_with(".json") &&
                        !start.empty() && !contains(replace_all(start, {"\0", 1}, ""), "\"test");
  attempt([&] {
    std::optional<Records> records;
    if (!is_other) records = read_records(bytes, file.source, file.named);
    if (!records) {
      return warn(file.source + " is not a test report, and was passed over");
    }
    add(file, std::move(*records));
    reports_.back().depth = depth;
  });
}

void ReportSet::add(const ReportFile& file, Records records) {
  for (const Caveat& caveat : records.caveats) {
    // A report that lacks records is kept only where those it has already show a failure: otherwise
    // its counts would read as a clean run.
    if (caveat.kind == Caveat::Kind::kMissing && !options_.lenient &&
        !records.results.has_final_failure()) {
      throw input_error("{}; nothing was recorded", caveat.text);
    }
    if (caveat.kind != Caveat::Kind::kNote) remark(part_.doubts, caveat.text);
    warn(caveat.text);
  }
  if (records.results.rows.empty()) warn(file.source + " holds no tests");
  if (results_ + records.results.rows.size() > kMaxResults) {
    throw input_error("{} takes the run past {} results: ingest it apart", file.source,
                      kMaxResults);
  }
  results_ += records.results.rows.size();
  const auto has_failed = [](const Table::Row& row) { return row.outcome == Outcome::kFailed; };
  failed_[file.path] = std::ranges::any_of(records.results.rows, has_failed);
  if (const auto log = logs_.find(with_extension(file.path, ".log"));
      log != logs_.end() && !failed_[file.path]) {
    log->second.end = std::string();
  }
  records.results.shrink();
  reports_.push_back({file, std::move(records), group_});
}

void ReportSet::read_log(const ReportFile& file, Source& bytes) {
  if (const auto root = bazel_root(file.path, bytes.peek(kStartBytes))) bazel_roots_.insert(*root);
  Log& log = logs_[file.path] = {file.source};
  const auto report = failed_.find(with_extension(file.path, ".xml"));
  if ((report == failed_.end() || report->second) &&
      !bazel_target(file.path, bazel_roots_).empty()) {
    log.end = bytes.take_end(kKeptLogBytes);
  }
}

// A Bazel target that was killed or cancelled leaves a log with no report, or too few shards.
void ReportSet::check_nothing_is_missing() {
  for (const auto& [target, source] : links_) {
    if (failed_.contains(target)) continue;
    attempt([&name = source] {
      throw input_error("{} is a link to a file that was not packed", name);
    });
  }
  std::set<std::string> sharded;
  const auto check_shards = [&](const std::string& path, const std::string& source) {
    const std::string target = bazel_target(path, bazel_roots_);
    const std::vector<std::string> shards =
        target.empty() ? std::vector<std::string>() : bazel_shards(path);
    if (shards.empty() || !sharded.insert(shards.front()).second) return;
    for (const std::string& shard : shards) {
      if (failed_.contains(shard)) continue;
      throw input_error("{} is missing, though there is {}",
                        shard.substr(shard.rfind("/shard_") + 1), source);
    }
  };
  for (const auto& entry : logs_) {
    attempt([&] {
      const auto& [path, log] = entry;
      if (path.ends_with("/test.log") && !failed_.contains(with_extension(path, ".xml")) &&
          !bazel_target(path, bazel_roots_).empty()) {
        part_.log += log.end;
        throw input_error("{} is missing, though the target has a log",
                          replace_all(log.source, "test.log", "test.xml"));
      }
    });
  }
  for (const Read& read : reports_) {
    if (!read.file.named) attempt([&] { check_shards(read.file.path, read.file.source); });
  }
}

// A job that packs its reports often leaves the archive beside them.
void ReportSet::drop_packed_copies() {
  if (std::ranges::adjacent_find(reports_, std::not_equal_to(), &Read::depth) == reports_.end())
    return;
  std::map<std::string, int> shallowest;
  for (const Read& read : reports_) {
    int& depth =
        shallowest.try_emplace(name_and_digest(read.file, read.records), read.depth).first->second;
    depth = std::min(depth, read.depth);
  }
  std::erase_if(reports_, [&](const Read& read) {
    return read.depth > shallowest.at(name_and_digest(read.file, read.records));
  });
}

Part ReportSet::finish() && {
  check_nothing_is_missing();
  drop_packed_copies();
  std::vector<Read*> ordered;
  ordered.reserve(reports_.size());
  for (Read& read : reports_) ordered.push_back(&read);
  std::ranges::stable_sort(ordered, [](const Read* left, const Read* right) {
    return left->group != right->group ? left->group < right->group
                                       : comes_earlier(left->file.path, right->file.path);
  });
  std::vector<std::string> paths;
  paths.reserve(ordered.size());
  for (const Read* read : ordered) paths.push_back(read->file.path);
  const std::vector<std::string> file_places = places_of(paths);

  Places places;
  std::map<std::string, std::size_t> suites;  // Where each is in part_.suites.
  for (std::size_t at = 0; at < ordered.size(); ++at) {
    const std::string target = bazel_target(paths[at], bazel_roots_);
    const std::string& place = target.empty() ? file_places[at] : target;
    Records& records = ordered[at]->records;
    places.adopt(records.results, records.places, place, place);
    std::string name = options_.suite.empty() ? target : options_.suite;
    if (name.empty()) name = kImportedSuite;
    const auto [entry, is_new] = suites.try_emplace(name, part_.suites.size());
    if (is_new) part_.suites.push_back({name});
    SuiteResults& suite = part_.suites[entry->second];
    suite.results.append(std::move(records.results));
    const auto log = logs_.find(with_extension(paths[at], ".log"));
    if (log != logs_.end()) suite.log += std::exchange(log->second.end, {});
  }
  for (SuiteResults& suite : part_.suites) {
    places.tell_apart(suite.results);
    suite.results.shrink();
  }
  return std::move(part_);
}

}  // namespace regraft::results
