#include "flow/candidates/filter.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "base/glob.hpp"
#include "base/text.hpp"
#include "forge/replies.hpp"

namespace regraft::flow {
namespace {

// `time_of_day` is the moment, in UTC, that a day stands for.
std::optional<UnixTime> read_moment(std::string_view option, const std::string& text,
                                    const std::string& time_of_day) {
  if (text.empty()) return std::nullopt;
  if (const std::optional<Duration> ago = parse_duration(text))
    return now() - std::chrono::duration_cast<std::chrono::seconds>(*ago).count();
  const std::optional<UnixTime> time = forge::parse_timestamp(text + time_of_day);
  if (time && format_time(*time).starts_with(text)) return time;
  throw input_error("{}: expected a day such as 2026-01-31 or a time ago such as 14d, not \"{}\"",
                    option, text);
}

std::unique_ptr<forge::Forge> forge_of_trunk(const Clone& clone, const git::Branch& trunk) {
  const std::optional<std::string> url =
      clone.repository.remote_url(trunk.remote.empty() ? "origin" : trunk.remote);
  auto forge = url ? clone.connect_forge(*url, forge::UrlSource::kUser) : nullptr;
  if (!forge) throw input_error("--label and --milestone need a remote on GitHub or Gitea");
  return forge;
}

}  // namespace

CandidateFilter::CandidateFilter(const Clone& clone, const git::Branch& trunk,
                                 const CandidateFilters& filters)
    : since_(read_moment("--since", filters.since, "T00:00:00Z")),
      until_(read_moment("--until", filters.until, "T23:59:59Z")) {
  for (const std::string& given : filters.paths) {
    const std::string path = given.starts_with("./") ? given.substr(2) : given;
    paths_.insert(paths_.end(), {path, path + "/"});
    if (path.empty() || path == ".") paths_.emplace_back("**");
  }
  for (const std::string& pattern : filters.patterns) {
    if (const RE2 alone(pattern, RE2::Quiet); !alone.ok())
      throw input_error("--grep: {}", alone.error());
    patterns_.push_back(std::make_shared<const RE2>("(?im)" + pattern, RE2::Quiet));
  }
  if (filters.labels.empty() && filters.milestone.empty()) return;
  const std::unique_ptr<forge::Forge> forge = forge_of_trunk(clone, trunk);
  clone.progress.step("Asking the forge about " + forge->name());
  forge_names_ = {to_lower(forge->name()), to_lower(forge->repository().name)};
  pull_requests_.emplace();
  for (const std::string& label :
       filters.labels.empty() ? std::vector{std::string()} : filters.labels) {
    for (const forge::Number number : forge->pull_requests_with(label, filters.milestone))
      pull_requests_->insert(number);
  }
}

bool CandidateFilter::admits(const policy::CommitFacts& commit,
                             const std::optional<git::Landing>& landing) const {
  if ((since_ && commit.landed_at < *since_) || (until_ && commit.landed_at > *until_))
    return false;
  if (pull_requests_ &&
      (!landing || !pull_requests_->contains(landing->pull.number) ||
       (!landing->pull.repo.empty() && !forge_names_.contains(landing->pull.repo)))) {
    return false;
  }
  const auto is_asked_for = [&](const policy::TouchedFile& file) {
    return glob_match_any(paths_, file.path);
  };
  const auto is_said = [&](const auto& pattern) {
    return RE2::PartialMatch(commit.message, *pattern);
  };
  return (paths_.empty() || std::ranges::any_of(commit.files, is_asked_for)) &&
         (patterns_.empty() || std::ranges::any_of(patterns_, is_said));
}

}  // namespace regraft::flow
