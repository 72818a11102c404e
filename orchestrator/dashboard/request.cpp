#include "dashboard/request.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <chrono>

#include "base/text.hpp"

namespace regraft::dashboard {
namespace {

template <class Enum>
std::optional<Enum> chosen(const Url& url, const std::string& name, Enum last) {
  const std::string value = url.get(name);
  if (value.empty()) return std::nullopt;
  const std::vector<std::string> names = names_up_to(last);
  const auto match = std::ranges::find(names, value);
  if (match == names.end()) throw input_error("`{}` must be one of {}", name, join(names, ", "));
  return static_cast<Enum>(match - names.begin());
}

// The start of the day that a parameter names, in UTC.
std::optional<UnixTime> day_in(const Url& url, const std::string& name) {
  const std::string value = url.get(name);
  if (value.empty()) return std::nullopt;
  static const RE2 kDate(R"((\d{4})-(\d\d)-(\d\d))");
  int year = 0;
  unsigned month = 0;
  unsigned day = 0;
  const bool has_form = RE2::FullMatch(value, kDate, &year, &month, &day);
  const auto date = std::chrono::year(year) / std::chrono::month(month) / std::chrono::day(day);
  if (!has_form || !date.ok()) throw input_error("`{}` must be a date, as in 2026-01-31", name);
  return std::chrono::sys_seconds(std::chrono::sys_days(date)).time_since_epoch().count();
}

}  // namespace

void Request::enter(std::string_view name) {
  const auto match = std::ranges::find(repositories, name, &store::RepositoryRow::name);
  if (match == repositories.end()) throw NotFound("repository");
  repository = *match;
}

Url Request::link(std::string path) const {
  return Url(std::move(path)).with("repo", repositories.size() > 1 ? repository.name : "");
}

Url Request::branch_link(std::string_view branch) const {
  return link("/branch").with("name", branch);
}

std::string Request::search() const {
  const std::string text(trim(url.get("q")));
  if (text.size() > kMaxSearchBytes) {
    throw input_error("a search may be at most {} bytes long", kMaxSearchBytes);
  }
  return text;
}

std::optional<Verdict> Request::verdict() const { return chosen(url, "verdict", kVerdicts.back()); }

store::RowId Request::cursor(store::RowId first) const {
  return url.number("cursor").value_or(first);
}

store::RunFilter Request::run_filter() const {
  constexpr UnixTime kDay = UnixTime{24} * 3600;
  const std::optional<UnixTime> last_day = day_in(url, "until");
  return {repository.id,
          url.get("branch"),
          url.get("platform"),
          to_lower(trim(url.get("commit"))),
          chosen(url, "conclusion", Conclusion::kUndecided),
          cursor(store::kNewest),
          search(),
          day_in(url, "since").value_or(0),
          last_day ? *last_day + kDay : store::kNewest};
}

store::TestFilter Request::test_filter() const {
  return {repository.id, search(), url.get("suite"), cursor(0)};
}

store::HistoryFilter Request::history_filter() const {
  return {url.get("branch"), url.get("platform"), cursor(store::kNewest)};
}

store::FailureFilter Request::failure_filter() const {
  store::FailureFilter filter{repository.id, search(), url.get("platform"), verdict()};
  const std::string place = url.get("cursor");
  if (place.empty()) return filter;
  const std::vector<std::string_view> parts = split(place, '-');
  const auto platform_run = parse_integer(parts.front());
  const auto signature = parse_integer(parts.back());
  if (parts.size() != 2 || !platform_run || !signature) {
    throw input_error("`cursor` must be one that this list gave");
  }
  filter.before_platform_run = *platform_run;
  filter.before_id = *signature;
  return filter;
}

store::BackportFilter Request::backport_filter() const {
  return {repository.id, url.get("onto"), search(), chosen(url, "status", BackportStatus::kUndone),
          cursor(store::kNewest)};
}

std::string cursor_after(const store::FailureGroup& group) {
  return fmt::format("{}-{}", group.last_platform_run, group.id);
}

}  // namespace regraft::dashboard
