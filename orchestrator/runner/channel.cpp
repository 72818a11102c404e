#include "runner/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/error.hpp"

namespace regraft::runner {
namespace {

constexpr Duration kTick(50);
constexpr int kHeartbeatsPerTimeout = 6;
constexpr std::size_t kMaxInboxBytes = std::size_t{16} << 20U;  // Past it, the sender must wait.
constexpr std::size_t kMaxChatterBytes = 2000;
constexpr int kTickMs = static_cast<int>(kTick.count());

// False at the end. A descriptor may share its open file, and so O_NONBLOCK, with the output.
bool read_available(const Descriptor& from, std::string& into) {
  std::array<char, 65536> buffer;  // NOLINT(*-member-init): read() fills what we use.
  const ssize_t count = ::read(from.get(), buffer.data(), buffer.size());
  if (count > 0) into.append(buffer.data(), static_cast<std::size_t>(count));
  return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
}

bool is_ready(const Descriptor& descriptor, short event, int wait_ms) {
  pollfd entry{descriptor.get(), event, 0};
  return poll(&entry, 1, wait_ms) > 0;
}

std::string_view end_of(std::string_view text) {
  return text.substr(text.size() - std::min(text.size(), kMaxChatterBytes));
}

}  // namespace

Channel::Channel(ChannelEnds ends, Cancel cancel, Cancel on_break)
    : ends_(ends),
      cancel_(std::move(cancel)),
      on_break_(std::move(on_break)),
      reader_(ends.errors != nullptr),
      errors_open_(ends.errors != nullptr) {
  const int flags = fcntl(ends_.output.get(), F_GETFL);
  if (flags < 0 || fcntl(ends_.output.get(), F_SETFL, flags | O_NONBLOCK) != 0) {
    throw os_error("cannot set up the pipe", errno);
  }
  thread_ = std::thread([this] { pump(); });
}

Channel::~Channel() {
  stop_.write.close();
  if (thread_.joinable()) thread_.join();
}

void Channel::without_thread(const std::function<void()>& work) {
  stop_.write.close();
  thread_.join();
  work();
  stop_ = make_pipe();
  thread_ = std::thread([this] { pump(); });
}

bool Channel::wait_for_greeting(Duration limit) {
  const Stopwatch watch;
  std::unique_lock lock(mutex_);
  while (!reader_.greeted()) {
    cancel_.check();
    check_unbroken();
    if (watch.elapsed() >= limit) return false;
    changed_.wait_for(lock, kTick);
  }
  return true;
}

void Channel::keep_alive(Duration silence, bool break_on_silence) {
  const std::scoped_lock lock(mutex_);
  silence_limit_ = silence;
  breaks_on_silence_ = break_on_silence;
  silent_for_ = {};
}

void Channel::write(std::string_view frames) {
  const std::scoped_lock writing(writing_);
  while (!frames.empty()) {
    const ssize_t count = ::write(ends_.output.get(), frames.data(), frames.size());
    if (count >= 0) {
      frames.remove_prefix(static_cast<std::size_t>(count));
      continue;
    }
    const bool failed = errno != EAGAIN && errno != EINTR;
    cancel_.check();
    {
      std::unique_lock lock(mutex_);
      if (failed) {
        // What the peer said last tells more than a failed write does.
        changed_.wait_for(lock, std::chrono::seconds(1), [&] { return broken_.has_value(); });
        closed_by_peer_ = closed_by_peer_ || !broken_;
        mark_broken("the connection was lost");
      }
      check_unbroken();
    }
    is_ready(ends_.output, POLLOUT, kTickMs);
  }
}

protocol::Message Channel::receive() {
  std::unique_lock lock(mutex_);
  cancel_.check();
  while (inbox_.empty()) {
    check_unbroken();
    changed_.wait_for(lock, kTick);
    cancel_.check();
  }
  protocol::Message message = std::move(inbox_.front());
  inbox_.pop_front();
  inbox_bytes_ -= message.payload.size();
  return message;
}

std::string Channel::chatter() {
  const std::scoped_lock lock(mutex_);
  for (int reads = 0; reads < 16 && errors_open_; ++reads) read_errors();
  return std::string(end_of(std::string(end_of(reader_.banner())) + errors_));
}

bool Channel::was_closed_by_peer() {
  const std::scoped_lock lock(mutex_);
  return closed_by_peer_;
}

void Channel::pump() {
  std::unique_lock lock(mutex_);
  while (true) {
    const bool listens = !broken_ && inbox_bytes_ < kMaxInboxBytes;
    std::array<pollfd, 3> ready{{{stop_.read.get(), POLLIN, 0},
                                 {listens ? ends_.input.get() : -1, POLLIN, 0},
                                 {errors_open_ ? ends_.errors->get() : -1, POLLIN, 0}}};
    lock.unlock();
    const int count = poll(ready.data(), ready.size(), kTickMs);
    lock.lock();
    if (ready[0].revents != 0) return;
    if (ready[1].revents != 0) read_input();
    if (ready[2].revents != 0) read_errors();
    // Counting ticks, and not time, keeps a suspended process from blaming its peer on waking.
    if (count == 0 && listens) silent_for_ += kTick;
    if (silence_limit_ > Duration::zero() && !broken_) tick();
  }
}

void Channel::read_input() {
  std::string bytes;
  if (!read_available(ends_.input, bytes)) {
    closed_by_peer_ = true;
    mark_broken(reader_.greeted() ? "the connection was lost" : "the worker did not start");
    return;
  }
  silent_for_ = {};
  reader_.feed(bytes);
  try {
    while (auto message = reader_.next()) {
      if (message->type == static_cast<std::uint8_t>(MessageType::kHeartbeat)) continue;
      inbox_bytes_ += message->payload.size();
      inbox_.push_back(std::move(*message));
    }
  } catch (const Error& error) {
    mark_broken(error.what());
  }
  changed_.notify_all();
}

void Channel::read_errors() {
  if (!errors_open_ || !is_ready(*ends_.errors, POLLIN, 0)) return;
  errors_open_ = read_available(*ends_.errors, errors_);
  errors_ = std::string(end_of(errors_));
}

void Channel::tick() {
  if (breaks_on_silence_ && silent_for_ >= silence_limit_) {
    mark_broken(fmt::format("nothing was heard for {}", format_duration(silence_limit_)));
    return;
  }
  if (since_heartbeat_.elapsed() < silence_limit_ / kHeartbeatsPerTimeout) return;
  // A message that is being written does a heartbeat's job.
  const std::unique_lock writing(writing_, std::try_to_lock);
  if (!writing || !is_ready(ends_.output, POLLOUT, 0)) return;
  since_heartbeat_ = {};
  const std::string frame =
      protocol::to_frames(static_cast<std::uint8_t>(MessageType::kHeartbeat), {});
  const ssize_t count = ::write(ends_.output.get(), frame.data(), frame.size());
  if (count > 0 && static_cast<std::size_t>(count) < frame.size()) mark_broken("the pipe is stuck");
}

void Channel::mark_broken(std::string reason) {
  if (!broken_) broken_ = std::move(reason);
  on_break_.request();
  changed_.notify_all();
}

void Channel::check_unbroken() const {
  if (broken_) throw external_error("{}", *broken_);
}

}  // namespace regraft::runner
