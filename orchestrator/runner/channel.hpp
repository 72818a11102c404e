// One end of a runner's pipe. A thread of its own reads, sends heartbeats and notices silence, so
// neither end can block the other for ever. The members are for one other thread.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "base/cancel.hpp"
#include "base/descriptor.hpp"
#include "runner/wire.hpp"

namespace regraft::runner {

// The descriptors stay the caller's, and must outlive the channel.
struct ChannelEnds {
  const Descriptor& input;
  const Descriptor& output;
  const Descriptor* errors = nullptr;  // The launcher's, at the coordinator's end only.
};

// Once the pipe has ended or broken, a call that would wait throws an Error that says how.
class Channel {
 public:
  // `cancel` interrupts a wait. `on_break` is requested when the pipe ends or breaks.
  Channel(ChannelEnds ends, Cancel cancel, Cancel on_break = {});
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  // False if `limit` passes first.
  [[nodiscard]] bool wait_for_greeting(Duration limit);
  // Starts heartbeats, often enough for a peer that gives up after `silence`.
  void keep_alive(Duration silence, bool break_on_silence);

  // Calls `work` while this process has no thread of the channel's. It must be brief.
  void without_thread(const std::function<void()>& work);

  template <class T>
  void send(const T& value) {
    write(protocol::to_frames(static_cast<std::uint8_t>(T::kType), pack(value)));
  }
  [[nodiscard]] protocol::Message receive();

  // The end of what the launcher has printed beside the conversation, or in place of it.
  [[nodiscard]] std::string chatter();
  [[nodiscard]] bool was_closed_by_peer();

 private:
  void write(std::string_view frames);
  void pump();
  void read_input();
  void read_errors();
  void tick();
  void mark_broken(std::string reason);
  void check_unbroken() const;

  ChannelEnds ends_;
  Cancel cancel_;
  Cancel on_break_;
  Pipe stop_ = make_pipe();
  std::mutex writing_;

  std::mutex mutex_;  // Guards all below.
  std::condition_variable changed_;
  protocol::FrameReader reader_;
  std::deque<protocol::Message> inbox_;
  std::size_t inbox_bytes_ = 0;
  std::string errors_;
  bool errors_open_;
  std::optional<std::string> broken_;
  bool closed_by_peer_ = false;
  Duration silence_limit_{};
  bool breaks_on_silence_ = false;
  Duration silent_for_{};
  Stopwatch since_heartbeat_;

  std::thread thread_;
};

}  // namespace regraft::runner
