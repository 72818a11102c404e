#include "runner/link.hpp"

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace regraft::runner {
namespace {

// Long enough for a worker to give its job a grace period, and then kill it.
constexpr Duration kFarewell = std::chrono::seconds(5);
constexpr std::size_t kChatterLines = 4;

std::string last_lines(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split_lines(text)) {
    if (!trim(line).empty()) lines.push_back(printable(truncate_utf8(trim(line), 300)));
  }
  if (lines.size() > kChatterLines) lines.erase(lines.begin(), lines.end() - kChatterLines);
  return join(lines, " | ");
}

bool found_no_program(const std::string& problem) {
  return contains(problem, "not found") || contains(to_lower(problem), "no such file") ||
         contains(problem, "exit status 127") || contains(problem, "exit status 126");
}

}  // namespace

Link::Link(const Launch& launch, Duration silence_timeout, const Cancel& cancel) {
  for (const ProcessSpec& spec : launch.attempts) {
    try {
      start(spec, launch.start_timeout, cancel);
      channel_->keep_alive(silence_timeout, true);
      healthy_ = true;
      return;
    } catch (const Error& error) {
      cancel.check();
      const std::string problem = explain(error);
      static_cast<void>(close());
      if (&spec == &launch.attempts.back() || !found_no_program(problem)) {
        throw external_error("{}", problem);
      }
    }
  }
}

void Link::start(const ProcessSpec& spec, Duration timeout, const Cancel& cancel) {
  launcher_ = Path(spec.argv[0]).filename();
  process_ = std::make_unique<Process>(spec);
  channel_ = std::make_unique<Channel>(
      ChannelEnds{process_->output(), process_->input(), &process_->errors()}, cancel);
  if (!channel_->wait_for_greeting(timeout)) {
    throw external_error("the worker did not start within {}", format_duration(timeout));
  }
}

std::string Link::explain(const Error& error) {
  std::string problem = error.what();
  healthy_ = false;
  if (!channel_) return problem;
  if (channel_->was_closed_by_peer()) {
    try {
      while (true) {
        const protocol::Message message = channel_->receive();
        if (holds<Fault>(message)) return unpack<Fault>(message).problem;
      }
    } catch (const Error&) {  // The worker sent no Fault.
      if (const auto exit = process_->wait_for(kFarewell)) {
        problem += fmt::format("; {} ended with {}", launcher_, exit->describe());
      }
    }
  }
  if (const std::string said = last_lines(channel_->chatter()); !said.empty()) {
    problem += "; it printed: " + said;
  }
  return problem;
}

bool Link::close() {
  if (!process_) return false;
  // The channel's thread must be gone before its descriptor is.
  channel_.reset();
  process_->input().close();
  const auto exit = process_->wait_for(healthy_ ? kFarewell : Duration::zero());
  process_->stop(kFarewell);
  process_.reset();
  return healthy_ && exit && exit->ok();
}

}  // namespace regraft::runner
