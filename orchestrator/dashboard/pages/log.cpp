// One process's output, a window of lines at a time.
#include <algorithm>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "dashboard/pages/pages.hpp"
#include "dashboard/words.hpp"
#include "store/browse/evidence.hpp"
#include "store/logs.hpp"
#include "triage/log_scan.hpp"

namespace regraft::dashboard {
namespace {

constexpr std::size_t kLineBytes = 4000;
constexpr std::size_t kLineMarkup = 80;
constexpr std::size_t kWindowBytes = 200'000;

using Lines = std::vector<std::string_view>;

std::size_t line_cost(std::string_view line) {
  return kLineMarkup + std::min(escaped_size(line.substr(0, kLineBytes)), kLineBytes);
}

// The first of the lines before `end` that fit in `budget`. Lines count from 0 here.
std::size_t back_from(const Lines& lines, std::size_t end, std::size_t budget) {
  for (std::size_t spent = 0; end > 0 && (spent += line_cost(lines[end - 1])) <= budget;) --end;
  return end;
}

std::size_t forward_from(const Lines& lines, std::size_t first) {
  std::size_t spent = 0;
  while (first < lines.size() && (spent += line_cost(lines[first])) <= kWindowBytes) ++first;
  return first;
}

// What the address asks for; else the failure; else the end, where a log says how it went.
std::size_t window_start(const Url& url, const Lines& lines, std::optional<std::size_t> failing) {
  const auto line = [&](const std::string& name) -> std::optional<std::size_t> {
    const auto number = url.number(name);
    if (!number) return std::nullopt;
    return std::min(static_cast<std::size_t>(*number), lines.size());
  };
  if (const auto from = line("from")) return std::max<std::size_t>(*from, 1) - 1;
  if (const auto to = line("to")) return back_from(lines, *to, kWindowBytes);
  const std::size_t last_window = back_from(lines, lines.size(), kWindowBytes);
  const auto focus = line("line") ? line("line") : failing;
  if (!focus) return last_window;
  return std::min(last_window, back_from(lines, std::min(*focus, lines.size()), kWindowBytes / 2));
}

void add_lines(View& page, const Url& url, const Lines& lines, std::optional<std::size_t> failing) {
  const std::size_t first = window_start(url, lines, failing);
  const std::size_t end = forward_from(lines, first);
  for (std::size_t at = first; at < end; ++at) {
    View line;
    line.set("n", at + 1).set("text", clip(plain_line(lines[at]), kLineBytes));
    if (failing == at + 1) line.set("culprit", true);
    page.add("lines", std::move(line));
  }
  const Url whole = Url(url.path()).with("test", url.get("test"));
  const auto at_line = [&](const std::string& name, std::size_t number) {
    return whole.with(name, std::to_string(number)).text();
  };
  if (first > 0) {
    page.set("start", at_line("from", 1))
        .set("earlier", fmt::format("{}#L{}", at_line("to", first), first));
  }
  if (end < lines.size()) {
    page.set("later", at_line("from", end + 1))
        .set("end", fmt::format("{}#L{}", at_line("to", lines.size()), lines.size()));
  }
  if (failing) page.set("failing_line", grouped(std::int64_t(*failing)));
  page.set("failure_link", whole.text() + "#failure")
      .set("range", fmt::format("Lines {}–{} of {}", grouped(std::int64_t(first) + 1),
                                grouped(std::int64_t(end)), grouped(std::ssize(lines))));
}

}  // namespace

View log_page(Request& request) {
  store::Database& database = request.database;
  const store::BatchRecord batch = found(store::find_batch(database, request.id), "log");
  const Verification run = found(store::read_run_summary(database, batch.run), "run");
  request.enter(run.header.repository);
  const bool running = run.state == RunState::kRunning && !batch.duration;
  const auto platform = std::ranges::find(run.platforms, batch.platform, &PlatformResult::name);

  View page = batch_view(batch, running);
  page.set("title", fmt::format("Log of run {}", run.run))
      .set("run", run_view(request, run))
      .set("commit", short_id(batch.batch.commit))
      .set("emulated", platform != run.platforms.end() && platform->emulated)
      .set("raw", request.url.path() + "/raw");
  if (running) page.set("live", kLiveSeconds);

  const std::string text = store::read_log(database, request.id).text;
  std::optional<std::size_t> failing;
  if (const auto failure =
          store::failure_in_batch(database, request.id, request.url.number("test").value_or(0))) {
    failing = triage::failing_line(text, failure->test, failure->message);
    page.set("failing_test", clip(failure->test));
  }
  add_lines(page, request.url, split_lines(text), failing);
  return page;
}

std::string raw_log(const Request& request) {
  if (!store::find_batch(request.database, request.id)) throw NotFound("log");
  return store::read_log(request.database, request.id).text;
}

}  // namespace regraft::dashboard
